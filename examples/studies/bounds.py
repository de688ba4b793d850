#!/usr/bin/env python3
"""Time to solution and its quality against the bound, for three nets on two machines."""
import argparse
from itertools import groupby
from pathlib import Path
from statistics import mean, stdev

from sweeping import Point, figure, print_table, sweep

# For each net: the time to its solution, and the figure that judges that.
NETS = {"hopfield": ("results.recall_seconds", "results.energy"),
        "colouring": ("traffic.simulated_seconds", "results.conflicts"),
        "relaxation": ("traffic.simulated_seconds", "digest")}


def case_of(point: Point) -> tuple[str, int]:
    return point["values"]["machine"], figure(point, "run.bound")


def summarise(seeds: list[Point], time: str, quality: str) -> list[str]:
    milliseconds = [1000 * figure(point, time) for point in seeds]
    error = stdev(milliseconds) / len(seeds) ** 0.5 if len(seeds) > 1 else 0
    judged = [figure(point, quality) for point in seeds]
    return [f"{mean(milliseconds):.1f} ± {error:.1f}",
            f"{mean(figure(point, 'steps') for point in seeds):.0f}",
            f"{mean(figure(point, 'results.staleness.mean') for point in seeds):.2f}",
            f"{sum(figure(point, 'results.state') == 'fixpoint' for point in seeds)} of {len(seeds)}",
            " ".join(sorted(set(judged))) if quality == "digest" else f"{mean(judged):.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `ganglion sweep`.")
    parser.add_argument("--out", type=Path, default=Path("out/bounds"), help="the folder for the plots")
    arguments, others = parser.parse_known_args()
    for net, (time, quality) in NETS.items():
        points = sorted(sweep(f"studies/{net}.toml", "--out", arguments.out / net, *others), key=case_of)
        print(f"{net}: means over the seeds, plotted in {arguments.out / net / 'report.html'}")
        print_table([["machine", "bound", "ms ± standard error", "steps", "staleness", "fixpoints",
                      quality.removeprefix("results.")]]
                    + [[machine, str(bound), *summarise(list(seeds), time, quality)]
                       for (machine, bound), seeds in groupby(points, case_of)])


if __name__ == "__main__":
    main()
