"""How fast the simulated clock runs, and how that grows."""
import statistics

from measuring import ROUNDS, Bench, Measured, measure


def sheet(bench: Bench, side: int, steps: int, wiring: str, units_per_pe: int, mode: str = "bounded") -> Measured:
    """On a torus of side x side PEs, with one thread."""
    return measure(bench.ganglion(f"""model.kind = "network"
        run = {{ mode = "{mode}", bound = 4, steps = {steps} }}
        layer = [{{ name = "a", unit = "tanh", size = {units_per_pe * side * side}, initial.uniform = [-1, 1] }}]
        connect = [{{ from = "a", to = "a", weight.normal = [0, 1], {wiring} }}]
        [machine]
        topology = "torus"
        rows = {side}
        cols = {side}
        cost = {{ operation = 1e-7, startup = 1e-7, latency = 1e-6, bandwidth = 1e9, jitter = 0.5 }}""",
                                  "--threads", "1"))


def hops_a_second(run: Measured) -> float:
    return float(run.printed["traffic"]["hops"] / run.run_seconds)


def simulated_clock(bench: Bench) -> str:
    def race(side: int, steps: int, wiring: str, units: int, rounds: int) -> str:
        """The peer is the same net in the synchronous mode, whose costs are replayed."""
        pairs = [[sheet(bench, side, steps, wiring, units, mode) for mode in ("bounded", "synchronous")]
                 for _ in range(rounds)]
        ours, theirs = (statistics.median(map(hops_a_second, runs)) for runs in zip(*pairs))
        run = pairs[0][0]
        return (f"{ours / 1e6:.1f} million hops a second, {ours / theirs:.1f} times lockstep's; "
                f"{run.run_seconds:.1f} s, {run.peak_bytes / 1e6:.0f} MB")

    def growth(side: int, steps: int) -> str:
        def factors(mode: str) -> str:
            small, large = sheet(bench, 20, 200, near, 100, mode), sheet(bench, side, steps, near, 100, mode)
            return (f"{large.run_seconds / small.run_seconds:.1f} times the time and "
                    f"{large.peak_bytes / small.peak_bytes:.1f} times the memory")

        return f"{factors('bounded')}; in lockstep {factors('synchronous')}"

    scattered, near = 'pattern = "random", fan_in = 8', 'pattern = "neighbourhood", radius = 4'
    lines = {"64 PEs, each reading all": race(8, 500, 'pattern = "complete"', 4, ROUNDS),
             "256 PEs, random wiring": race(16, 20, scattered, 16, ROUNDS),
             "100,352 units on 1,024 PEs, random wiring": race(32, 6, scattered, 98, 1),
             "3,969 PEs over 400, near wiring": growth(63, 200),
             "2,000 steps over 200": growth(20, 2000)}
    return "bound 4, one thread" + "".join(f"\n  {name}: {line}" for name, line in lines.items())
