"""What the studies share. GANGLION names the program, if it is not the one in build/."""
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).resolve().parent.parent
GANGLION = os.environ.get("GANGLION", str(EXAMPLES.parent / "build/ganglion"))

Point = dict[str, Any]


def sweep(example: str, *options: str | Path) -> list[Point]:
    done = subprocess.run([GANGLION, "sweep", EXAMPLES / example, "--json", *options], stdout=subprocess.PIPE)
    if done.returncode != 0:
        sys.exit(f"the sweep of {example} failed")
    points: list[Point] = json.loads(done.stdout)["points"]
    return points


def figure(point: Point, dotted_key: str) -> Any:
    value = point["result"]
    for part in dotted_key.split("."):
        value = value[part]
    return value


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip())
    print()
