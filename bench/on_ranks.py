"""Brunel's net on ranks of MPI: measured on two, and estimated on many."""
import os
import statistics

from measuring import ROUNDS, Bench, measure, require_one_digest
from spiking import example

MPIRUN = ["mpirun", "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo",
          *(["--allow-run-as-root"] if os.geteuid() == 0 else [])]
# Round figures for one core, and for InfiniBand at 100 Gbit/s. Every rank pays for what it relays.
COSTS = "{ operation = 1e-9, update = 3e-9, startup = 0.5e-6, latency = 1.5e-6, bandwidth = 12.5e9, relay = true }"


def two_ranks(bench: Bench) -> str:
    run = bench.ganglion(example("brunel.toml", 1000), "--set", "machine.pes=2")
    rounds = [(measure([*MPIRUN, "-n", "2", *run, "--mpi", "--threads", "1"]), measure([*run, "--threads", "2"]))
              for _ in range(ROUNDS)]
    require_one_digest([each for pair in rounds for each in pair])
    ratio = statistics.median(ranks.run_seconds / threads.run_seconds for ranks, threads in rounds)
    return f"{ratio:.2f} times the time of one process with two threads"


def many_ranks(bench: Bench) -> str:
    """By the cost model. The net is silent at first, so it takes the time from 30 to 45 ms."""
    def until(duration: int, ranks: int) -> float:
        machine = f'machine={{ topology = "hypercube", dimension = {ranks.bit_length() - 1}, cost = {COSTS} }}'
        run = measure(bench.ganglion(example("brunel.toml", duration), "--set", machine))
        return float(run.printed["traffic"]["simulated_seconds"])

    return "estimated seconds for a second: " + ", ".join(
        f"{(until(45, ranks) - until(30, ranks)) / 0.015:.3g} on {ranks}" for ranks in (1, 2, 64, 1024))
