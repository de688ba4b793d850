"""How processor time grows with the work, where it could grow faster than that."""
import resource
import subprocess
from collections.abc import Callable

import numpy as np

from measuring import GANGLION, ROOT, Bench, measure

NETWORK = 'model.kind = "network"\n'


def seconds(bench: Bench, experiment: str, script: str | None = None) -> float:
    """The least of three runs. With a script, they are in the shell."""
    path = bench.folder / "experiment.toml"
    path.write_text(NETWORK + experiment)

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def once() -> float:
        before = used()
        subprocess.run([GANGLION, "run" if script is None else "shell", path], input=script, text=True, check=True,
                       stdout=subprocess.DEVNULL)
        return used() - before

    return min(once() for _ in range(3))


def layer(name: str, size: int) -> str:
    return f'[[layer]]\nname = "{name}"\nunit = "tanh"\nsize = {size}\ninitial.uniform = [-1, 1]\n'


def connect(source: str, target: str, keys: str = "weight.normal = [0, 1]") -> str:
    return f'[[connect]]\nfrom = "{source}"\nto = "{target}"\n{keys}\n'


def chain(layers: int, machine: str = "") -> str:
    return (f"run.steps = 10\n{machine}\n" + "".join(layer(f"l{i}", 8) for i in range(layers))
            + "".join(connect(f"l{i}", f"l{i + 1}") for i in range(layers - 1)))


def single_connections(count: int, keys: str) -> str:
    return "run.steps = 10\n" + layer("a", count) + "".join(
        connect(f"a[{i}]", f"a[{i * 7919 % count}]", keys) for i in range(count))


def sparse(size: int) -> str:
    return "run.steps = 1000000\n" + layer("a", size) + connect(
        "a", "a", 'pattern = "random"\nfan_in = 8\nweight.normal = [0, 1]')


def edge_file(bench: Bench, pairs: np.ndarray, form: str) -> str:
    np.savetxt(bench.folder / "edges.csv", pairs, fmt=form, delimiter=",")
    return '[[layer]]\nname = "a"\nunit = "tanh"\n' + connect("a", "a", 'pattern = "edges"\nfile = "edges.csv"')


def growth(bench: Bench) -> str:
    def tenfold(run: Callable[[int], float], size: int) -> float:
        return run(10 * size) / run(size)

    def edits(experiment: str, verb: str, pairs: np.ndarray) -> float:
        script = "".join(f"{verb} a[{source}] a[{target}]\nstep\n" for source, target in pairs)
        return seconds(bench, experiment, script) / seconds(bench, experiment, "step\n" * len(pairs))

    def settings(size: int) -> float:
        script = "".join(f"set a[{unit}] 0.5\nclamp a[{unit}]\nrelease a[{unit}]\n" for unit in range(1000))
        return seconds(bench, sparse(size), script) / seconds(bench, sparse(size), "")

    def loading(form: str) -> float:
        return seconds(bench, "run.steps = 1\n" + edge_file(bench, pairs, form))

    def cube(faults: str) -> float:
        return seconds(bench, chain(2, f'machine = {{ topology = "hypercube", dimension = 14{faults} }}'))

    pairs = bench.random.integers(100_000, size=(800_000, 2))
    # The default ring would have more PEs for the longer chain, so the size is given.
    ratios = {
        "10 times the layers": tenfold(lambda n: seconds(bench, chain(n, "machine.pes = 1")), 400),
        "the same at the unit grain": tenfold(
            lambda n: seconds(bench, chain(n, 'machine = { pes = 1, grain = "unit" }')), 400),
        "10 times the [[connect]] tables": tenfold(lambda n: seconds(bench, single_connections(n, "")), 2000),
        "the same with weights of their own": tenfold(
            lambda n: seconds(bench, single_connections(n, "weight.normal = [0, 1]")), 2000),
        "10 times the steps in the shell": tenfold(lambda n: seconds(bench, sparse(100), "step\n" * n), 1000),
        "50 connects, over the same steps without": edits(sparse(100_000), "connect", pairs[:50]),
        "50 disconnects": edits("run.steps = 1000000\n" + edge_file(bench, pairs, "%d"), "disconnect", pairs[:50]),
        "3,000 of set, clamp and release on 1,000,000 units, over loading them": settings(1_000_000),
        "edges with names, over numbers": loading("n%d") / loading("%d"),
        "a failed PE among 16,384, over none": cube(", failed_pes = [5]") / cube("")}
    return "times the processor time" + "".join(f"\n  {name}: {ratio:.1f}" for name, ratio in ratios.items())


def resizing(_: Bench) -> str:
    """An edit that adds or removes a unit places and builds its layer again."""
    small, large = (measure([ROOT / "build/bench/resizing", str(units)]).printed for units in (10_000, 100_000))
    return "among 100,000 units" + "".join(
        f"\n  {verb}: {large[verb] / large['build']:.1f} times the net's building, {large[verb] / large['step']:.0f} "
        f"steps, and {large[verb] / small[verb]:.1f} times that among 10,000" for verb in ("add", "remove"))
