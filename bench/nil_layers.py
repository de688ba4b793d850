"""Neurons written in NIL, beside the same ones built in."""
import statistics

from measuring import ROOT, ROUNDS, Bench, measure

SHEET = """model.kind = "network"
run.steps = 1000
connect = [{ from = "a", to = "a", pattern = "one-to-one", weight.normal = [1, 0.2] }]
[[layer]]
name = "a"
size = 50_000
initial.uniform = [-1, 1]
"""
NEURONS = """model.kind = "spiking"
run.duration = 500
connect = [{ from = "a", to = "a", pattern = "random", fan_in = 100, weight = 0.2, delay = 1 }]
[[layer]]
name = "a"
size = 20_000
a = 0.02
b = 0.2
c = -65
d = 8
v = -70
u = -14
i_offset.uniform = [0, 0.01]
"""


def compare(bench: Bench, net: str, built_in: str, in_nil: str) -> str:
    def seconds(keys: str) -> float:
        return float(measure(bench.ganglion(net + keys)).run_seconds)

    ratios: dict[str, list[float]] = {"interpreter": [], "native": []}
    for _ in range(ROUNDS):
        peer = seconds(f"unit = '{built_in}'")
        for target, own in ratios.items():
            own.append(peer / seconds(f"unit = 'nil'\ntarget = '{target}'\n{in_nil}"))
    return ", ".join(f"{target} {statistics.median(own):.2f}" for target, own in ratios.items()) + " times its speed"


def nil_tanh(bench: Bench) -> str:
    (bench.folder / "squash.nil").write_text("fun squash(x[1]) -> (y[1]) { => { y[1] := tanh(x[1]); } }")
    return compare(bench, SHEET, "tanh", "program = 'squash.nil'\nfunction = 'squash'")


def nil_izhikevich(bench: Bench) -> str:
    (bench.folder / "neurons.nil").write_text((ROOT / "examples/nil/neurons.nil").read_text())
    return compare(bench, NEURONS, "izhikevich", "program = 'neurons.nil'\nfunction = 'izhikevich'")
