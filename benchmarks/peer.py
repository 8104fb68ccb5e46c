"""The jobs of convert.py and latency.py that need TensorFlow, each run as a process of its own."""

import json
import statistics
import sys
import timeit
from pathlib import Path

import numpy as np
import tensorflow as tf


def export(name, folder):
    """Saves a Keras application with seeded random weights, for one image."""
    tf.keras.utils.set_random_seed(0)
    model = getattr(tf.keras.applications, name)(weights=None)
    # Fresh layers hold equal zeros and ones, which a converter could share or drop; trained ones do not.
    for weight in model.trainable_weights:
        weight.assign_add(tf.random.normal(weight.shape, stddev=0.01))
    image = tf.TensorSpec([1, *(size or 224 for size in model.input_shape[1:])], tf.float32, "image")
    model.export(folder, input_signature=[image], verbose=False)


def convert(folder, output):
    Path(output).write_bytes(tf.lite.TFLiteConverter.from_saved_model(folder).convert())


def bench(file, threads):
    """Prints the median time of a run under XNNPACK, on inputs like those that `tenon bench` makes up."""
    interpreter = tf.lite.Interpreter(file, num_threads=int(threads))
    interpreter.allocate_tensors()
    random = np.random.default_rng(0)
    for tensor in interpreter.get_input_details():
        dtype = np.dtype(tensor["dtype"])
        low, high = (-1, 1) if dtype.kind == "f" else (0, 128 if dtype.itemsize == 1 else 2)
        interpreter.set_tensor(tensor["index"], random.uniform(low, high, tensor["shape"]).astype(dtype))
    warm_runs, warm_seconds = timeit.Timer(interpreter.invoke).autorange()
    times = timeit.repeat(interpreter.invoke, number=1, repeat=max(5, round(warm_runs / warm_seconds)))
    print(json.dumps({"median_ms": 1000 * statistics.median(times)}))


if __name__ == "__main__":
    {"export": export, "convert": convert, "bench": bench}[sys.argv[1]](*sys.argv[2:])
