"""The two jobs of convert.py that need TensorFlow, each run as a process of its own."""

import sys
from pathlib import Path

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


if __name__ == "__main__":
    {"export": export, "convert": convert}[sys.argv[1]](*sys.argv[2:])
