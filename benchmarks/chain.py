"""Converts generated chains of ops, to show that time grows in step with a graph's size. Needs only Python."""

import argparse
import struct
import tempfile
from pathlib import Path

import measure


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    """One field of a protocol buffer. The numbers below are those of TensorFlow's graph.proto and what it imports."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def node(name, op, *inputs, **attrs):
    operands = b"".join(field(3, each) for each in inputs)
    entries = b"".join(field(5, field(1, key) + field(2, value)) for key, value in attrs.items())
    return field(1, field(1, name) + field(2, op) + operands + entries)


FLOAT = field(6, 1)
SHAPE = field(2, field(1, 4))


def chain(length):
    """The nodes of a GraphDef in which no op can be folded or fused away, and the input has very many users."""
    yield node("x", "Placeholder", dtype=FLOAT, shape=field(7, SHAPE))
    last = "x"
    for i in range(length):
        name = f"op{i}"
        if i % 4 == 0:
            scale = field(1, 1) + field(2, SHAPE) + field(4, struct.pack("<4f", 0.5, -1, 2, 1 + i / length))
            yield node(f"scale{i}", "Const", dtype=FLOAT, value=field(8, scale))
            yield node(name, "Mul", last, f"scale{i}", T=FLOAT)
        elif i % 4 == 2:
            yield node(name, "AddV2", last, "x", T=FLOAT)
        else:
            yield node(name, "Tanh", last, T=FLOAT)
        last = name


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ops", type=int, default=10_000, help="the short chain; the long one has ten times as many")
    parser.add_argument("--runs", type=int, default=3, help="runs of each chain; the median counts")
    args = parser.parse_args()

    measure.prepare()
    lengths = [args.ops, 10 * args.ops]
    with tempfile.TemporaryDirectory() as folder:
        graphs = [Path(folder, f"{length}.pb") for length in lengths]
        for length, graph in zip(lengths, graphs):
            with graph.open("wb") as file:
                file.writelines(chain(length))
        commands = [(measure.TENON, "convert", graph, "-o", graph.with_suffix(".tflite")) for graph in graphs]
        short, long = costs = measure.compare(commands, args.runs)
    print("| Ops | Time | Memory |\n|--:|--:|--:|")
    for length, cost in zip(lengths, costs):
        print(f"| {length:,} | {cost.seconds:.2f} s | {cost.megabytes:.0f} MB |")
    print(f"\nTen times the ops take {long.seconds / short.seconds:.1f} times as long.")


if __name__ == "__main__":
    main()
