"""Models as one would write them in float32 NumPy. Usage: with_numpy.py MODEL ARRAY.npy..."""
import json
import sys
import time

import numpy as np


def perceptron(images, labels, width):
    """One epoch of 784-width-10, in batches of 64, with momentum."""
    random, width = np.random.default_rng(1), int(width)
    layers = [random.normal(0, 0.05, shape).astype(np.float32) for shape in [(784, width), width, (width, 10), 10]]
    speeds = [np.zeros_like(layer) for layer in layers]
    order = random.permutation(len(images))
    for rows in np.split(order, range(64, len(order), 64)):
        x = images[rows]
        hidden = 1 / (1 + np.exp(-(x @ layers[0] + layers[1])))
        error = np.exp(hidden @ layers[2] + layers[3])
        error /= error.sum(axis=1)[:, None]
        error[np.arange(len(rows)), labels[rows].astype(int)] -= 1
        error *= 0.1 / len(rows)
        back = (error @ layers[2].T) * hidden * (1 - hidden)
        for layer, speed, slope in zip(layers, speeds, (x.T @ back, back.sum(0), hidden.T @ error, error.sum(0))):
            speed *= 0.9
            speed -= slope
            layer += speed


def hopfield(patterns, probes):
    weights = np.ascontiguousarray(patterns.T) @ patterns
    np.fill_diagonal(weights, 0)
    state = probes[0]
    for _ in range(100):
        state = np.sign(2 * (weights @ state) + state)


def bam(pairs, probes):
    """Ten steps. Adding a half sends ties upward, which is cheaper than keeping the state."""
    weights = pairs[:, :probes.shape[1]].T @ pairs[:, probes.shape[1]:]
    state = probes
    for matrix in [weights, weights.T] * 10:
        state = state @ matrix
        state += 0.5
        np.copysign(np.float32(1), state, out=state)


if __name__ == "__main__":
    arrays = [np.load(path).astype(np.float32) for path in sys.argv[2:]]
    model, times = globals()[sys.argv[1]], []
    for _ in range(3):  # The first call also starts OpenBLAS's threads.
        start = time.perf_counter()
        model(*arrays)
        times.append(time.perf_counter() - start)
    print(json.dumps({"seconds": min(times)}))
