"""Deprit's two timing nets, with slot routing and with routed packets. It prints rows for docs/validation.md."""
import sys

import numpy as np
from measuring import measure

SIZES = [1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64]


def mapping(n):
    bundles = [[1, 0, 100], [2, 0, 100], [2, 1, 100], [1, 3, 100], [2, 3, 100], [3, 3, 100]]
    return f"slabs = {[4 * n, 2 * n, n, 1]}, output_slab = 2, bundles = {bundles}", 5 * n


def memory(n):
    return f'net = "memory", slabs = {[8 * n, n]}, bundles = [[1, 0, 25], [0, 1, 25]]', 8 * n


def compare(bench, net, n):
    """On a row of ones. Packets get the same grid, and the placement that slots chose."""
    keys, width = net(n)
    run = bench.ganglion(f"""model = {{ kind = "recurrent-backprop", iterations = 1, settle_tolerance = 1e9, {keys} }}
                             data.train = [{[1] * width}]
                             machine = {{ topology = "grid", rows = 64, cols = 128, routing = "slots", cost.preset = "transputer" }}""")
    describe = [run[0], "machine", *run[2:]]
    spread = measure(describe).printed["slots"]
    centred = measure(describe + ["--set", "machine.placement=grid-centre"]).printed["slots"]
    run += ["--set", f"machine.placement={bench.array('placement', np.array(spread['placement']))}"]

    def cycle(routing):
        """Two runs differ by four steps of activity and four of error, and by nothing else."""
        short, long = (measure(run + ["--set", f"machine.routing={routing}", "--set", f"model.check_every={steps}"]).printed
                       for steps in (2, 6))
        return long["digest"], (long["traffic"]["simulated_seconds"] - short["traffic"]["simulated_seconds"]) / 4

    (digest, slots), (other_digest, packets) = cycle("slots"), cycle("packets")
    if digest != other_digest:
        sys.exit("the digests differ")
    return (f"| {n} | {len(spread['paths']):,} | {centred['time_quantum']:,} | {spread['time_quantum']:,} | "
            f"{100 * centred['use']:.3f} | "
            f"{1000 * slots:.3g} | {1000 * packets:.3g} |")


def timing_nets(bench):
    for net in (mapping, memory):
        print(f"{net.__name__}: N, paths, quantum by grid-centre and by spread, % of slots used by grid-centre, simulated ms with slots and with packets")
        for n in SIZES:
            print(compare(bench, net, n), flush=True)
    return "the digests agree"
