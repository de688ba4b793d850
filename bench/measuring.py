"""Runs programs, and takes their time and memory."""
import json
import os
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
GANGLION = ROOT / "build/ganglion"
PEERS = ROOT / "bench/peers"
ROUNDS = 5


@dataclass
class Measured:
    printed: dict
    peak_bytes: int

    @property
    def run_seconds(self):
        return self.printed["seconds"]["run"]


def measure(command, threads=None):
    environment = os.environ | ({"OMP_NUM_THREADS": str(threads)} if threads else {})
    # GNU time, since a child of this large process would start with its peak.
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return Measured(json.loads(done.stdout), 1024 * int(done.stderr.split()[-1]))


def require_one_digest(runs):
    if len({run.printed["digest"] for run in runs}) > 1:
        sys.exit("the digests differ")


class Bench:
    """A folder for the files of one benchmark."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.random = np.random.default_rng(1)

    def array(self, name, values):
        np.save(self.folder / name, values)
        return self.folder / f"{name}.npy"

    def raw(self, name, values):
        path = self.folder / f"{name}.f32"
        values.astype(np.float32).tofile(path)
        return path

    def ganglion(self, experiment, *options):
        path = self.folder / "experiment.toml"
        path.write_text(experiment)
        return [GANGLION, "run", path, "--json", *options]

    def c_peer(self, source, *flags):
        program = self.folder / "peer"
        subprocess.run(["gcc", "-O3", "-march=native", "-ffast-math", PEERS / source, "-o", program, *flags, "-lm"],
                       check=True)
        return [program]

    @staticmethod
    def numpy_peer(model, *arrays):
        return [sys.executable, PEERS / "with_numpy.py", model, *arrays]


@dataclass
class Contest:
    ours: list
    peer: list
    is_threaded: bool = True

    def round(self):
        """The peer's run is its better one, with one thread or with all."""
        theirs = [measure(self.peer, threads) for threads in {1, os.cpu_count() if self.is_threaded else 1}]
        return measure(self.ours), min(theirs, key=lambda run: run.printed["seconds"])

    def race(self):
        rounds = [(theirs.printed["seconds"] / mine.run_seconds, mine.run_seconds, mine.peak_bytes, theirs.peak_bytes)
                  for mine, theirs in (self.round() for _ in range(ROUNDS))]
        ratio, seconds, peak, their_peak = map(statistics.median, zip(*rounds))
        return (f"{ratio:.2f} times the peer's speed ({min(rounds)[0]:.2f} to {max(rounds)[0]:.2f}), {seconds:.2f} s; "
                f"{peak / their_peak:.2f} times its memory, {peak / 1e6:.0f} MB")
