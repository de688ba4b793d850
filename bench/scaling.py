"""What more threads, more PEs and more weights do to the usual workloads."""
import statistics

from measuring import ROUNDS, Bench, measure, require_one_digest
from workloads import WORKLOADS


def for_each_workload(describe):
    return "".join(f"\n  {workload.__name__:14} {describe(workload)}" for workload in WORKLOADS)


def speed_ratio(command, options, other_options):
    """How many times faster it is with `options`. The two take turns."""
    rounds = [(measure(command + options), measure(command + other_options)) for _ in range(ROUNDS)]
    require_one_digest(run for pair in rounds for run in pair)
    return statistics.median(other.run_seconds / one.run_seconds for one, other in rounds)


def two_threads(bench):
    return "times the speed of one thread" + for_each_workload(
        lambda workload: f"{speed_ratio(workload(bench).ours, ['--threads', '2'], ['--threads', '1']):.2f}")


def many_pes(bench):
    def cube(dimension):
        return ["--set", f"machine={{ topology = 'hypercube', dimension = {dimension} }}"]

    return "on 64 PEs, times the time on 2" + for_each_workload(
        lambda workload: f"{speed_ratio(workload(bench).ours, cube(1), cube(6)):.2f}")


def tiny_step(bench: Bench) -> str:
    """A net with next to no arithmetic shows what it costs for PEs to meet."""
    steps = 20_000

    def microseconds(pes: int, wiring: str) -> float:
        command = bench.ganglion(f"""model.kind = "network"
                                     run.steps = {steps}
                                     machine.pes = {pes}
                                     layer = [{{ name = "a", unit = "tanh", size = 64, initial = 0.5 }}]
                                     connect = [{{ from = "a", to = "a", {wiring} }}]""")
        return float(statistics.median(measure(command).run_seconds for _ in range(ROUNDS))) / steps * 1e6

    wirings = {"each reads itself": 'pattern = "one-to-one"', "each reads 4 at random": 'pattern = "random", fan_in = 4'}
    return "µs for a step of 64 units on a ring of 1, 2 and 64 PEs" + "".join(
        f"\n  {name}: " + ", ".join(f"{microseconds(pes, wiring):.1f}" for pes in (1, 2, 64))
        for name, wiring in wirings.items())


def tenfold(bench):
    def describe(workload):
        usual = measure(workload(bench).ours)
        mine, theirs = workload(bench, 10).round()
        return (f"{mine.run_seconds:.1f} s ({mine.run_seconds / usual.run_seconds:.1f} times the usual), "
                f"{theirs.printed['seconds'] / mine.run_seconds:.2f} times the peer's speed; "
                f"{mine.peak_bytes / 1e6:.0f} MB ({mine.peak_bytes / usual.peak_bytes:.1f} times the usual), "
                f"{mine.peak_bytes / theirs.peak_bytes:.2f} times the peer's")

    return "with ten times the weights" + for_each_workload(describe)


def large_machine(bench):
    experiment = bench.ganglion("""model = { kind = "bam", inputs = 1024 }
                                   data.train.random = [100, 2048]
                                   machine = { topology = "extended-hypercube", k = 3, levels = 4 }""")
    one, many, priced = (measure(experiment + ["--set", change])
                         for change in ("machine={pes=1}", "seed=1", "machine.cost.preset=transputer"))
    require_one_digest((one, many, priced))

    def describe(run):
        seconds = sum(run.printed["seconds"].values())
        return f"{seconds:.1f} s, {run.peak_bytes / 1e9:.2f} GB, {seconds / sum(one.printed['seconds'].values()):.0f} times one PE's time"

    return f"{describe(many)}; with costs {describe(priced)}"
