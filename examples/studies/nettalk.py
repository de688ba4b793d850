#!/usr/bin/env python3
"""Deprit's Table B1 beside ours: his Nettalk machine on 8,192 PEs, and slot routing on as many."""
import argparse

from sweeping import Point, figure, print_table, sweep

# By N: his processors, their VP ratio, and the seconds of a forward pass.
THEIRS = {1: (44, 1, 0.083), 8: (1899, 1, 0.069), 16: (7379, 1, 0.078), 20: (11463, 2, 0.092),
          24: (16443, 4, 0.146), 32: (29091, 4, 0.165), 36: (36759, 8, 0.281), 48: (65139, 8, 0.292),
          52: (76391, 16, 0.583), 64: (115523, 16, 0.609)}
SCANS = ["machine.dimension=13", "model.scan_stages=9"]  # As on his machine, every scan takes the same stages.
SLOTS = ["model.scheme=slabs", 'machine={topology="grid", rows=64, cols=128, routing="slots", '
         'cost={preset="transputer", update=10e-6}}']


def time_a_pass(n: int, keys: list[str]) -> tuple[Point, float]:
    """The two runs differ by one pass of activity and one of error."""
    net = [f"model.slabs={[4 * n, 2 * n, n, 1]}", f"data.train=[{[1] * 5 * n}]", "model.iterations=1",
           "model.tolerance=2", "model.settle_tolerance=1e9"]
    options = [word for key in net + keys for word in ("--set", key)]
    short, long = sweep("nettalk.toml", *options, "--vary", "model.check_every=1,2")
    return long, (figure(long, "traffic.simulated_seconds") - figure(short, "traffic.simulated_seconds")) / 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, help=f"N, from {list(THEIRS)}; by default all")
    rows = [["N", "processors (his)", "VP ratio (his)", "ms by scans", "his ms", "ms by slots"]]
    for n in parser.parse_args().sizes or THEIRS:
        if n not in THEIRS:
            parser.error(f"N = {n} is not among {list(THEIRS)}")
        processors, ratio, seconds = THEIRS[n]
        run, by_scans = time_a_pass(n, SCANS)
        rows.append([str(n), f"{figure(run, 'results.virtual_processors')} ({processors})",
                     f"{figure(run, 'results.vp_ratio')} ({ratio})", f"{1000 * by_scans:.3g}", f"{1000 * seconds:.3g}",
                     f"{1000 * time_a_pass(n, SLOTS)[1]:.3g}"])
    print_table(rows)


if __name__ == "__main__":
    main()
