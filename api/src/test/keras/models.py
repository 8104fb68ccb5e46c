from fixtures import ALL, KERAS2, KERAS3, floats, ints, model_case, write


def dense(K, name, units=3, **options):
    return K.layers.Dense(units, "tanh", name=name, **options)


def block(K, name, *layers, **options):
    x = y = K.Input((3,), name=f"{name}_in", **options)
    for layer in layers:
        y = layer(y)
    return K.Model(x, y, name=name)


def plain(K):
    x = K.Input((3,), name="x")
    hidden = dense(K, "second", 4)(block(K, "inner", dense(K, "deep", 5), dense(K, "last"))(dense(K, "first")(x)))
    return K.Model(x, [dense(K, "z", 2)(K.layers.Dropout(0.5, name="drop")(hidden)), dense(K, "a", 1)(hidden)])


def sequential(K):
    return K.Sequential([K.Input((3,), name="x"), dense(K, "first"), dense(K, "second", 2)])


def built_late(K):
    model = K.Sequential([K.Sequential([dense(K, "first")]), dense(K, "second", 2)])
    model.build((None, 3))
    return model


def nested(K):
    """Models and layers that are called again on their own results, and once outside the model."""
    x = K.Input((3,), name="x")
    layer, inner = dense(K, "layer"), block(K, "inner", block(K, "core", dense(K, "deep")), dense(K, "last"))
    shaped = K.Sequential([K.Input((3,)), dense(K, "one")], name="shaped")
    shapeless = K.Sequential([dense(K, "two")], name="shapeless")
    outputs, y = [], x
    for part in layer, inner, shaped, shapeless:
        part(K.Input((3,)))
    for _ in range(2):
        for part in layer, inner, shaped, shapeless:
            outputs.append(y := part(y))
    return K.Model(x, outputs[1:])


def shared(K, outside=True):
    """Layers that belong to several models. An .h5 of Keras 2 loses the calls of one that the outer model has too."""
    x, both, twin = K.Input((3,), name="x"), dense(K, "both"), dense(K, "twin")
    left = block(K, "left", dense(K, "own_left"), twin, both)
    right = block(K, "right", dense(K, "own_right"), twin, dense(K, "last"))
    return K.Model(x, block(K, "outer", left, right)(both(x) if outside else x))


def dictionaries(K):
    p, q = K.Input((3,), name="p"), K.Input((2,), name="q")
    inner = K.Model({"z": p, "a": q}, {"y": dense(K, "y")(p), "b": dense(K, "b", 4)(q)}, name="inner")
    u, v = K.Input((3,), name="u"), K.Input((2,), name="v")
    found = inner({"z": u, "a": v})
    return K.Model({"wide": u, "narrow": v}, {"second": found["y"], "first": [dense(K, "d")(found["b"]), found["b"]]})


def by_name(K):
    """A dictionary feeds a list of inputs by their names, and inputs are cast and reshaped to what they declare."""
    p, q = K.Input((3,), name="z"), K.Input((1,), name="a")
    inner = K.Model([p, q], [dense(K, "y")(p), K.layers.Activation("tanh")(q)], name="inner")
    u, v = K.Input((3,), name="u"), K.Input((), dtype="int32", name="v")
    return K.Model([u, v], inner({"z": u, "a": v}))


def masked(K):
    x = K.Input((4,), dtype="int32", name="x")
    embed = K.Sequential([K.Input((4,), dtype="int32"), K.layers.Embedding(3, 2, mask_zero=True)], name="embed")
    steps = K.Input((4, 2))
    pool = K.Model(steps, K.layers.GlobalAveragePooling1D()(dense(K, "step")(steps)), name="pool")
    y, mask = K.Input((4, 2), name="y"), K.Input((4,), dtype="bool", name="mask")
    return K.Model([x, y, mask], [pool(embed(x)), pool(dense(K, "plain", 2)(y)), pool(dense(K, "told", 2)(y), mask=mask)])


def leaked(K):
    """The mask that a model is told stays on its input, for the layers that run later."""
    steps, y, mask = K.Input((4, 2)), K.Input((4, 2), name="y"), K.Input((4,), dtype="bool", name="mask")
    pool = K.Model(steps, K.layers.GlobalAveragePooling1D()(steps), name="pool")
    outputs = []
    for through in lambda x: x, K.layers.Dropout(0.5):
        x = dense(K, None, 2)(y)
        before = K.layers.GRU(2)(x)
        outputs.append(K.layers.GRU(2)(x, initial_state=before + pool(through(x), mask=mask)))
        outputs.append(K.layers.GlobalAveragePooling1D()(x))
    return K.Model([y, mask], outputs)


def optional(K):
    x, mask = K.Input((4, 2), name="x"), K.Input((4,), dtype="bool", name="mask", optional=True)
    return K.Model([x, mask], K.layers.GlobalAveragePooling1D()(x, mask=mask))


def mixed(K):
    x = K.Input((3,), name="x")
    half = block(K, "inner", K.layers.Activation("relu", dtype="mixed_float16"))
    return K.Model(x, dense(K, "y")(half(x)))


def mixed_moves(K):
    """Halves that are moved, measured and looped over. Each is a small multiple of 1/4, so no rounding differs."""
    L, half = K.layers, {"dtype": "mixed_float16"}
    x = K.Input((2, 2), dtype="int32", name="x")
    y = L.Rescaling(0.25, **half)(x)
    summed = L.SimpleRNN(2, activation="relu", use_bias=False, return_sequences=True, name="exact", **half)(y)
    parts = [L.Flatten(**half)(part) for part in (y, L.Permute((2, 1), **half)(y), L.Add(**half)([y, y]), summed)]
    return K.Model(x, L.Activation("linear", dtype="float32")(L.Concatenate(**half)(parts)))


def upsampled(K):
    layers = [K.layers.Conv1DTranspose(1, 3, 2, output_padding=1), K.layers.ReLU(), K.layers.Conv1D(1, 1)]
    return K.Sequential([K.Input((3, 1), name="x"), *layers])


def upsampled_graph(K):
    model = upsampled(K)
    return K.Model(model.inputs[0], model.outputs[0])


def training(K, rate=0.0):
    x = K.Input((3,), name="x")
    layer = K.layers.Dropout(rate, name="drop")
    return K.Model(x, block(K, "inner", dense(K, "first"), layer)(x, training=True))


def with_loss(K):
    x = K.Input((3,), name="x")
    model = K.Model(x, y := dense(K, "y")(x))
    model.add_loss(K.backend.sum(dense(K, "critic")(y)))
    return model


model_case("plain", plain, floats(None, 3))
model_case("sequential", sequential, floats(None, 3), formats=ALL)
model_case("built_late", built_late, floats(None, 3), formats=ALL)
model_case("nested", nested, floats(None, 3), formats=ALL)
model_case("shared", shared, floats(None, 3), formats=("keras3.keras", "keras3.h5", "keras2.keras"))
model_case("shared_inside", lambda K: shared(K, outside=False), floats(None, 3), formats=KERAS2)
model_case("dictionaries", dictionaries, floats(None, 2), floats(None, 3))
model_case("by_name", by_name, floats(None, 3), ints(None, high=3), formats=KERAS2)
model_case("masked", masked, ints(2, 4, high=3), floats(2, 4, 2), ints(2, 4, high=4, dtype="bool"))
model_case("leaked", leaked, floats(3, 4, 2), ints(3, 4, high=3, dtype="bool"))
model_case("optional", optional, floats(2, 4, 2), ints(2, 4, high=4, dtype="bool"), formats=KERAS3)
model_case("mixed", mixed, floats(None, 3))
model_case("mixed_moves", mixed_moves, ints(None, 2, 2, high=5))
model_case("upsampled", upsampled, floats(1, 3, 1), formats=KERAS3)
model_case("upsampled_graph", upsampled_graph, floats(1, 3, 1), formats=KERAS3)
model_case("training", training, floats(None, 3), formats=("keras2.keras",))
model_case("overridden", lambda K: training(K, rate=0.5), floats(None, 3), formats=KERAS3)
model_case("with_loss", with_loss, floats(None, 3), formats=KERAS2)

write()
