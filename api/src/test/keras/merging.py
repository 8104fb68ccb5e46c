from fixtures import case, floats, ints, write


def merges(L):
    return [L.Add(), L.Multiply(), L.Average(), L.Maximum(), L.Minimum()]


def masked(L, i, j, plain):
    """An average over the steps shows the mask that it is given."""
    a, b = L.Embedding(3, 2, mask_zero=True)(i), L.Embedding(3, 2, mask_zero=True)(j)
    results = [layer(pair) for pair in ([a, b], [a, plain]) for layer in [*merges(L), L.Concatenate()]]
    results.append(L.Concatenate(1)([a, b]))
    return results + [L.GlobalAveragePooling1D()(y) for y in results]


case(
    "broadcast",
    lambda L, a, b, c: [layer([a, b, c]) for layer in merges(L)] + [L.Subtract()([c, a]), L.Concatenate(1)([a, b])],
    floats(None, 2, 4),
    floats(None, 1, 4),
    floats(None, 4),
)
case(
    "dot",
    lambda L, v, w, m, n, t: [
        L.Dot(1)([v, w]),
        L.Dot(-1, normalize=True)([v, w]),
        L.Dot(-1)([m, v]),
        L.Dot((1, 2))([v, m]),
        L.Dot((2, 1), normalize=True)([m, n]),
        L.Dot(1)([n, n]),
        L.Dot((2, 1))([t, n]),
        L.Dot(2)([t, t]),
    ],
    *(floats(None, *shape) for shape in [(4,), (4,), (None, 4), (4, 2), (2, 4, 3)]),
)
case("masked", masked, ints(None, 12, high=3), ints(None, 12, high=3), floats(None, 12, 2))

write()
