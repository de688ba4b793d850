"""Brunel's net as a PyNN script, beside the same net from its TOML file. Run as a program, it is that script."""
import json
import statistics
import sys
import time

from measuring import ROUNDS, Bench, measure
from spiking import example

DURATION = 1000


def script() -> dict[str, object]:
    import ganglion.pynn as sim

    began = time.perf_counter()
    sim.setup(timestep=0.1)
    model = sim.IF_curr_delta(tau_m=20, v_rest=0, v_thresh=20, v_reset=10, tau_refrac=2)
    cells = sim.Population(12_500, model, initial_values={"v": 0})
    outside = sim.Population(12_500, sim.SpikeSourcePoisson(rate=20_000))
    for sources, connector, weight in [(cells[:10_000], sim.FixedNumberPreConnector(1000), 0.1),
                                       (cells[10_000:], sim.FixedNumberPreConnector(250), -0.5),
                                       (outside, sim.OneToOneConnector(), 0.1)]:
        sim.Projection(sources, cells, connector, sim.StaticSynapse(weight=weight, delay=1.5))
    cells.record("spikes")
    sim.run(0)
    built = time.perf_counter()
    sim.run(DURATION)
    seconds = {"build": built - began, "run": time.perf_counter() - built}
    return {"seconds": seconds, "rate": cells.mean_spike_count() * 1000 / DURATION}


def pynn_brunel(bench: Bench) -> str:
    # The script records the spikes, so the file's run does too.
    from_toml = bench.ganglion(example("brunel.toml", DURATION), "--out", bench.folder / "out")
    rounds = [(measure([sys.executable, "-B", __file__]).printed, measure(from_toml).printed) for _ in range(ROUNDS)]
    run, build = (statistics.median(mine["seconds"][part] / theirs["seconds"][part] for mine, theirs in rounds)
                  for part in ("run", "build"))
    mine, theirs = rounds[0]
    return (f"{run:.2f} times its time from TOML to run, and {build:.2f} times to build; "
            f"{mine['rate']:.1f} Hz against its {theirs['results']['rates']['cells']:.1f}")


if __name__ == "__main__":
    print(json.dumps(script()))
