"""Writes the example models beside this file. Needs TensorFlow 2.19 and Keras 3.

The weights are seeded noise: the models show the structure of real networks and predict nothing.
"""

import shutil
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from keras import layers


def normalized(x, name):
    return layers.BatchNormalization(name=f"{name}_norm")(x)


def relu6(x, name):
    return layers.ReLU(6.0, name=f"{name}_relu")(normalized(x, name))


def classifier():
    """A MobileNet in miniature."""
    image = keras.Input((32, 32, 3), name="image")
    x = relu6(layers.Conv2D(8, 3, padding="same", name="stem")(image), "stem")
    x = layers.ZeroPadding2D(((0, 1), (0, 1)), name="pad")(x)
    x = relu6(layers.DepthwiseConv2D(3, strides=2, use_bias=False, name="depthwise")(x), "depthwise")
    residual = normalized(layers.Conv2D(8, 1, use_bias=False, name="project")(x), "project")
    x = layers.Add(name="add")([x, residual])
    x = layers.MaxPooling2D(name="pool")(x)
    x = layers.GlobalAveragePooling2D(name="average")(x)
    return keras.Model(image, layers.Dense(10, activation="softmax", name="scores")(x), name="classifier")


def encoder():
    """One transformer block."""
    tokens = keras.Input((12,), dtype="int32", name="tokens")
    x = layers.Embedding(64, 16, name="embedding")(tokens)
    attended = layers.MultiHeadAttention(2, 8, name="attention")(x, x)
    x = layers.LayerNormalization(name="attention_norm")(x + attended)
    hidden = layers.Dense(32, activation="gelu", name="expand")(x)
    return keras.Model(tokens, x + layers.Dense(16, name="contract")(hidden), name="encoder")


def randomize(model):
    """Fresh layers have zero biases and unit statistics, which would hide a wrong fusion."""
    random = np.random.default_rng(0)
    for weight in model.weights:
        if weight.name in ("gamma", "moving_variance"):
            weight.assign(random.uniform(0.5, 1.5, weight.shape))
        else:
            weight.assign(random.normal(0, 0.3, weight.shape))


def save(model, output):
    randomize(model)
    folder = Path(__file__).resolve().parent / model.name
    shutil.rmtree(folder, ignore_errors=True)
    spec = tf.TensorSpec(model.input.shape, model.input.dtype, model.input.name)
    archive = keras.export.ExportArchive()
    archive.track(model)
    archive.add_endpoint("serving_default", lambda x: {output: model(x, training=False)}, [spec])
    archive.write_out(str(folder), verbose=False)


if __name__ == "__main__":
    keras.utils.set_random_seed(0)
    save(model := classifier(), "scores")
    model.save(Path(__file__).resolve().parent / "classifier.keras")
    save(model := encoder(), "features")
    model.save(Path(__file__).resolve().parent / "encoder.h5")
