from pathlib import Path

import h5py
import numpy as np
import pytest

import ganglion

MACHINES = [{"pes": 1}, {"pes": 3}, {"topology": "hypercube", "dimension": 2, "placement": "cyclic"},
            {"topology": "extended-hypercube", "k": 1, "levels": 2, "controller": "gather", "placement": "random"},
            {"pes": 2, "grain": "unit"}]


def graph_of(nodes, edges=None):
    """Without edges, a chain."""
    return {"type": "NIRGraph", "nodes": nodes, "edges": list(zip(nodes, list(nodes)[1:])) if edges is None else edges}


def port(kind, *shape):
    return {"type": kind, "shape": shape}


def write(graph, name="graph.nir"):
    def fill(group, fields):
        for key, value in fields.items():
            if isinstance(value, dict):
                fill(group.create_group(key), value)
            else:
                group.create_dataset(key, data=value, compression="gzip" if isinstance(value, np.ndarray) else None)

    with h5py.File(name, "w") as file:
        fill(file, {"version": "1.0.0", "node": graph})
    return name


def experiment(graph, rows, **keys):
    file = graph if isinstance(graph, str) else write(graph)
    return {"model": {"kind": "nir", "graph": file, "input": rows} | keys, "run": {"dt": 1}}


def run(graph, rows, **keys):
    return ganglion.run(experiment(graph, rows, **keys))


def through(node, rows, shape_out=None, **keys):
    rows = np.asarray(rows, float)
    nodes = {"in": port("Input", *rows.shape[1:]), "it": node, "out": port("Output", *(shape_out or rows.shape[1:]))}
    return run(graph_of(nodes), rows, **keys).arrays["outputs"]


def convolve(x, weight, stride, padding, dilation, groups):
    """Steps, channels, rows and columns. `padding` is what comes before and after, on each axis."""
    x = np.pad(x, [(0, 0), (0, 0), *padding])
    reach = [(taps - 1) * spread + 1 for taps, spread in zip(weight.shape[2:], dilation)]
    windows = np.lib.stride_tricks.sliding_window_view(x, reach, (2, 3))
    windows = windows[:, :, ::stride[0], ::stride[1], ::dilation[0], ::dilation[1]]
    return np.concatenate([np.einsum("tcyxij,ocij->toyx", part, kernels)
                           for part, kernels in zip(np.split(windows, groups, 1), np.split(weight, groups))], 1)


@pytest.mark.parametrize("seed", range(12))
def test_a_convolution_is_that_of_numpy_with_the_same_bits_on_every_machine(seed):
    random = np.random.default_rng(seed)
    groups, ins, outs = random.integers(1, 4), random.integers(1, 3), random.choice([1, 2, 9])
    taps, stride, dilation, pads = (random.integers(least, most, 2) for least, most in [(1, 4), (1, 3), (1, 3), (0, 3)])
    padding = [(pad, pad) for pad in pads]
    if seed % 3 == 0:
        stride, pads, padding = [1, 1], "same", [(reach // 2, reach - reach // 2) for reach in (taps - 1) * dilation]
    x = random.normal(size=(3, groups * ins, 5, 6)) * (random.random((3, groups * ins, 5, 6)) < 0.3)
    weight, bias = random.normal(size=(groups * outs, ins, *taps)), random.normal(size=groups * outs)
    wanted = convolve(x, weight, stride, padding, dilation, groups) + bias[:, None, None]
    node = {"type": "Conv2d", "weight": weight, "bias": bias, "stride": stride, "padding": pads, "dilation": dilation,
            "groups": groups} | ({"input_shape": [5, 6]} if seed % 2 else {})
    trial = experiment(graph_of({"in": port("Input", *x.shape[1:]), "it": node,
                                 "out": port("Output", *wanted.shape[1:])}), x)
    results = [ganglion.run(trial | {"machine": machine}) for machine in MACHINES]
    assert np.allclose(results[0].arrays["outputs"], wanted.reshape(3, -1), atol=1e-5)
    assert len({(each.digest, each.arrays["outputs"].tobytes()) for each in results}) == 1
    events = convolve(x != 0, np.ones(weight.shape), stride, padding, dilation, groups).sum()
    priced = ganglion.run(trial | {"machine": {"pes": 3, "cost": {"operation": 1}}})
    assert priced.results["synaptic_events"] == priced.traffic["operations"] == events


def test_the_other_nodes_with_weights_are_those_of_numpy(random):
    x = random.normal(size=(2, 3, 4, 4))
    pool = {"kernel_size": [2, 2], "stride": [2, 2], "padding": [0, 0]}
    sums = x.reshape(2, 3, 2, 2, 2, 2).sum((3, 5))
    kernels, matrices = random.normal(size=(5, 4, 2)), random.normal(size=(4, 2, 4))
    for node, rows, wanted in [
            (pool | {"type": "SumPool2d"}, x, sums), (pool | {"type": "AvgPool2d"}, x, sums / 4),
            ({"type": "Scale", "scale": x[0]}, x, x * x[0]),
            ({"type": "Flatten", "start_dim": 0, "end_dim": -1}, x, x.reshape(2, -1)),
            ({"type": "Threshold", "threshold": x[0]}, x, x > x[0]),
            ({"type": "Affine", "weight": x[0, 0, :3], "bias": [1, 2, 3]}, x[:, 0, 0],
             x[:, 0, 0] @ x[0, 0, :3].T + [1, 2, 3]),
            ({"type": "Linear", "weight": matrices}, x[:, 0], np.einsum("boi,tbi->tbo", matrices, x[:, 0])),
            ({"type": "Conv1d", "weight": kernels, "bias": np.zeros(5), "stride": 2, "padding": 1, "dilation": 1,
              "groups": 1, "input_shape": 4}, x[:, 0],
             convolve(x[:, 0, :, None], kernels[:, :, None], [1, 2], [(0, 0), (1, 1)], [1, 1], 1))]:
        assert np.allclose(through(node, rows, wanted.shape[1:]), wanted.reshape(2, -1), atol=1e-5), node["type"]


@pytest.mark.parametrize("reset", ["value", "subtract"])
@pytest.mark.parametrize("kind", ["I", "IF", "LI", "LIF", "CubaLI", "CubaLIF"])
def test_neurons_take_a_step_of_forward_euler(kind, reset, random):
    rows = random.random((60, 4))
    p = {key: random.uniform(low, high, 4) for key, low, high in [
        ("tau", 0.003, 0.01), ("tau_syn", 0.003, 0.01), ("r", 1, 2), ("v_leak", 0, 0.2), ("w_in", 1, 2),
        ("v_threshold", 0.3, 0.5), ("v_reset", 0, 0.1)]}
    p["r"] *= 1 if "L" in kind else 100
    i, v, wanted = 0, 0, []
    for x in rows:
        i = i + 0.001 / p["tau_syn"] * (p["w_in"] * x - i) if "Cuba" in kind else x
        v = v + (0.001 / p["tau"] * (p["v_leak"] - v + p["r"] * i) if "L" in kind else 0.001 * p["r"] * i)
        wanted.append(v > p["v_threshold"] if "F" in kind else v)
        if "F" in kind:
            v = np.where(wanted[-1], p["v_reset"] if reset == "value" else v - p["v_threshold"], v)
    found = through(p | {"type": kind, "tau_mem": p["tau"], "metadata": {"by": "a test"}}, rows, reset=reset)
    assert np.any(wanted) and np.allclose(found, wanted, atol=1e-5)


def test_a_delay_holds_each_value_for_its_own_time():
    found = through({"type": "Delay", "delay": [0, 0.001, 0.003]}, np.arange(1, 6)[:, None] * [1, 1, 1])
    assert found.T.tolist() == [[1, 2, 3, 4, 5], [0, 1, 2, 3, 4], [0, 0, 0, 1, 2]]


def adder():
    return {"type": "I", "r": [1000.0]}


def times(factor):
    return {"type": "Linear", "weight": [[factor]]}


def test_only_the_way_back_round_a_cycle_takes_a_step():
    nodes = {"in": port("Input", 1), "z": adder(), "on": times(2), "b": adder(), "back": times(-1), "own": times(0.5),
             "out": port("Output", 1)}
    edges = [("in", "z"), ("z", "on"), ("on", "b"), ("b", "back"), ("back", "z"), ("z", "own"), ("own", "z"),
             ("b", "out"), ("in", "out")]
    z = b = 0
    wanted = []
    for _ in range(5):
        back = -b
        z += 1 + back + 0.5 * z
        b += 2 * z
        wanted.append([b + 1, z, back])
    result = run(graph_of(nodes, edges), np.ones(5), record=["z", "back"])
    assert np.hstack([result.arrays[name] for name in ("outputs", "z", "back")]).tolist() == wanted
    priced = ganglion.run(experiment("graph.nir", np.ones(5)) | {"machine": {"pes": 1, "cost": {"operation": 1}}})
    assert priced.results["synaptic_events"] == priced.traffic["operations"]


def test_a_nested_graph_has_dotted_names_and_inputs_lie_side_by_side():
    inner = graph_of({"input": port("Input", 1), "cell": adder(), "output": port("Output", 1)})
    nodes = {"a": port("Input", 1), "b": port("Input", 1), "w": times(3), "metadata": graph_of(
        {"input": port("Input", 1), "deep": inner, "output": port("Output", 1)}), "out": port("Output", 1)}
    edges = [("a", "w"), ("w", "metadata"), ("b", "metadata.input"), ("metadata", "out")]
    result = run(graph_of(nodes, edges), [[1, 10], [2, 20]], record=["metadata.deep.cell", "metadata.input"])
    assert result.arrays["outputs"].ravel().tolist() == result.arrays["metadata.deep.cell"].ravel().tolist() == [13, 39]
    assert result.arrays["metadata.input"].ravel().tolist() == [13, 26]


@pytest.fixture
def classifier(random):
    def cells(size):
        return {"type": "LIF", "tau": 0.004, "r": np.full(size, 2.0), "v_leak": 0.0, "v_threshold": 1.0}

    graph = graph_of({"in": port("Input", 64), "w1": {"type": "Linear", "weight": random.normal(size=(32, 64))},
                      "hidden": cells(32), "w2": {"type": "Linear", "weight": random.normal(size=(3, 32))},
                      "last": cells(3), "out": port("Output", 3)})
    return write(graph), random.random((6, 9, 64)) < 0.1, np.arange(6) % 3


def test_each_sample_of_a_set_runs_as_it_would_alone(classifier):
    file, samples, labels = classifier
    alone = [run(file, sample) for sample in samples]
    answers = [each.arrays["outputs"].sum(0).argmax() for each in alone]
    trial = experiment(file, samples, labels=labels)
    for result in ganglion.run(trial), run(file, samples.reshape(-1, 64), labels=labels):
        assert np.array_equal(result.arrays["outputs"], [each.arrays["outputs"] for each in alone])
        assert result.arrays["answers"].tolist() == answers and result.results["accuracy"] == np.mean(answers == labels)
        assert result.results["synaptic_events"] == sum(each.results["synaptic_events"] for each in alone)
    for stop in 9, 22:
        ganglion.run(trial, checkpoint="part", stop_after=stop)
        resumed = ganglion.run(trial | {"machine": {"pes": 3}}, resume="part")
        assert (resumed.digest, resumed.results) == (result.digest, result.results)
        assert np.array_equal(resumed.arrays["outputs"], result.arrays["outputs"])
    held = run(file, samples[:, 0], labels=labels, hold=4).arrays["outputs"]
    assert np.array_equal(held, run(file, samples[:, [0] * 4]).arrays["outputs"])


def test_only_spikes_travel_and_one_inference_is_priced(classifier):
    file, samples, labels = classifier
    machine = {"machine": {"pes": 2, "cost": {"operation": 1, "operation_energy": 2, "startup": 1}}}
    assert ganglion.run(experiment(file, 0 * samples) | machine).traffic["packets"] == 0
    one = np.zeros((1, 64))
    one[0, 5] = 1
    with h5py.File(file, "a") as opened:
        opened["node/nodes/hidden/v_threshold"][()] = 100
    assert ganglion.run(experiment(file, one) | machine).traffic["bytes"] == 16 + 4
    result = ganglion.run(experiment(file, samples, labels=labels) | machine)
    assert result.results["joules_per_inference"] == pytest.approx(2 * samples.sum() * 32 / 6)
    assert result.results["seconds_per_inference"] == pytest.approx(result.traffic["simulated_seconds"] / 6)
    timed = ganglion.run(experiment(file, samples, labels=labels) | machine, set={"run.clock": "simulated"})
    assert timed.digest == result.digest


def test_a_wrong_graph_is_refused_with_the_name_of_its_node(refused):
    ends = {"in": port("Input", 1), "out": port("Output", 1)}
    chain = [("in", "it"), ("it", "out")]
    for node, edges, parts in [
            ({"type": "Spline"}, chain, ["node 'it'", "'Spline'"]),
            ({"type": "LI", "r": 1, "v_leak": 0}, chain, ["'it'", "no tau"]),
            ({"type": "Linear", "weight": np.ones((1, 2))}, chain, ["node 'it'", "takes 2", "'in' gives 1"]),
            (times(np.nan), chain, ["'it'", "finite"]), (times(1), [*chain, ("it", "gone")], ["no node 'gone'"]),
            (times(1), [*chain, ("it", "it")], ["'it'", "no neuron"]), (times(1), [*chain, ("it", "in")], ["'in'"]),
            ({"type": "Delay", "delay": 5.0}, chain, ["'it'", "4,096 steps"]),
            ({"type": "LI", "r": 1, "v_leak": 0, "tau": 0}, chain, ["'it'", "above 0"]),
            ({"type": "SumPool2d", "kernel_size": 2, "stride": 1, "padding": 0}, chain, ["'it'", "channels"])]:
        refused(lambda: run(graph_of(ends | {"it": node}, edges), [1]), "graph.nir", *parts)
    good = graph_of(ends | {"it": times(1)}, chain)
    refused(lambda: run(good, [[1, 2]]), "2 values", "takes 1")
    refused(lambda: run(good, [1], record=["ti"]), "did you mean 'it'")
    refused(lambda: run(good, [1, 2, 3], labels=[0, 1]), "2 labels", "3 rows")
    refused(lambda: ganglion.run(experiment(good, [1]) | {"run": {}}), "run.dt")


def test_a_file_cannot_have_others_read_or_take_all_memory(refused):
    Path("secret").write_bytes(np.float32(7).tobytes())
    with h5py.File("other.h5", "w") as other:
        other["w"] = [[7.0]]
    layout = h5py.VirtualLayout((1, 1), float)
    layout[:] = h5py.VirtualSource("other.h5", "w", (1, 1))
    for spoil, part in [
            (lambda node: node.__setitem__("weight", h5py.ExternalLink("other.h5", "w")), "link"),
            (lambda node: node.create_dataset("weight", (1, 1), "f4", external=[("secret", 0, 4)]), "another file"),
            (lambda node: node.create_virtual_dataset("weight", layout), "another file"),
            (lambda node: node.create_dataset("weight", (10 ** 6, 10 ** 6), "f4", chunks=True), "too large"),
            (lambda node: node.create_dataset("weight", data=np.ones((99, 99)), compression="lzf"), "gzip"),
            (lambda node: node.__setitem__("weight", node), "weight")]:
        write(graph_of({"in": port("Input", 1), "it": {"type": "Linear"}, "out": port("Output", 1)}))
        with h5py.File("graph.nir", "a") as file:
            spoil(file["node/nodes/it"])
        refused(lambda: run("graph.nir", [1]), "node 'it'", part)


def test_a_damaged_file_is_refused_or_still_runs(classifier, random, refused):
    file, samples, _ = classifier
    whole = Path(file).read_bytes()
    for cut in b"", b"text", whole[:len(whole) // 2]:
        Path(file).write_bytes(cut)
        refused(lambda: run(file, samples), file, "damaged")
    refusals = 0
    for _ in range(25):
        spoilt = np.frombuffer(whole, np.uint8).copy()
        spoilt[random.integers(len(whole), size=30)] = 255
        spoilt.tofile(file)
        try:
            run(file, samples)
        except ganglion.InputError as error:
            refusals += file in str(error)
    assert refusals > 15


def test_an_array_whose_axes_are_in_another_order_is_refused(refused):
    graph = graph_of({"in": port("Input", 2, 3, 3), "out": port("Output", 2, 3, 3)})
    assert run(graph, np.ones((2, 5, 18))).arrays["outputs"].shape == (2, 5, 18)
    refused(lambda: run(graph, np.ones((2, 5, 3, 3, 2))), "axes")


def test_a_recorded_node_cannot_replace_the_answers(refused):
    graph = graph_of({"answers": port("Input", 2), "out": port("Output", 2)})
    refused(lambda: run(graph, np.ones((2, 2)), labels=[0, 1], record=["answers"]), "answers.npy")
