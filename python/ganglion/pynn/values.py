"""Turns PyNN's times, indices and lazy arrays into what an experiment takes."""
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyNN.random import RandomDistribution

Array: TypeAlias = NDArray[Any]
Keys: TypeAlias = dict[str, Any]
"""One table of an experiment."""

STEPS_MAX = 2_000_000_000
NEVER = STEPS_MAX + 1


def in_steps(ms: ArrayLike, dt: float) -> Array:
    """The nearest steps. Halves go up, by the runtime's own rule."""
    steps = np.clip(np.asarray(ms, float) / dt, -NEVER, NEVER)
    return np.floor(steps + 0.5 + np.minimum(1e-6 * steps, 1e-3)).astype(np.int64)


def in_ms(steps: ArrayLike, dt: float) -> Array:
    """Rounded, so that three steps of 0.1 ms are 0.3 ms."""
    return np.round(np.asarray(steps) * dt, 10)


def one_or_all(values: Array) -> float | Array:
    """One number if all are the same, which the runtime stores once."""
    return float(values[0]) if (values == values[0]).all() else values


def picked(units: Array) -> str:
    """Units as an experiment picks them, such as "[0:5, 7:8]"."""
    runs = np.split(units, np.flatnonzero(np.diff(units) != 1) + 1)
    return "[" + ", ".join(f"{run[0]}:{run[-1] + 1}" for run in runs) + "]"


def groups(keys: Array) -> list[Array]:
    """For each distinct key, in rising order, the places that hold it."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []


def at_pairs(matrix: Any, sources: Array, targets: Array) -> Array:
    """Evaluates a lazy matrix only where there are synapses."""
    if matrix.is_homogeneous:
        return np.full(len(sources), matrix.evaluate(simplify=True), float)
    if len(sources) and isinstance(matrix.base_value, (np.ndarray, RandomDistribution)):
        return np.asarray(matrix[sources, targets], float)
    # PyNN's functions of distance take one target at a time.
    values = np.empty(len(sources))
    for rows in groups(targets):
        values[rows] = matrix[sources[rows], int(targets[rows[0]])]
    return values
