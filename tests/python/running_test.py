import doctest
import html
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import ganglion


@pytest.mark.filterwarnings("ignore::ganglion.Note")
@pytest.mark.parametrize("name", ["fruit-classifier", "four-colours", "repair"])
def test_a_run_gives_what_the_command_prints_and_writes(name, examples, command):
    wanted = command("run", examples / f"{name}.toml", "--out", "theirs")
    result = ganglion.run(examples / f"{name}.toml", out="ours")
    assert result.json | {"seconds": 0} == wanted | {"seconds": 0}
    assert {file.name for file in Path("ours").iterdir()} == {file.name for file in Path("theirs").iterdir()}
    assert set(result.arrays) == {file.stem for file in Path("theirs").glob("*.npy")}
    for key, values in result.arrays.items():
        saved = np.load(f"theirs/{key}.npy")
        assert saved.dtype == values.dtype and np.array_equal(saved, values)
    assert result.digest in repr(result)
    assert html.unescape(re.search('srcdoc="([^"]*)"', result._repr_html_())[1]) == result.report


def test_errors_have_the_messages_of_the_command(examples, command):
    with pytest.raises(ValueError) as caught:
        ganglion.run(examples / "xor.toml", set={"run.stpes": 3})
    assert "--" + str(caught.value) == command("run", examples / "xor.toml", "--set", "run.stpes=3")
    with pytest.raises(ganglion.RunError, match="diverged"):
        ganglion.run({"model": {"kind": "network"}, "connect": [{"from": "a", "to": "a", "weight": 1e30}],
                      "layer": [{"name": "a", "unit": "linear", "size": 1, "initial": 1}]})


def test_an_array_in_any_layout_stands_for_its_file(loop):
    weights = np.round(loop["connect"][0]["weight"] * 2)
    np.save("weights", weights)
    wanted = ganglion.run(loop, set={"connect.1.weight": "weights.npy"}).digest
    spaced = np.zeros((24, 24))
    spaced[::2, ::2] = weights
    for form in (weights, weights.tolist(), np.asfortranarray(weights), spaced[::2, ::2], weights.astype(">f4"),
                 weights.astype(np.float16), pd.DataFrame(weights), Path("weights.npy")):
        assert ganglion.run(loop, set={"connect.1.weight": form}).digest == wanted
    assert ganglion.run(loop, set={"connect.1.weight": weights.astype(np.int8)}).digest == \
        ganglion.run(loop, set={"connect.1.weight": weights + 0.0}).digest


def test_an_array_stands_for_a_list(loop):
    result = ganglion.run(loop, set={"machine": {"pes": np.int64(3), "placement": np.arange(12) % 3},
                                     "layer.a.threshold": {"uniform": np.array([0, 1], np.uint8)}})
    assert result.json["actors"]["most_units"] == 4
    assert result.json["experiment"]["layer"][0]["threshold"] == {"uniform": [0, 1]}
    assert result.json["experiment"]["connect"][0]["weight"] == "(an array of 12 x 12)"


def test_a_sparse_matrix_gives_only_its_own_connections(loop, refused):
    dense = np.where(np.abs(loop["connect"][0]["weight"]) > 1, loop["connect"][0]["weight"], 0)
    wanted = ganglion.run(loop, set={"connect.1.weight": dense}).arrays["outputs"]
    for form in scipy.sparse.csr_matrix, scipy.sparse.csc_array, scipy.sparse.coo_matrix, scipy.sparse.lil_matrix:
        with ganglion.Simulation(loop, set={"connect.1.weight": form(dense)}) as sim:
            assert len(sim.connections(1).weights) == np.count_nonzero(dense)
            sim.run()
            assert np.array_equal(sim["a"], wanted)
    refused(lambda: ganglion.run(loop, set={"connect.1.weight": scipy.sparse.eye(11)}), "11 x 11", "12 units")


@pytest.mark.filterwarnings("ignore::ganglion.Note")
def test_a_frame_keeps_its_names_and_a_checkpoint_does_not_hold_its_rows(examples, command):
    wanted = command("run", examples / "fruit-classifier.toml")
    frame = pd.read_csv(examples / "fruit.csv")
    ganglion.run(examples / "fruit-classifier.toml", set={"data.train": frame}, checkpoint="half", stop_after=7)
    assert b"a DataFrame of 120 x" in Path("half").read_bytes()
    assert command("run", examples / "fruit-classifier.toml", "--resume", "half")["digest"] == wanted["digest"]
    assert ganglion.apply("half", frame[:5]).rows == command("apply", "half", examples / "fruit.csv")["rows"][:5]


def test_a_checkpoint_is_refused_for_other_arrays(loop, refused):
    ganglion.run(loop, checkpoint="half", stop_after=5)
    assert ganglion.run(loop, resume="half").digest == ganglion.run(loop).digest
    refused(lambda: ganglion.run(loop, set={"connect.1.weight": np.eye(12)}, resume="half"), "other data")


def test_bad_values_are_refused_with_their_keys(loop, refused):
    endless = {}
    endless["again"] = endless
    for value, part in [(None, "None"), (np.zeros((12, 0)), "no rows"), (np.eye(12) * 1j, "complex"), (2 ** 70, "64"),
                        (np.full((12, 12), np.nan), "missing"), (np.full((12, 12), 1e300), "infinite"),
                        (np.eye(5), "5 x 5"), (object(), "object"), (endless, "nested"), ({1: 2}, "key")]:
        refused(lambda: ganglion.run(loop, set={"connect.1.weight": value}), "connect.1.weight", part)
    refused(lambda: ganglion.run(loop | {"layer": [{"name": "a", "unit": "tanh", "size": -1}]}), "layer.1.size")
    refused(lambda: ganglion.run(loop, threads=0), "threads")
    refused(lambda: ganglion.run(3), "path or a dict")
    refused(lambda: ganglion.run("absent.toml"), "absent.toml")


def test_a_sweep_gives_flat_rows_and_keeps_failed_points(loop):
    with pytest.warns(ganglion.Note, match="2 of 4 points failed"):
        rows = ganglion.sweep(loop, {"seed": np.arange(2), "machine.pes": [3, 0]}, out="swept")
    assert [(row["seed"], row["machine.pes"]) for row in rows] == [(0, 3), (0, 0), (1, 3), (1, 0)]
    assert rows[2]["traffic.hops"] == ganglion.run(loop, set={"machine.pes": 3}).traffic["hops"] > 0
    assert "machine.pes" in rows[1]["error"] and "digest" not in rows[1]
    assert json.loads(Path("swept/sweep.json").read_text())["planned"] == 4


def test_a_machine_gives_the_routes_and_collectives_of_the_command(command, refused):
    Path("cube.toml").write_text('machine = { topology = "hypercube", dimension = 3, cost = { startup = 1 } }')
    cube = ganglion.Machine(topology="hypercube", dimension=3, cost={"startup": 1})
    assert (cube.pes, cube.diameter, len(cube.links)) == (8, 3, 12)
    wanted = command("machine", "cube.toml", "--route", 0, 7, "--bytes", 20)
    assert (cube.route(0, 7), cube.send(0, 7, 20)) == (wanted["route"], wanted["traffic"])
    assert ganglion.Machine("cube.toml").collective("total-exchange", 20)["packets"] == 56
    refused(lambda: cube.route(0, 8), "no node '8'")


def test_a_plugin_is_loaded_by_its_path_for_one_call_alone(examples, plugin, command, refused):
    file = examples / "plugin/adapting.toml"
    wanted = command("run", file, "--set", "plugins=[]", "--plugin", plugin)
    assert ganglion.run(file, set={"plugins": []}, plugins=plugin).digest == wanted["digest"]
    refused(lambda: ganglion.run(file, set={"plugins": []}), "no unit type 'adapting'")


def test_the_docstrings_hold():
    for module in ganglion, ganglion.machine, ganglion.simulation:
        found = doctest.testmod(module)
        assert found.attempted > 0 and found.failed == 0


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_of_the_manual_runs(page, examples):
    Path("examples").symlink_to(examples)
    blocks = re.findall(r"```python\n(.*?)```", (examples.parent / page).read_text(), re.S)
    assert blocks and subprocess.run([sys.executable, "-c", "\n".join(blocks)]).returncode == 0


@pytest.mark.parametrize("name, holds", [
    ("reservoir", lambda numbers: numbers[0] < 0.1 < 1 < numbers[1]),
    ("imported_net", lambda numbers: numbers[0] == numbers[1] > 0.9 and len(numbers) == 11),
    ("closed_loop", lambda numbers: numbers[0] < numbers[1] / 3),
    ("sweep_plot", lambda numbers: numbers[1] == 1 and numbers[-2] < 0.2 and Path("out/capacity.png").exists()),
    ("nir_graph", lambda numbers: numbers[0] == 1 and min(numbers) > 0),
])
def test_an_example_does_what_it_says(name, holds, examples):
    done = subprocess.run([sys.executable, examples / f"python/{name}.py"], capture_output=True, text=True)
    assert done.returncode == 0 and holds([float(each) for each in re.findall(r"\d+\.?\d*", done.stdout)]), done


def played(series, steps):
    net = {"model": {"kind": "network"}, "run": {"steps": steps}, "connect": [{"from": "in", "to": "sum"}],
           "layer": [{"name": "in", "unit": "input", "series": series}, {"name": "sum", "unit": "linear", "size": 1}]}
    return ganglion.run(net).arrays["outputs"][-1]


def test_a_frame_keeps_its_header_and_its_gaps(refused):
    assert played(pd.DataFrame({"5": [1, 2], "7": [10, 20]}), 1) == 11
    refused(lambda: played(pd.DataFrame({"x": [1, np.nan, 3]}), 1), "missing")


@pytest.mark.parametrize("text, place", [('x\n1\n""\n3\n', ":3"), ("x,y\n,\n1,1\n", ":2"), ("x\ninf\n2\n3\n", ":2"),
                                         ("x\nabout 1\n2\n3\n", ":2")])
def test_no_row_of_a_series_is_lost_in_silence(text, place, refused):
    Path("series.csv").write_text(text)
    refused(lambda: played("series.csv", 1), "series.csv" + place)


def test_blank_lines_and_a_title_leave_a_series_as_it_is():
    Path("series.csv").write_text("Trial\nx1\n1\n\n2\n\"\"\n")
    assert played("series.csv", 2) == 2
