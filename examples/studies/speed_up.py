#!/usr/bin/env python3
"""Boniface's curve: the speed-up of a 100x100 Kohonen map against its PEs, in simulated time."""
import argparse

from sweeping import figure, print_table, sweep


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="out/speed-up", help="the folder for the plot")
    folder = parser.parse_args().out
    times: dict[str, dict[int, float]] = {}
    for point in sweep("studies/speed-up.toml", "--out", folder):
        by_pes = times.setdefault(point["values"]["machine.cost.preset"], {})
        by_pes[figure(point, "actors.pes")] = figure(point, "traffic.simulated_seconds")
    print(f"Times the speed of one PE. The seconds are plotted in {folder}/report.html")
    print_table([["PEs", *map(str, next(iter(times.values())))]]
                + [[preset, *(f"{by_pes[1] / seconds:.3g}" for seconds in by_pes.values())]
                   for preset, by_pes in times.items()])


if __name__ == "__main__":
    main()
