from fixtures import ALL, KERAS3, case, floats, ints, write

EQUATIONS = [
    ("abc,cd->abd", (None, 5), "d"),
    ("abc,cde->abde", (3, 2, 5), "bd"),
    ("abc,bcd->ad", 5, None),
    ("...c,cd->...d", 5, "d"),
    ("ab...,bd->ad...", 5, "d"),
]


def lora(L, x):
    layer = L.Dense(3, lora_rank=2)
    return layer(x)


def regularized(L, x):
    noise = [L.Dropout(0.5), L.SpatialDropout2D(0.5), L.AlphaDropout(0.5), L.GaussianDropout(0.5), L.GaussianNoise(1.0)]
    for layer in [*noise, L.ActivityRegularization(0.1), L.Identity()]:
        x = layer(x)
    return L.Dense(2)(x)


case("dense", lambda L, x: [L.Dense(3, "relu")(x), L.Dense(2, use_bias=False)(x)], floats(None, 2, 4), formats=ALL)
case("einsum", lambda L, x: [L.EinsumDense(e, shape, "tanh", bias)(x) for e, shape, bias in EQUATIONS], floats(None, 3, 4))
case("lora", lora, floats(None, 4), formats=KERAS3)
case(
    "embedding",
    lambda L, *inputs: [L.Embedding(5, 3)(x) for x in inputs],
    *(ints(None, None, high=5, dtype=dtype) for dtype in ("int32", "int64", "float32")),
)
case("masking", lambda L, x: [L.Masking(1.0)(x), L.Dense(2)(L.Masking()(x))], ints(None, 6, 2, high=2, dtype="float32"))
case("regularized", regularized, floats(None, 2, 2, 3))
case("spatial_dropout", lambda L, x, y: [L.SpatialDropout1D(0.5)(x), L.SpatialDropout3D(0.5)(y)], floats(1, 2, 3), floats(1, 2, 1, 2, 3), formats=ALL)

write()
