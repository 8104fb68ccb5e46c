"""Where and in what order files keep weights. All kernels have one shape, so only the results show a mix-up."""

import io
import tempfile
import zipfile
from pathlib import Path

import h5py
import numpy as np
from fixtures import ALL, CASES, FORMATS, floats, model_case, randomize, write


def chain(api, *layers):
    y = x = api.Input((4,))
    for layer in layers:
        y = layer(y)
    return api.Model(x, y)


def dense(api, **options):
    return api.layers.Dense(4, "tanh", **options)


def frozen(api):
    norm = api.layers.BatchNormalization
    inner = chain(api, dense(api), norm(), dense(api))
    inner.trainable = False
    inner.layers[-1].trainable = True
    return chain(api, chain(api, dense(api, trainable=False), norm(), inner, norm(trainable=False), dense(api)))


def shared(api):
    twice = dense(api)
    return chain(api, chain(api, chain(api, dense(api), twice), chain(api, twice, dense(api)), dense(api)), twice, dense(api))


def plain(api):
    return chain(api, dense(api, name="first"), api.layers.Dropout(0.5), dense(api, name="second"))


X = floats(None, 4)
model_case("frozen", frozen, X, formats=ALL)
model_case("shared", shared, X, formats=ALL)
model_case("plain", plain, X, formats=ALL)
write()


def edited(data, edit):
    with h5py.File(buffer := io.BytesIO(data), "r+") as file:
        edit(file)
    return buffer.getvalue()


def restored(dtype=None, **options):
    """Stores every dataset again, in another way."""

    def edit(file):
        names = []
        file.visititems(lambda name, node: names.append(name) if isinstance(node, h5py.Dataset) else None)
        for name in names:
            file.create_dataset(name, data=file.pop(name)[()], dtype=dtype, **options)

    return edit


def old_attributes(file):
    """Bytes of a fixed length, as h5py 2 wrote them, and lists split as Keras splits long ones."""
    for name in ("keras_version", "model_config"):
        file.attrs[name] = np.bytes_(file.attrs[name].encode())
    root = file["model_weights"]
    root.move("first", "première")
    lists = [(root, "layer_names")] + [(root[name], "weight_names") for name in root]
    for group, name in lists:
        items = ["première" if item == "first" else item for item in group.attrs.pop(name)]
        for i, part in enumerate(np.array_split(np.array([item.encode() for item in items], "S"), 2)):
            group.attrs[f"{name}{i}"] = part


def layer_by_layer(file):
    """A nested model's weights with no regard to what is frozen."""
    for group in file["model_weights"].values():
        group.attrs["weight_names"] = sorted(group.attrs["weight_names"])


def windows(file):
    """Keras 2.13 on Windows, which also skips a number after each layer that has weights."""
    for old, new in (("dense", "dense"), ("dense_1", "dense_2")):
        file.move(f"layers/{old}", f"_layer_checkpoint_dependencies\\{new}")
    del file["layers"]


def link(file):
    del file["model_weights/first"]
    file["model_weights/first"] = h5py.ExternalLink("other.h5", "/model_weights/first")


def keras1(file):
    file.attrs["keras_version"] = "1.2.2"


def rezipped(data, edit):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
        for name in old.namelist():
            with new.open(name, "w", force_zip64=True) as entry:
                entry.write(edited(old.read(name), edit) if name.endswith(".h5") else old.read(name))
    return buffer.getvalue()


with zipfile.ZipFile("files.zip", "a") as archive, tempfile.TemporaryDirectory() as folder:

    def add(name, data):
        archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)

    def variant(name, source, edit):
        add(f"{name}.{source}", (edited if source.endswith(".h5") else rezipped)(archive.read(source), edit))
        add(f"{name}.{source}.npz", archive.read(f"{source}.npz"))

    variant("gzip", "plain.keras2.h5", restored(compression="gzip", shuffle=True))
    variant("lzf", "plain.keras2.h5", restored(compression="lzf"))
    variant("big_endian", "plain.keras3.keras", restored(">f8"))
    variant("old_attributes", "plain.keras2.h5", old_attributes)
    variant("layer_by_layer", "frozen.keras2.h5", layer_by_layer)
    variant("windows", "plain.keras2.keras", windows)
    add("part.link.h5", edited(archive.read("plain.keras2.h5"), link))
    add("part.keras1.h5", edited(archive.read("plain.keras2.h5"), keras1))

    # The JSON and the weights come from two instances of the model, whose layers have other names.
    for case, file, weights, options in (
        ("frozen", "keras2.h5", "part.keras2.h5", {}),
        ("shared", "keras3.keras", "part.keras3.weights.h5", {}),
        ("shared", "keras3.keras", "part.keras3.weights.json", {"max_shard_size": 2e-7}),
    ):
        api, make = FORMATS[file], CASES[case][0]
        model = make(api)
        randomize(model, np.random.default_rng(1))
        model.save_weights(str(Path(folder, weights)), **options)
        Path(folder, f"part.{file[:6]}.json").write_text(make(api).to_json())
    for dtype in ("float16", "bfloat16"):
        api = FORMATS["keras3.keras"]
        model = chain(api, api.layers.Dense(1, use_bias=False, dtype=dtype))
        model.weights[0].assign([[1.5], [-2], [0.25], [8]])
        model.save_weights(Path(folder, f"part.{dtype}.weights.h5"))
    Path(folder, "part.float32.json").write_text(chain(api, api.layers.Dense(1, use_bias=False)).to_json())
    for path in sorted(Path(folder).iterdir()):
        add(path.name, path.read_bytes())
