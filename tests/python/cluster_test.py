"""Three ranks of MPI on this computer, from the command and from Python."""
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

BUILD = Path(os.environ["GANGLION_BUILD"]).resolve()
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
TORUS = ["--set", 'machine={topology="torus", rows=2, cols=3}']
MPIRUN = ["mpirun", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,vader",
          "--mca", "oob_tcp_if_include", "lo", *(["--allow-run-as-root"] if os.geteuid() == 0 else [])]

pytestmark = pytest.mark.skipif(not (BUILD / "lib/libganglion_mpi.so").exists(), reason="built without MPI")


def command(ranks, *arguments):
    run = [BUILD / "ganglion", "run", "--json", "--threads", "1", *arguments]
    return [*MPIRUN, "-n", str(ranks), *run, "--mpi"] if ranks else run


def call(words):
    return subprocess.run(words, capture_output=True, text=True, timeout=100, stdin=subprocess.DEVNULL)


def result(ranks, *arguments):
    done = call(command(ranks, *arguments))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("example", [
    ["repair.toml"], ["fruit-classifier.toml"], ["cuba.toml", "--set", "run.duration=30"], ["nil/dynamic.nil"],
    ["four-colours.toml"], ["xor-memory.toml", "--set", "model.iterations=2"]], ids=lambda words: words[0])
def test_ranks_give_the_bits_and_traffic_of_one_process(example):
    arguments = [EXAMPLES / example[0], *example[1:], *TORUS]
    spread, alone = result(3, *arguments), result(0, *arguments)
    assert spread["actors"]["processes"] == 3
    for key in ("digest", "traffic", "results"):
        assert spread[key] == alone[key]


LARGE_NETS = {
    "dense": """model.kind = "network"
        run.steps = 4
        layer = [{ name = "a", unit = "tanh", size = 1100, initial = { uniform = [-1, 1] } }]
        connect = [{ from = "a", to = "a", weight = { normal = [0, 0.1] } }]""",
    "plastic": """model.kind = "spiking"
        run.duration = 4
        layer = [{ name = "a", unit = "if_curr_exp", size = 800, i_offset = 2, v = { uniform = [-55, -50] } }]
        connect = [{ from = "a", to = "a", weight = { uniform = [0, 0.01] }, plasticity = { rule = "stdp" } }]"""}


@pytest.mark.parametrize("net", LARGE_NETS)
def test_weights_that_ranks_save_in_parts_give_the_file_of_one_process(tmp_path, net):
    (tmp_path / "net.toml").write_text(LARGE_NETS[net])
    run = [tmp_path / "net.toml", *TORUS]
    stop = ["--stop-after", "2" if net == "dense" else "20", "--checkpoint"]
    result(3, *run, *stop, tmp_path / "spread.ckpt")
    result(0, *run, *stop, tmp_path / "alone.ckpt")
    assert (tmp_path / "spread.ckpt").read_bytes() == (tmp_path / "alone.ckpt").read_bytes()
    assert sorted(file.name for file in tmp_path.iterdir()) == ["alone.ckpt", "net.toml", "spread.ckpt"]
    digests = {result(ranks, *run, "--resume", tmp_path / "spread.ckpt")["digest"] for ranks in (0, 2)}
    assert digests == {result(0, *run)["digest"]}


def test_plugins_and_traces_work_on_ranks(tmp_path):
    farm = [EXAMPLES / "plugin/token-ring.toml", "--set", "plugins=[]", "--set", "observer=[]",
            "--plugin", BUILD / "examples/libmessaging.so", "--trace"]
    result(3, *farm, tmp_path / "spread")
    result(0, *farm, tmp_path / "alone")
    assert (tmp_path / "spread").read_text() == (tmp_path / "alone").read_text() != ""


@pytest.mark.parametrize("text, why, status", [
    ("begin f(a) -> (b) begin end end", "'f'", 2),
    ("""begin rep[6] f(a : [i]) -> (b[i])
        fun f(x[1] ival: w[1]) -> (y[1]) int k; { x => { k := w[1] - 6; y[1] := 1 / k; } }
        begin input a = 1; run_net; end end""", "in node 6", 1)])
def test_a_failure_ends_all_ranks_with_one_message(tmp_path, text, why, status):
    (tmp_path / "bad.nil").write_text(text)
    done = call(command(3, tmp_path / "bad.nil", *TORUS))
    assert done.returncode == status
    assert done.stderr.count("ganglion: ") == 1 and why in done.stderr


def test_sigterm_to_all_ranks_saves_a_run_that_other_ranks_resume(tmp_path):
    saved, regular = tmp_path / "run.ckpt", ["--checkpoint-every", "2000"]
    run = [EXAMPLES / "fruit-map.toml", "--set", "model.iterations=20000", *TORUS]
    with subprocess.Popen(command(3, *run, "--checkpoint", saved, *regular), stderr=subprocess.PIPE, text=True,
                          stdin=subprocess.DEVNULL) as job:
        while not saved.exists():
            assert job.poll() is None
            time.sleep(0.005)
        for rank in call(["pgrep", "-P", str(job.pid)]).stdout.split():
            os.kill(int(rank), signal.SIGTERM)
        assert "go on with --resume" in job.communicate(timeout=100)[1]
    assert job.returncode != 0
    assert result(2, *run, "--resume", saved)["digest"] == result(0, *run)["digest"]


def test_a_script_runs_on_ranks_one_run_after_another():
    script = f"""
import ganglion
ganglion.use_mpi(threads=1)
net = {str(EXAMPLES / "retina.toml")!r}
print(ganglion.run(net, threads=1).digest, ganglion.run(net, set={{"machine.pes": 5}}).digest)
left_open = ganglion.Simulation(net)
left_open.run(1)
try:
    ganglion.run(net)
except ganglion.InputError as error:
    print(error)
"""
    done = call([*MPIRUN, "-n", "3", sys.executable, "-c", script])
    assert done.returncode == 0, done.stderr
    digest = result(0, EXAMPLES / "retina.toml")["digest"]
    assert done.stdout.splitlines() == [f"{digest} {digest}", "the ranks take one run at a time; close the other first"]


def test_a_missing_plug_in_ends_a_script_with_one_message():
    script = "import ganglion; ganglion.use_mpi(plugins=['typo.so'])"
    done = call([*MPIRUN, "-n", "3", sys.executable, "-c", script])
    assert done.returncode != 0
    assert done.stderr.count("InputError") == 1 and "typo.so" in done.stderr


def test_a_rank_that_never_serves_fails_the_run():
    script = f"""
import ganglion
ranks = ganglion._core.Cluster()
try:
    if ranks.rank() == 0:
        ganglion.run({str(EXAMPLES / "retina.toml")!r})
finally:
    ranks.leave()
"""
    done = call([*MPIRUN, "-n", "2", sys.executable, "-c", script])
    assert done.returncode != 0 and "(MPI rank 1) is leaving the cluster" in done.stderr
