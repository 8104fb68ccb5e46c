"""Converts models far larger than Tenon's heap, and checks in the real interpreter that they compute the same.

Run it with a Python that has TensorFlow. A model takes up to 6 GB of disk, and TensorFlow holds all of it in memory.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import measure

MODELS = {
    "dense": "six dense layers of 500 MB, each scaled",
    "embedding": "one embedding of 2.2 GB",
    "matrix": "one dense layer of 2.2 GB, scaled",
}


def export(kind, folder):
    """Saves the model, an input, and TensorFlow's result for it."""
    import numpy as np
    import tensorflow as tf

    random = np.random.default_rng(1)

    def uniform(*shape, bound=1.0):
        values = random.random(shape, dtype=np.float32)
        values -= 0.5
        values *= 2 * bound
        return values

    model = tf.Module()
    if kind == "embedding":
        rows = 540_000
        model.table = tf.Variable(uniform(rows, 1024))
        x = np.linspace(0, rows - 1, 1000).astype(np.int32)
    else:
        shapes = [(11_200, 11_200)] * 6 if kind == "dense" else [(16_384, 33_600)]
        model.weights = [tf.Variable(uniform(n, m, bound=(3 / n) ** 0.5)) for n, m in shapes]
        model.scales = [tf.Variable(1 + uniform(m, bound=0.5)) for _, m in shapes]
        x = uniform(2, shapes[0][0])

    @tf.function(input_signature=[tf.TensorSpec(x.shape, x.dtype)])
    def serve(x):
        if kind == "embedding":
            return tf.gather(model.table, x)
        for weights, scale in zip(model.weights, model.scales):
            x = tf.tanh(x @ weights * scale)
        return x

    tf.saved_model.save(model, str(folder / "model"), signatures=serve)
    np.savez(folder / "expected.npz", x=x, y=serve(x).numpy())


def check(folder):
    import numpy as np
    import tensorflow as tf

    expected = np.load(folder / "expected.npz")
    run = tf.lite.Interpreter(model_path=str(folder / "model.tflite")).get_signature_runner()
    (y,) = run(x=expected["x"]).values()
    np.testing.assert_allclose(y, expected["y"], rtol=1e-4, atol=1e-4)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(MODELS), help=", ".join(MODELS))
    parser.add_argument("--heap", default="512m", help="the most heap that Tenon may use")
    parser.add_argument("--step", nargs=2, help=argparse.SUPPRESS)  # TensorFlow runs in children; see measure.run
    args = parser.parse_args()
    if unknown := set(args.models) - set(MODELS):
        parser.error(f"no such model: {', '.join(sorted(unknown))}")
    if args.step:
        step, folder = args.step
        return export(args.models[0], Path(folder)) if step == "export" else check(Path(folder))

    measure.prepare()
    os.environ["TENON_JAVA_OPTS"] = f"-Xmx{args.heap}"
    print("| Model | File | Time | Peak memory, with mapped files |\n|---|--:|--:|--:|")
    for kind in args.models:
        with tempfile.TemporaryDirectory() as folder:
            result = Path(folder, "model.tflite")
            measure.run(sys.executable, __file__, kind, "--step", "export", folder)
            cost = measure.run(measure.TENON, "convert", Path(folder, "model"), "-o", result)
            measure.run(sys.executable, __file__, kind, "--step", "check", folder)
            size = result.stat().st_size / 1e9
            print(f"| {MODELS[kind]} | {size:.1f} GB | {cost.seconds:.1f} s | {cost.megabytes:.0f} MB |", flush=True)
    print("\nEach result agrees with TensorFlow's.")


if __name__ == "__main__":
    main()
