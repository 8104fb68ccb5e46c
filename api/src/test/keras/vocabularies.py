"""IntegerLookup layers whose vocabulary is not in their configuration."""

import tempfile
from pathlib import Path

import numpy as np
from fixtures import KERAS3, case, ints, write

ARCHIVES = ("keras3.keras", "keras2.keras")
MODES = ("int", "one_hot", "multi_hot", "count")
SEEN = [7, 7, 7, 7, 0, 0, 0, 2, 2, 5, 1, -1, -4, 2**40 + 3]
FOLDER = tempfile.TemporaryDirectory()


def tokens(*shape):
    return shape, "int64", lambda rng, size: rng.choice([*range(-4, 9), 2**40 + 3, 2**40 + 4], size)


def adapted(L, seen=SEEN, **options):
    layer = L.IntegerLookup(**options)
    layer.adapt(np.array(seen))
    return layer


def assigned(L, vocabulary, **options):
    layer = L.IntegerLookup(**options)
    layer.set_vocabulary(vocabulary)
    return layer


def from_file(L, text, **options):
    path = Path(FOLDER.name, "tokens.txt")
    path.write_text(text)
    return L.IntegerLookup(vocabulary=str(path), **options)


def modes(L, many, one):
    """More than ten layers, whose folders do not sort as text."""
    options = [{}, {"mask_token": 0}, {"num_oov_indices": 3, "mask_token": 1, "oov_token": 5}]
    results = [adapted(L, output_mode=mode, **each)(one if mode == "one_hot" else many) for mode in MODES for each in options]
    padded = adapted(L, output_mode="count", max_tokens=12, pad_to_max_tokens=True)
    return results + [padded(many), adapted(L, max_tokens=3)(many)]


def given(L, x):
    layers = [assigned(L, [5, 2, 7]), L.IntegerLookup(vocabulary=[2, 7, 5]), assigned(L, [0, -1, 7, 5, 2], mask_token=0)]
    layers += [assigned(L, [3, -1, 4]), assigned(L, list(range(8, -1, -1)), num_oov_indices=0)]
    return [layer(x) for layer in layers]


def files(L, x):
    return [from_file(L, "5\n2\n7\n", output_mode=mode, mask_token=0)(x) for mode in MODES] + [from_file(L, "-1\n3\n")(x)]


def nested(L, x):
    """The vocabularies are equally long, so that only their places tell them apart."""
    api = __import__(L.__name__.split(".")[0])
    shared, a, b, c = (assigned(L, list(np.roll(range(1, 7), i))) for i in range(4))
    inner = api.Input((8,), dtype="int64")
    first = api.Model(inner, b(shared(inner)))
    second = api.Sequential([api.Input((8,), dtype="int64"), L.IntegerLookup(vocabulary=[3, 1, 2, 6, 5])])
    third = api.Sequential([api.Input((8,), dtype="int64"), c])
    y = first(x)
    return [y, a(shared(y)), second(x), third(x)]


def tabular(L, x):
    return L.Dense(2)(L.Flatten()(L.Embedding(8, 3)(adapted(L, name="ids")(x))))


case("modes", modes, tokens(None, 12), tokens(None, 1), formats=ARCHIVES)
case("given", given, ints(None, 12, high=9), formats=ARCHIVES)
case("files", files, tokens(None, 12), formats=KERAS3)
case("nested", nested, tokens(None, 8), formats=ARCHIVES)
case("pipeline", lambda L, x: L.Pipeline([adapted(L), assigned(L, [3, 1, 2])])(x), tokens(None, 8), formats=KERAS3)
case("tabular", tabular, tokens(None, 8), formats=ARCHIVES)

# These files do not hold the vocabulary.
case("part.adapted", tabular, tokens(None, 8), formats=("keras3.h5",))
case("part.file", lambda L, x: from_file(L, "5\n2\n")(x), tokens(None, 8), formats=("keras2.keras",))

write()
