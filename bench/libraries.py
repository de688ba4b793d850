"""Contests with the libraries and the plain Python that people use for small nets."""
import shutil
import subprocess
import sys

import numpy as np
from measuring import GANGLION, PEERS, ROOT, Contest
from workloads import fashion_images, fashion_labels, our_map

ROWS = 6000  # A tenth of Fashion-MNIST, since these peers are slow.


def minisom(bench):
    """Debian has no MiniSom, so it comes from conda-forge."""
    python = ROOT / "build/minisom/bin/python"
    if not python.exists():
        if not shutil.which("micromamba"):
            return "left out: install micromamba, which fetches MiniSom"
        subprocess.run(["micromamba", "create", "-q", "-y", "-p", python.parents[1], "--override-channels",
                        "-c", "conda-forge", "minisom=2.3"], check=True, stdout=sys.stderr)
    ours = our_map(bench, 20, fashion_images()[:ROWS])
    return Contest(ours, [python, PEERS / "with_minisom.py", bench.folder / "rows.npy"], is_threaded=False).race()


def fann(bench):
    """FANN has no small batches, so both learn after each row."""
    images, labels = fashion_images()[:ROWS], fashion_labels()[:ROWS]
    bench.array("images", images)
    bench.array("labels", labels)
    ours = bench.ganglion("""model = { kind = "backprop", epochs = 1, batch = 1, output = "sigmoid", rate = 0.01 }
                             data = { train = "images.npy", train_labels = "labels.npy", scale = "none" }""")
    rows = bench.raw("rows", np.hstack([images, np.eye(10)[labels]]))
    return Contest(ours, [*bench.c_peer("with_fann.c", "-lfloatfann"), rows], is_threaded=False).race()


def nil_xor(_):
    return Contest([GANGLION, "run", ROOT / "examples/nil/xor.nil", "--json"],
                   [sys.executable, PEERS / "plain_xor.py"], is_threaded=False).race()
