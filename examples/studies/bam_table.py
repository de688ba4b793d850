#!/usr/bin/env python3
"""Kumar and Patnaik's Table 1 beside ours, and the cost per byte from which the extended hypercube wins."""
import argparse
from pathlib import Path

from sweeping import figure, print_table, sweep

MACHINES = ["one PE", "3-cube", "EH(3,1)", "6-cube", "EH(3,2)"]
THEIRS = {"512x512, 100": [25.6, 16.0, 8.8, 1.48, 0.786],
          "512x512, 500": [128.0, 28.6, 21.6, 3.08, 2.34],
          "1024x1024, 100": [100.0, 36.5, 23.5, 6.68, 4.24],
          "1024x1024, 500": [500.0, 86.3, 73.5, 12.93, 10.54]}
BYTE_TIMES = [0, 0.1e-6, 0.2e-6, 0.3e-6, 0.5e-6, 0.75e-6, 1e-6, 1.5e-6, 2e-6]


def print_comparison(folder: Path) -> None:
    ours = {(point["values"]["size"], point["values"]["machine"]): figure(point, "traffic.simulated_seconds")
            for point in sweep("bam-table.toml", "--out", folder)}
    print(f"Seconds, with theirs in brackets, plotted in {folder / 'report.html'}")
    print_table([["net, pairs", *MACHINES]]
                + [[size, *(f"{ours[size, machine]:.3g} ({time})" for machine, time in zip(MACHINES, times))]
                   for size, times in THEIRS.items()])
    print("Fitted: operation to their first column, and byte_time to the others. See bam-table.toml.\n")


def break_even(leads: list[float]) -> str:
    """Where the extended hypercube's lead passes 0, between the two nearest BYTE_TIMES."""
    for low, high, behind, ahead in zip(BYTE_TIMES, BYTE_TIMES[1:], leads, leads[1:]):
        if behind < 0 <= ahead:
            return f"{1e6 * (low + (high - low) * behind / (behind - ahead)):.2f} µs"
    return "always ahead" if leads[0] >= 0 else "never ahead"


def print_break_even(folder: Path) -> None:
    points = sweep("bam-table.toml", "--set", "machine.dimension=6",
                   "--vary", "machine.cost.byte_time=" + ",".join(map(str, BYTE_TIMES)),
                   "--vary", "machine.topology=hypercube,extended-hypercube", "--out", folder)
    print(f"The cost per byte from which EH(3,2) wins the first row, plotted in {folder / 'report.html'}")
    print_table([[name, break_even([figure(cube, key) - figure(extended, key)
                                    for cube, extended in zip(points[::2], points[1::2])])]
                 for name, key in [("the whole run", "traffic.simulated_seconds"),
                                   ("its total exchange", "results.exchange_seconds")]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/bam-table"), help="the folder for the plots")
    folder = parser.parse_args().out
    print_comparison(folder / "table")
    print_break_even(folder / "break-even")


if __name__ == "__main__":
    main()
