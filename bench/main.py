"""The benchmarks. bench/run starts this."""
import gzip
import sys
import tempfile

import numpy as np
from measuring import PEERS, ROOT, Bench, measure, race
from processes import process_memory, second_host
from timing_nets import timing_nets

FASHION = "/usr/share/datasets/fashion-mnist/train-{}-ubyte.gz"


def fashion(part, header_bytes):
    with gzip.open(FASHION.format(part)) as file:
        return np.frombuffer(file.read(), np.uint8, offset=header_bytes)


def fashion_images():
    return fashion("images-idx3", 16).reshape(-1, 784) / np.float32(255)


def signs(bench, *shape):
    return bench.random.choice(np.int8([-1, 1]), shape)


def damaged(bench, rows):
    return np.where(bench.random.random(rows.shape) < 0.1, -rows, rows)


def race_map(bench, side, rows):
    rows.tofile(bench.folder / "rows.f32")
    bench.array("rows", rows)
    bench.array("few", rows[:100])
    ours = bench.ganglion(f"""model = {{ kind = "som", rows = {side}, cols = {side}, iterations = {len(rows)} }}
                              data = {{ train = "rows.npy", test = "few.npy" }}""")
    peer = bench.c_peer("kohonen.c", f"-DSIDE={side}", f"-DWIDTH={rows.shape[1]}")
    return race(ours, peer + [bench.folder / "rows.f32", str(len(rows))])


def large_map(bench):
    return race_map(bench, 100, bench.random.random((100_000, 16), np.float32))


def fashion_map(bench):
    return race_map(bench, 20, fashion_images())


def backprop(bench):
    arrays = bench.array("images", fashion_images()), bench.array("labels", fashion("labels-idx1", 8))
    ours = bench.ganglion("""model = { kind = "backprop", epochs = 1, batch = 64 }
                             data = { train = "images.npy", train_labels = "labels.npy" }""")
    return race(ours, bench.numpy_peer("perceptron", *arrays))


def hopfield(bench):
    patterns = signs(bench, 200, 4096)
    arrays = bench.array("patterns", patterns), bench.array("probe", damaged(bench, patterns[:1]))
    ours = bench.ganglion("""model.kind = "hopfield"
                             data = { train = "patterns.npy", test = "probe.npy" }""")
    return race(ours, bench.numpy_peer("hopfield", *arrays))


def bam(bench):
    pairs = signs(bench, 500, 2048)
    arrays = bench.array("pairs", pairs), bench.array("probes", damaged(bench, pairs[:, :1024]))
    ours = bench.ganglion("""model = { kind = "bam", inputs = 1024 }
                             data = { train = "pairs.npy", test = "probes.npy" }""")
    return race(ours, bench.numpy_peer("bam", *arrays))


def large_machine(bench):
    experiment = bench.ganglion("""model = { kind = "bam", inputs = 1024 }
                                   data.train.random = [100, 2048]
                                   machine = { topology = "extended-hypercube", k = 3, levels = 4 }""")
    one, many, priced = (measure(experiment + ["--set", change])
                         for change in ("machine={pes=1}", "seed=1", "machine.cost.preset=transputer"))
    if len({run.printed["digest"] for run in (one, many, priced)}) > 1:
        sys.exit("the digests differ")

    def describe(run):
        seconds = sum(run.printed["seconds"].values())
        return f"{seconds:.1f} s, {run.peak_bytes / 1e9:.2f} GB, {seconds / sum(one.printed['seconds'].values()):.0f} times one PE's time"

    return f"{describe(many)}; with costs {describe(priced)}"


def million_units(bench):
    ours = bench.ganglion("""
        model.kind = "network"
        run.steps = 20
        layer = [{ name = "a", unit = "sigmoid", size = 1_000_000, initial = { uniform = [0, 1] } }]
        connect = [{ from = "a", to = "a", pattern = "random", fan_in = 32, weight = { uniform = [-0.5, 0.5] } }]""")
    return race(ours, bench.c_peer("random_net.c", "-fopenmp"))


def nil_xor(bench):
    return race([ROOT / "build/ganglion", "run", ROOT / "examples/nil/xor.nil", "--json"],
                [sys.executable, PEERS / "plain_xor.py"])


def free_clock(_):
    seconds = measure([ROOT / "build/bench/uneven_pes"]).printed
    lockstep = seconds.pop("synchronous")
    return "times the synchronous speed: " + ", ".join(f"{lockstep / time:.2f} with {name}" for name, time in seconds.items())


BENCHMARKS = {f.__name__: f for f in (large_map, fashion_map, backprop, hopfield, bam, million_units, nil_xor,
                                      large_machine, free_clock, timing_nets, process_memory, second_host)}

if __name__ == "__main__":
    names = sys.argv[1:] or BENCHMARKS
    if not set(names) <= set(BENCHMARKS):
        sys.exit("usage: bench/run [NAME...], with names from: " + " ".join(BENCHMARKS))
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name:14} {BENCHMARKS[name](Bench(folder))}", flush=True)
