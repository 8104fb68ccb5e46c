"""Measures `tenon bench` beside XNNPACK, on the same .tflite files.

Run it with a Python that has TensorFlow. It makes the models itself and downloads nothing.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

import measure
from convert import MODELS, PEER


def tflite_of(model, folder):
    """TensorFlow's converter writes the file, so that only the runtimes differ."""
    source = Path(model)
    if source.is_file():
        return source
    if not source.is_dir():
        source = folder / model
        measure.run(*PEER, "export", model, source)
    measure.run(*PEER, "convert", source, folder / "model.tflite")
    return folder / "model.tflite"


def median_ms(*command):
    output = subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(output)["median_ms"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS, help="names in keras.applications, SavedModels or .tflite files")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()

    measure.prepare()
    print("| Model | Tenon | XNNPACK | Tenon's share of its speed |")
    print("|---|--:|--:|--:|")
    shares = []
    for model in args.models:
        with tempfile.TemporaryDirectory() as folder:
            file = tflite_of(model, Path(folder))
            ours = median_ms(measure.TENON, "bench", file, "--threads", args.threads, "--json")
            theirs = median_ms(*PEER, "bench", file, args.threads)
        shares.append(theirs / ours)
        print(f"| {model} | {ours:.2f} ms | {theirs:.2f} ms | {shares[-1]:.2f} |", flush=True)
    print(f"\nGeometric mean: {statistics.geometric_mean(shares):.2f} of XNNPACK's speed, with --threads {args.threads}.")


if __name__ == "__main__":
    main()
