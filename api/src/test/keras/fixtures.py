"""Saves small models with real Keras 3 and Keras 2, and their results, for KerasLayersTest.

Each other script here is one family of cases. Run it with a Python that has tensorflow and tf_keras, and it rewrites
the archive beside it. The archives are committed, so the tests need no Python.
"""

import io
import sys
import tempfile
import zipfile
from pathlib import Path

import keras
import numpy as np
import tf_keras

# The file's name, and the Keras that writes it.
FORMATS = {"keras3.keras": keras, "keras3.h5": keras, "keras2.keras": tf_keras, "keras2.h5": tf_keras}
BOTH = ("keras3.keras", "keras2.h5")
KERAS3 = ("keras3.keras",)
KERAS2 = ("keras2.h5",)
ALL = tuple(FORMATS)

CASES = {}


def floats(*shape, low=-2.0, high=2.0):
    """An input. An unknown size, None, is run at 3 and at 5."""
    return shape, "float32", lambda rng, size: rng.uniform(low, high, size)


def ints(*shape, high, dtype="int32"):
    return shape, dtype, lambda rng, size: rng.integers(0, high, size)


def model_case(name, make, *inputs, formats=BOTH):
    """make(keras) gives a model. Its weights are replaced by random ones."""
    assert name not in CASES, name
    CASES[name] = make, inputs, formats


def case(name, body, *inputs, formats=BOTH):
    """body(keras.layers, *tensors) gives the outputs. One case may have many, which keeps the archive small."""

    def make(api):
        tensors = [api.Input(batch_shape=shape, dtype=dtype, name=f"x{i}") for i, (shape, dtype, _) in enumerate(inputs)]
        return api.Model(tensors if len(tensors) > 1 else tensors[0], body(api.layers, *tensors))

    model_case(name, make, *inputs, formats=formats)


def randomize(model, rng):
    for weight in model.weights:
        if "float" in str(getattr(weight, "dtype", "")):  # Keras 2 lists a vocabulary too, which has none
            low = 0.3 if "variance" in weight.name else -0.8
            weight.assign(rng.uniform(low, 0.8, tuple(weight.shape)).astype("float32"))
    for layer in model._flatten_layers():
        if type(layer).__name__ == "Normalization":
            layer.finalize_state()  # it computes with copies of its weights
        if layer.name == "exact":  # its sums need no rounding, even in 16 bits
            layer.set_weights([np.sign(weight) for weight in layer.get_weights()])


def results(model, inputs, rng):
    """Arrays named RUN.in.N and RUN.out.N."""
    arrays = {}
    for run, unknown in enumerate((3, 5) if any(None in shape for shape, _, _ in inputs) else (3,)):
        values = [draw(rng, [size or unknown for size in shape]).astype(dtype) for shape, dtype, draw in inputs]
        given = keras.tree.pack_sequence_as(model.input, values) if len(values) > 1 else values[0]
        outputs = keras.tree.flatten(model(given, training=False))
        arrays |= {f"{run}.in.{i}": x for i, x in enumerate(values)}
        arrays |= {f"{run}.out.{i}": np.asarray(y) for i, y in enumerate(outputs)}
    return arrays


def write():
    with zipfile.ZipFile(Path(sys.argv[0]).with_suffix(".zip"), "w") as archive:

        def add(name, data):
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)

        for name, (make, inputs, formats) in CASES.items():
            for file in formats:
                api, rng = FORMATS[file], np.random.default_rng(1)
                api.backend.clear_session()
                model = make(api)
                randomize(model, rng)
                with tempfile.TemporaryDirectory() as folder:
                    model.save(Path(folder, file))
                    add(f"{name}.{file}", Path(folder, file).read_bytes())
                np.savez(arrays := io.BytesIO(), **results(model, inputs, rng))
                add(f"{name}.{file}.npz", arrays.getvalue())
