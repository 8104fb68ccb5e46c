from fixtures import KERAS3, case, floats, ints, write


def pools(L, x, size, strides, **options):
    axes = len(x.shape) - 2
    return [
        y
        for kind in ("Max", "Average")
        for y in (
            getattr(L, f"{kind}Pooling{axes}D")(2, **options)(x),
            getattr(L, f"{kind}Pooling{axes}D")(size, strides, "same", **options)(x),
            getattr(L, f"Global{kind}Pooling{axes}D")(keepdims=kind == "Max", **options)(x),
        )
    ]


def every_rank(L, x, y, z, **options):
    return pools(L, x, 3, 2, **options) + pools(L, y, (3, 2), (2, 1), **options) + pools(L, z, (2, 3, 2), (1, 2, 2), **options)


def masked(L, tokens):
    x = L.Embedding(4, 3, mask_zero=True)(tokens)
    return [L.GlobalAveragePooling1D()(x), L.GlobalAveragePooling1D(keepdims=True)(x), L.GlobalMaxPooling1D()(x)]


SHAPES = floats(None, None, 2), floats(2, None, None, 2), floats(None, 3, 4, 5, 2)
case("channels_last", every_rank, *SHAPES)
case("channels_first", lambda L, *xs: every_rank(L, *xs, data_format="channels_first"), *SHAPES, formats=KERAS3)
case("masked", masked, ints(None, 7, high=4))

case("adaptive", lambda L, x, y, z: [
    getattr(L, f"Adaptive{kind}Pooling{len(t.shape) - 2}D")(size, data_format=layout)(t)
    for kind in ("Max", "Average")
    for t, size, layout in [
        (x, 3, "channels_last"),
        (y, (3, 2), "channels_last"),
        (y, (4, 2), "channels_first"),
        (z, (2, 2, 3), "channels_last"),
    ]
], floats(None, 8, 2), floats(None, 6, 7, 4), floats(1, 3, 4, 5, 2), formats=KERAS3)

write()
