#!/usr/bin/python3
"""How many patterns a Hopfield net holds: a sweep into pandas, and a plot. Usage: sweep_plot.py [PICTURE]"""
import sys
from pathlib import Path

import pandas as pd

import ganglion

UNITS = 100
experiment = {"model": {"kind": "hopfield"}, "run": {"mode": "serial", "steps": 20}}
loads = [{"random": [patterns, UNITS]} for patterns in range(4, 31, 4)]
points = pd.DataFrame(ganglion.sweep(experiment, {"data.train": loads, "seed": range(1, 6)}))
points["patterns"] = [load["random"][0] for load in points["data.train"]]
table = points.groupby("patterns")["results.restored"].agg(["mean", "std"])
print(table.round(2))

picture = Path(sys.argv[1] if len(sys.argv) > 1 else "out/capacity.png")
picture.parent.mkdir(parents=True, exist_ok=True)
axes = table["mean"].plot(yerr=table["std"], ylabel="share of the patterns that stay", title=f"{UNITS} units")
axes.figure.savefig(picture)
