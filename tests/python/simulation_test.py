import gc
import os
import signal
import subprocess
import sys
import threading
import types
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ganglion
from ganglion import Observer, Simulation

MACHINES = [{"pes": 1}, {"pes": 5, "placement": "cyclic"}, {"pes": 2, "grain": "unit"}]


@pytest.mark.filterwarnings("ignore::ganglion.Note")
@pytest.mark.parametrize("name, changes", [
    ("fruit-classifier", {}), ("fruit-map", {}), ("repair", {}), ("encoder", {"model.updates": 20}), ("regions", {}),
    ("inclusive-or", {"model.iterations": 5}), ("cuba", {"run.duration": 5}), ("four-colours", {}), ("bounds", {})])
def test_steps_and_results_on_the_way_leave_a_run_its_bits(name, changes, examples):
    wanted = ganglion.run(examples / f"{name}.toml", set=changes)
    with Simulation(examples / f"{name}.toml", set=changes) as sim:
        assert sim.run(1) == 1
        assert sim.result().json["stopped_early"]
        sim.run(1)
        sim.save("part")
        sim.run()
        assert sim.has_ended and sim.digest == wanted.digest
        assert sim.result().results == sim.result().results == wanted.results
        sim.load("part")
        assert sim.steps == 2
        sim.run()
        assert sim.result().digest == wanted.digest


def test_a_net_goes_on_past_the_end_of_its_experiment(loop, neurons):
    for experiment, key, length in (loop, "run.steps", 500), (neurons, "run.duration", 50):
        with Simulation(experiment) as sim:
            assert sim.run(499) == 499 and sim.run() == 0
            sim.save("late")
            sim.run(1)
            wanted = ganglion.run(experiment, set={key: length}).digest
            assert sim.digest == wanted == ganglion.run(experiment, set={key: length}, resume="late").digest
        os.remove("late")


@pytest.mark.parametrize("machine", MACHINES)
def test_what_is_written_is_what_the_next_step_reads(machine, loop, random):
    state, weights = random.normal(size=12), random.normal(size=(12, 12))
    with Simulation(loop | {"machine": machine}) as sim:
        sim["a.y"] = state
        sim["a[7, 2]"] = state[[7, 2]] = [5, 6]
        sim["a.in.weights"] = weights.T
        sim["a.threshold"] = 0.5
        assert np.array_equal(sim["a.y[7, 2:4]"], state[[7, 2, 3]].astype(np.float32))
        sim.run(1)
        assert np.allclose(sim["a"], np.tanh(state @ weights - 0.5), atol=1e-5)
        assert np.array_equal(sim.connections(1).weights, weights.T.ravel().astype(np.float32))
        assert sim.fields("a") == ["y", "threshold", "in", "in.weights"]


def test_a_layer_of_rows_and_columns_keeps_its_shape(loop):
    with Simulation(loop, set={"layer.a.rows": 3, "layer.a.cols": 4}) as sim:
        sim["a"] = np.arange(12)
        assert sim["a"].tolist() == np.arange(12).reshape(3, 4).tolist() and sim.layers["a"].shape == (3, 4)
        assert sim["a[1, 2:]"].tolist() == [6, 7]


def test_edits_change_what_the_net_computes():
    with Simulation({"model": {"kind": "network"},
                     "layer": [{"name": "in", "unit": "input", "size": 2, "initial": [1, 10]},
                               {"name": "out", "unit": "linear", "size": 2}],
                     "connect": [{"from": "in", "to": "out", "weight": [[1, 2], [3, 4]]}]}) as sim:
        assert sim.add("out", threshold=-0.5) == range(2, 3)
        sim.connect("in[1]", "out[2]", 7)
        sim.disconnect("in[0]", "out[1]")
        sim.run(1)
        assert sim["out"].tolist() == [31, 40, 70.5]
        assert np.array_equal(sim["out.in.weights"], [[1, 3], [4, np.nan], [7, np.nan]], equal_nan=True)
        sim["out.in.weights"] = [[0, 1], [2, 9], [3, 9]]
        sim.remove("out[1]")
        sim.clamp("out[0]")
        sim.run(1)
        assert np.array_equal(sim["out"], [31, np.nan, 30.5], equal_nan=True)
        sim.release("out")
        sim.run(1)
        assert sim["out[0]"] == 10
        sim.reset()
        assert sim["out[0]"] == 0


def test_misuse_is_refused_and_harms_nothing(loop, neurons, examples, refused):
    with Simulation(loop) as sim:
        for field, value, part in [("a", np.zeros(5), "(12,)"), ("a", np.zeros((12, 1)), "(12, 1)"), ("b", 0, "'b'"),
                                   ("a", "text", "numbers"), ("a.z", 0, "'z'"), ("a[12]", 0, "0:12"),
                                   ("a.in.weights", np.zeros((12, 11)), "(12, 12)"), ("a.:fired", 0, "only be read"),
                                   ("a.in", 0, "'in'"), ("a", [[1], [1, 2]], "a")]:
            refused(lambda: sim.__setitem__(field, value), part)
        refused(lambda: sim.run(-1), "steps")
        refused(lambda: sim.run(1.5), "steps")
        refused(lambda: sim.spikes(), "no spikes")
        refused(lambda: sim.connections(2), "no [[connect]] table 2")
        refused(lambda: sim.set_weights(1, np.nan), "finite")
        refused(lambda: sim.load("absent"), "absent")
        refused(lambda: sim.rebuild(neurons), "spiking")
        sim.run()
        assert sim.digest == ganglion.run(loop).digest
    sim.close()
    for use in sim.run, sim.result, lambda: sim["a"], lambda: sim.steps, lambda: sim.load("x"), lambda: sim.layers:
        refused(use, "closed")
    with Simulation(neurons) as sim:
        refused(lambda: sim.__setitem__("cells.tau_m[2]", -1), "cells.tau_m", "above 0")
        assert sim.run(5) == 5
    with Simulation(examples / "repair.toml") as sim:
        refused(lambda: sim.remove("cells[0]"), "no edits")


def test_a_simulation_that_has_failed_says_so(loop):
    with Simulation(loop, set={"layer.a.unit": "linear", "connect.1.weight": 1e30}) as sim:
        with pytest.raises(ganglion.RunError, match="diverged"):
            sim.run(5)
        with pytest.raises(ganglion.RunError, match="has failed"):
            sim.run(1)


def test_spikes_and_samples_so_far_are_those_of_a_whole_run(neurons):
    wanted = ganglion.run(neurons | {"observer": [{"kind": "recorder", "fields": ["cells.v[4, 1]"], "every": 7,
                                                   "file": "v.npy"}]})
    spikes, recorded = wanted.arrays["spikes"], np.load("v.npy")
    with Simulation(neurons) as sim:
        recording = sim.record("cells.v[4, 1]", every=7)
        sim.run(100)
        assert np.array_equal(sim.spikes(clear=True), spikes[spikes[:, 0] <= 100])
        sim.run()
        assert np.array_equal(sim.spikes(), spikes[spikes[:, 0] > 100])
        late = spikes[(spikes[:, 0] > 150) & (spikes[:, 1] >= 10)] - [0, 10]
        assert len(late) > 0 and np.array_equal(sim.spikes("cells", after=150), late)
        synapses = sim.connections(1)
    assert np.array_equal(recording.steps, recorded["step"]) and np.array_equal(recording.values, recorded["cells.v"])
    order = np.lexsort([synapses.targets, synapses.sources])
    assert np.array_equal(synapses.weights[order], wanted.arrays["weights_1"][:, 2])
    assert np.allclose(synapses.delays, 1.5)


def test_a_rebuilt_net_goes_on_as_one_that_had_its_parts_from_the_start(neurons):
    grown = neurons | {
        "layer": [*neurons["layer"], {"name": "late", "unit": "spike_times", "size": 1, "spikes": [[20, 0]]}],
        "connect": [*neurons["connect"], {"from": "late", "to": "cells[3, 0]", "weight": 2}]}
    with Simulation(neurons) as sim, Simulation(grown) as wanted:
        sim.run(123)
        sim.rebuild(grown)
        sim.run()
        wanted.run()
        assert sim.steps == 300 and sim.digest == wanted.digest
        sim.rebuild(grown, fresh={"cells": ["v"]})
        assert (sim["cells.v"] == -65).all() and np.array_equal(sim["cells.isyn_exc"], wanted["cells.isyn_exc"])


def test_observers_hear_a_run_and_change_nothing(loop, neurons, examples, refused):
    looks, fires, hops, spikes, lines, curve, views = ([] for _ in range(7))
    watchers = [views.append, Observer(lambda view: looks.append((view.steps, view["a"])), every=10),
                Observer(on_fire=fires.append, on_hop=hops.append)]
    result = ganglion.run(loop, set={"machine.pes": 2}, observers=watchers)
    assert result.digest == ganglion.run(loop).digest
    assert [steps for steps, _ in looks] == [10, 20] and np.array_equal(looks[1][1], result.arrays["outputs"])
    assert (len(views), len(fires), len(hops)) == (20, 240, result.traffic["hops"])
    refused(lambda: views[0]["a"], "only during the call")
    result = ganglion.run(neurons, observers=Observer(on_spikes=spikes.append))
    assert np.array_equal(np.vstack(spikes), result.arrays["spikes"])
    ganglion.run(examples / "nil/dynamic.nil", observers=Observer(on_text=lines.append))
    ganglion.run(examples / "fruit-classifier.toml", observers=Observer(on_curve=lambda *point: curve.append(point)))
    assert lines and curve[0][:2] == ("training loss", 0)


def test_an_exception_in_an_observer_stops_a_run_that_can_go_on(loop):
    def misbehave(view):
        if view.steps == 3:
            raise KeyError("mine")
        if view.steps == 5:
            sim.close()

    with Simulation(loop, observers=misbehave) as sim:
        with pytest.raises(KeyError, match="mine"):
            sim.run()
        assert sim.steps == 3
        with pytest.raises(ganglion.RunError, match="is running"):
            sim.run()
        sim.run()
        assert sim.digest == ganglion.run(loop).digest


def test_a_simulation_that_its_observer_holds_is_still_collected(loop):
    def make():
        sim = Simulation(loop, observers=lambda view: sim)
        return weakref.ref(sim)

    left = make()
    gc.collect()
    assert left() is None


@pytest.mark.parametrize("steps", [2 ** 62, 20])
def test_ctrl_c_from_another_thread_leaves_a_simulation_usable(steps, loop):
    """That thread can run only if the GIL is free."""
    started = threading.Event()
    with Simulation(loop, set={"run.steps": steps}, observers=Observer(on_progress=lambda *_: started.set())) as sim:
        sender = threading.Timer(0.1, lambda: started.wait() and os.kill(os.getpid(), signal.SIGINT))
        sender.start()
        with pytest.raises(KeyboardInterrupt):
            sim.run(2 ** 62)
        sender.join()
        assert sim.run(3) == 3
        assert sim.digest == ganglion.run(loop, set={"run.steps": sim.steps}).digest


def test_simulations_run_side_by_side(neurons):
    def finish(seed):
        with Simulation(neurons | {"seed": seed, "machine": {"pes": 2}}, threads=2) as sim:
            while not sim.has_ended:
                sim.run(50)
            return sim.digest

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(finish, range(8))) == [ganglion.run(neurons | {"seed": seed}).digest for seed in range(8)]


def test_the_interpreter_ends_cleanly_with_running_and_forked_simulations():
    script = """
import os, sys, threading, ganglion
net = {"model": {"kind": "network"}, "layer": [{"name": "a", "unit": "tanh", "size": 4}], "machine": {"pes": 2}}
idle, started = ganglion.Simulation(net, threads=2), threading.Event()
if os.fork() == 0:
    try:
        idle.run(1)
    except ganglion.RunError:
        sys.exit(ganglion.run(net).steps - 100)
    sys.exit(1)
assert os.wait()[1] == 0
busy = ganglion.Simulation(net, observers=lambda view: started.set())
threading.Thread(target=busy.run, args=[2 ** 60], daemon=True).start()
started.wait()
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=60, capture_output=True).returncode == 0


def test_progress_goes_to_a_notebook_and_is_taken_away(loop, monkeypatch):
    shown = []

    def display(data, **options):
        shown.append(data["text/plain"])
        return types.SimpleNamespace(update=display)

    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(
        display=types.SimpleNamespace(display=display), get_ipython=lambda: types.SimpleNamespace(kernel=True)))
    monkeypatch.setattr(ganglion._progress, "QUIET_SECONDS", 0)
    ganglion.run(loop)
    assert shown[0].startswith("running [") and shown[0].endswith("of 20") and shown[-1] == ""
