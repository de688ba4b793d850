#!/usr/bin/python3
"""Trains a classifier in scikit-learn, brings its weights in, and prices one answer on three machines."""
import tempfile
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

import ganglion

COST = {"operation": 1e-8, "startup": 1e-6, "bandwidth": 1e8, "latency": 1e-7}
MACHINES = [{"topology": "ring", "pes": 16}, {"topology": "hypercube", "dimension": 4},
            {"topology": "extended-hypercube", "k": 2, "levels": 2}]

pixels, digits = load_digits(return_X_y=True)
pixels = pixels / 16
trained = MLPClassifier([48], solver="lbfgs", random_state=1).fit(pixels[:1200], digits[:1200])
print(f"scikit-learn: accuracy {trained.score(pixels[1200:], digits[1200:]):.3f}")

# A layer has a row for each source, and then one of biases.
layers = [np.vstack(parts) for parts in zip(trained.coefs_, trained.intercepts_)]
experiment = {
    "model": {"kind": "backprop", "init": layers, "activation": "relu", "output": "softmax", "epochs": 0},
    "data": {"train": pixels[:1200], "train_labels": digits[:1200], "test": pixels[1200:], "test_labels": digits[1200:],
             "scale": "none"},
}
with tempfile.TemporaryDirectory() as folder:
    saved = Path(folder, "digits.ckpt")
    print(f"ganglion: accuracy {ganglion.run(experiment, checkpoint=saved).results['accuracy']:.3f}")
    for machine in MACHINES:
        answer = ganglion.apply(saved, pixels[-1:], set={"machine": machine | {"cost": COST}})
        print(f"{machine['topology']}: class {answer.rows[0]['class']:.0f} in "
              f"{answer.traffic['simulated_seconds'] * 1e6:.0f} µs and {answer.traffic['hops']} hops")
