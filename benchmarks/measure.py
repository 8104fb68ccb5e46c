"""Runs a command as a whole process and measures it."""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

TENON = Path(__file__).resolve().parent.parent / "tenon"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def run(*command):
    """A child's peak memory starts at its parent's, so the caller must stay small and never import TensorFlow."""
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{log.read().decode(errors='replace')[-3000:]}")
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def compare(commands, runs):
    """The median cost of each command. They take turns, so that a change in the machine's load hits all alike."""
    rounds = [[run(*command) for command in commands] for _ in range(runs)]
    return [
        Cost(statistics.median(c.seconds for c in costs), statistics.median(c.megabytes for c in costs))
        for costs in zip(*rounds)
    ]


def prepare():
    """Builds Tenon if need be, so that no measurement includes the build, and says what machine this is."""
    run(TENON, "--version")
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
