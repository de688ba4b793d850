"""What Python adds to a step, a read and a write; and a NIR graph beside a NumPy reading of it."""
import statistics
import sys
import timeit
from collections.abc import Callable

import h5py
import numpy as np

import ganglion
from measuring import PEERS, Bench, Contest


def least_seconds(action: Callable[[], object], times: int) -> float:
    return min(timeit.repeat(action, number=times, repeat=7)) / times


def python_step(bench: Bench) -> str:
    def overhead(kind: str, unit: str, pes: int) -> float:
        length = {"steps": 10 ** 9} if kind == "network" else {"duration": 10 ** 8}
        with ganglion.Simulation({"model": {"kind": kind}, "run": length, "machine": {"pes": pes},
                                  "layer": [{"name": "a", "unit": unit, "size": 16}],
                                  "connect": [{"from": "a", "to": "a", "weight": {"normal": [0, 1]}}]}) as sim:
            return least_seconds(lambda: sim.run(1), 2000) - least_seconds(lambda: sim.run(2000), 1) / 2000

    return "; ".join(f"{kind} on {pes}: {overhead(kind, unit, pes) * 1e6:.1f} µs more"
                     for kind, unit in [("network", "tanh"), ("spiking", "if_curr_exp")] for pes in (1, 2))


def python_field(bench: Bench) -> str:
    def ratios(size: int) -> str:
        values = bench.random.random(size, np.float32)
        room = values.copy()
        with ganglion.Simulation({"model": {"kind": "network"}, "machine": {"pes": 1},
                                  "layer": [{"name": "a", "unit": "input", "size": size}]}) as sim:
            read, write = (statistics.median(least_seconds(ours, 5) / least_seconds(peer, 5) for _ in range(3))
                           for ours, peer in [(lambda: sim["a"], values.copy),
                                              (lambda: sim.__setitem__("a", values), lambda: np.copyto(room, values))])
        return f"{size:,} values: a read {read:.2f} and a write {write:.2f} times NumPy's copy"

    return "; ".join(ratios(size) for size in (10 ** 6, 10 ** 7))


def nir_convolution(bench: Bench) -> str:
    """Three convolutions with two poolings, and two full layers, on events of 2 x 34 x 34."""
    nodes: dict[str, dict[str, object]] = {"a": {"type": "Input", "shape": [2, 34, 34]}}

    def add(**fields: object) -> None:
        nodes[chr(ord("a") + len(nodes))] = fields

    def add_layer(*shape: int, **fields: object) -> None:
        weight = bench.random.normal(0, 1 / np.sqrt(np.prod(shape[1:])), shape).astype(np.float32)
        add(weight=weight, bias=np.zeros(shape[0], np.float32), **fields)
        add(type="IF", r=1.0, v_threshold=1.0)

    for shape, stride in ((16, 2, 5, 5), 2), ((16, 16, 3, 3), 1), ((8, 16, 3, 3), 1):
        add_layer(*shape, type="Conv2d", stride=stride, padding=1, dilation=1, groups=1)
        if stride == 1:
            add(type="SumPool2d", kernel_size=2, stride=2, padding=0)
    add(type="Flatten", start_dim=0, end_dim=-1)
    add_layer(256, 128, type="Affine")
    add_layer(10, 256, type="Affine")
    add(type="Output", shape=[10])
    with h5py.File(bench.folder / "net.nir", "w") as file:
        file["node/type"], file["node/edges"] = "NIRGraph", list(zip(nodes, list(nodes)[1:]))
        for name, fields in nodes.items():
            for field, value in fields.items():
                file[f"node/nodes/{name}/{field}"] = value
    events = bench.array("events", bench.random.random((64, 100, 2, 34, 34)) < 0.05)
    ours = bench.ganglion(f'model = {{ kind = "nir", graph = "net.nir", input = "{events}" }}\nrun.dt = 1000')
    return Contest(ours, [sys.executable, PEERS / "nir_with_numpy.py", bench.folder / "net.nir", events]).race()
