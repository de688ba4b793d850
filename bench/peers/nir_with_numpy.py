"""Runs a chain of NIR nodes on all samples at once. A convolution is one matrix product, with channels last."""
import json
import sys
import time
from typing import Any

import h5py
import numpy as np

with h5py.File(sys.argv[1]) as file:
    nodes = [{key: value[()] for key, value in node.items()} for node in file["node/nodes"].values()]
samples = np.ascontiguousarray(np.load(sys.argv[2]).transpose(1, 0, 3, 4, 2), np.float32)


def step(node: dict[str, Any], x: Any) -> Any:
    if node["type"] == b"Conv2d":
        weight, pad, stride = node["weight"], node["padding"], node["stride"]
        padded = np.pad(x, [(0, 0), (pad, pad), (pad, pad), (0, 0)])
        axes: Any = (1, 2)  # NumPy's stubs allow only one.
        windows = np.lib.stride_tricks.sliding_window_view(padded, weight.shape[2:], axes)[:, ::stride, ::stride]
        return np.tensordot(windows.transpose(0, 1, 2, 4, 5, 3), weight.transpose(2, 3, 1, 0), 3) + node["bias"]
    if node["type"] == b"IF":
        v = node["v"] = node.get("v", 0) + x
        spikes = v > 1
        v *= ~spikes
        return spikes.astype(np.float32)
    if node["type"] == b"SumPool2d":
        return x[:, ::2, ::2] + x[:, ::2, 1::2] + x[:, 1::2, ::2] + x[:, 1::2, 1::2]
    if node["type"] == b"Flatten":
        return x.transpose(0, 3, 1, 2).reshape(len(x), -1)
    return x @ node["weight"].T + node["bias"] if node["type"] == b"Affine" else x


start = time.perf_counter()
total = 0
for values in samples:
    for each in nodes:
        values = step(each, values)
    total += int(values.sum())
print(json.dumps({"seconds": time.perf_counter() - start, "spikes": total}))
