#!/usr/bin/python3
"""An echo state net predicts the Mackey-Glass series 10 steps ahead, with a read-out by ridge regression."""
import numpy as np
import scipy.sparse

import ganglion

UNITS, STEPS, AHEAD, WARM_UP, TRAINED = 300, 3000, 10, 100, 2000

series = np.full(STEPS + AHEAD + 17, 1.2)
for t in range(17, len(series) - 1):
    series[t + 1] = 0.9 * series[t] + 0.2 * series[t - 17] / (1 + series[t - 17] ** 10)
series = series[17:] - 1

random = np.random.default_rng(1)
weights = scipy.sparse.random(UNITS, UNITS, 0.05, random_state=random, data_rvs=random.standard_normal)
weights *= 0.95 / np.abs(np.linalg.eigvals(weights.toarray())).max()

experiment = {
    "model": {"kind": "network"},
    "run": {"steps": STEPS},
    "layer": [{"name": "signal", "unit": "input", "series": series},
              {"name": "pool", "unit": "tanh", "size": UNITS, "threshold": {"uniform": [-0.5, 0.5]}}],
    "connect": [{"from": "signal", "to": "pool", "weight": {"uniform": [-1, 1]}},
                {"from": "pool", "to": "pool", "weight": weights}],
}
with ganglion.Simulation(experiment) as sim:
    recording = sim.record("pool")
    sim.run()

# The first sample is from before any step. The one after step s has seen row s.
states = np.column_stack([recording.values[1:], np.ones(STEPS)])
targets = series[AHEAD:]
known = states[WARM_UP:TRAINED]
readout = np.linalg.solve(known.T @ known + 1e-6 * np.eye(UNITS + 1), known.T @ targets[WARM_UP:TRAINED])
for name, guess in ("the reservoir", states @ readout), ("no change", series[:STEPS]):
    error = np.sqrt(np.mean(np.subtract(guess, targets)[TRAINED:] ** 2)) / targets.std()
    print(f"{name}: a normalised error of {error:.3f}")
