"""The six usual workloads. Each gives ganglion's command and its peer's, for `size` times the usual weights."""
import gzip
import math

import numpy as np
from measuring import Contest

FASHION = "/usr/share/datasets/fashion-mnist/train-{}-ubyte.gz"


def fashion(part, header_bytes):
    with gzip.open(FASHION.format(part)) as file:
        return np.frombuffer(file.read(), np.uint8, offset=header_bytes)


def fashion_images():
    return fashion("images-idx3", 16).reshape(-1, 784) / np.float32(255)


def fashion_labels():
    return fashion("labels-idx1", 8)


def signs(bench, *shape):
    return bench.random.choice(np.int8([-1, 1]), shape)


def damaged(bench, rows):
    return np.where(bench.random.random(rows.shape) < 0.1, -rows, rows)


def side_for(usual, size):
    return round(usual * math.sqrt(size))


def our_map(bench, side, rows):
    bench.array("rows", rows)
    bench.array("few", rows[:100])
    return bench.ganglion(f"""model = {{ kind = "som", rows = {side}, cols = {side}, iterations = {len(rows)} }}
                              data = {{ train = "rows.npy", test = "few.npy" }}""")


def map_contest(bench, side, rows):
    peer = bench.c_peer("kohonen.c", f"-DSIDE={side}", f"-DWIDTH={rows.shape[1]}")
    return Contest(our_map(bench, side, rows), [*peer, bench.raw("rows", rows), str(len(rows))], is_threaded=False)


def large_map(bench, size=1):
    return map_contest(bench, side_for(100, size), bench.random.random((100_000, 16), np.float32))


def fashion_map(bench, size=1):
    return map_contest(bench, side_for(20, size), fashion_images())


def backprop(bench, size=1):
    arrays = (bench.array("images", fashion_images()), bench.array("labels", fashion_labels()),
              bench.array("hidden", 128 * size))
    ours = bench.ganglion(f"""model = {{ kind = "backprop", hidden = [{128 * size}], epochs = 1, batch = 64 }}
                              data = {{ train = "images.npy", train_labels = "labels.npy", scale = "none" }}""")
    return Contest(ours, bench.numpy_peer("perceptron", *arrays))


def hopfield(bench, size=1):
    patterns = signs(bench, 200, side_for(4096, size))
    arrays = bench.array("patterns", patterns), bench.array("probe", damaged(bench, patterns[:1]))
    ours = bench.ganglion("""model.kind = "hopfield"
                             data = { train = "patterns.npy", test = "probe.npy" }""")
    return Contest(ours, bench.numpy_peer("hopfield", *arrays))


def bam(bench, size=1):
    side = side_for(1024, size)
    pairs = signs(bench, 500, 2 * side)
    arrays = bench.array("pairs", pairs), bench.array("probes", damaged(bench, pairs[:, :side]))
    ours = bench.ganglion(f"""model = {{ kind = "bam", inputs = {side} }}
                              data = {{ train = "pairs.npy", test = "probes.npy" }}""")
    return Contest(ours, bench.numpy_peer("bam", *arrays))


def million_units(bench, size=1):
    units = 1_000_000 * size
    ours = bench.ganglion(f"""
        model.kind = "network"
        run.steps = 20
        layer = [{{ name = "a", unit = "sigmoid", size = {units}, initial = {{ uniform = [0, 1] }} }}]
        connect = [{{ from = "a", to = "a", pattern = "random", fan_in = 32, weight = {{ uniform = [-0.5, 0.5] }} }}]""")
    return Contest(ours, bench.c_peer("random_net.c", "-fopenmp", f"-DUNITS={units}", "-mcmodel=medium"))


WORKLOADS = (large_map, fashion_map, backprop, hopfield, bam, million_units)
