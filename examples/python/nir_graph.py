#!/usr/bin/python3
"""Writes a small NIR graph that tells upright bars from level ones, and prices one inference on Loihi."""
import tempfile
from pathlib import Path

import h5py
import numpy as np

import ganglion

SIDE, STEPS, SAMPLES = 12, 20, 40

upright = np.array([[-1, 2, -1]] * 3) / 3
nodes: dict[str, dict[str, object]] = {
    "input": {"type": "Input", "shape": [1, SIDE, SIDE]},
    "edges": {"type": "Conv2d", "weight": np.stack([upright, upright.T])[:, None], "bias": [0.0, 0.0],
              "stride": 1, "padding": "same", "dilation": 1, "groups": 1},
    "cells": {"type": "LIF", "tau": 0.005, "r": 3.0, "v_leak": 0.0, "v_threshold": 1.5},
    "count": {"type": "SumPool2d", "kernel_size": SIDE, "stride": SIDE, "padding": 0},
    "output": {"type": "Output", "shape": [2]},
}

random = np.random.default_rng(1)
labels = random.integers(2, size=SAMPLES)
chances = np.full((SAMPLES, STEPS, 1, SIDE, SIDE), 0.05)
for sample, label in zip(chances, labels):
    (sample if label == 0 else sample.swapaxes(-1, -2))[..., random.integers(1, SIDE - 1)] = 0.6

with tempfile.TemporaryDirectory() as folder:
    graph = Path(folder, "bars.nir")
    # This is the layout that nir.write gives.
    with h5py.File(graph, "w") as file:
        file["node/type"] = "NIRGraph"
        file["node/edges"] = list(zip(nodes, list(nodes)[1:]))
        for name, fields in nodes.items():
            for field, value in fields.items():
                file[f"node/nodes/{name}/{field}"] = value
    result = ganglion.run({
        "model": {"kind": "nir", "graph": graph, "input": random.random(chances.shape) < chances, "labels": labels},
        "run": {"dt": 1},
        "machine": {"topology": "grid", "rows": 2, "cols": 2, "cost": {"preset": "loihi"}},
    }).results
print(f"accuracy {result['accuracy']:.2f}; one inference has {result['synaptic_events_per_inference']:.0f} "
      f"synaptic events, and takes {result['seconds_per_inference'] * 1e6:.0f} µs "
      f"and {result['joules_per_inference'] * 1e9:.0f} nJ")
