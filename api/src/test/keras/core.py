from fixtures import ALL, case, floats, write

case("dense", lambda L, x: [L.Dense(3, "relu")(x), L.Dense(2, use_bias=False)(x)], floats(None, 2, 4), formats=ALL)

write()
