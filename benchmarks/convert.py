"""Measures ./tenon beside TensorFlow's converter: the time and peak memory of each whole process.

Run it with a Python that has TensorFlow. It makes the models itself and downloads nothing.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import measure

PEER = (sys.executable, Path(__file__).with_name("peer.py"))
MODELS = ["MobileNetV2", "MobileNetV3Small", "EfficientNetB0", "ResNet50", "DenseNet121"]


def race(model, runs, folder):
    source = Path(model)
    if not source.is_dir():
        source = folder / model
        measure.run(*PEER, "export", model, source)
    ours = (measure.TENON, "convert", source, "-o", folder / "tenon.tflite")
    theirs = (*PEER, "convert", source, folder / "tensorflow.tflite")
    return measure.compare([ours, theirs], runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS, help="names in keras.applications, or SavedModel folders")
    parser.add_argument("--runs", type=int, default=3, help="runs of each converter; the median counts")
    args = parser.parse_args()

    measure.prepare()
    print("| Model | Tenon | TensorFlow | Faster | Tenon's memory | TensorFlow's | Smaller |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    faster, smaller = [], []
    for model in args.models:
        with tempfile.TemporaryDirectory() as folder:
            ours, theirs = race(model, args.runs, Path(folder))
        faster.append(theirs.seconds / ours.seconds)
        smaller.append(theirs.megabytes / ours.megabytes)
        print(
            f"| {model} | {ours.seconds:.2f} s | {theirs.seconds:.2f} s | {faster[-1]:.1f}x"
            f" | {ours.megabytes:.0f} MB | {theirs.megabytes:.0f} MB | {smaller[-1]:.1f}x |",
            flush=True,
        )
    mean = statistics.geometric_mean
    print(f"\nGeometric mean: {mean(faster):.1f}x faster, in {mean(smaller):.1f}x less memory.")


if __name__ == "__main__":
    main()
