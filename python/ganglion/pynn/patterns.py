"""Finds the runtime's pattern for a connector, so that its synapses never pass through Python."""
import itertools
from typing import Any

import numpy as np
from pyNN import connectors
from pyNN.random import NumpyRNG, RandomDistribution

from .populations import Cells, parts_of
from .values import Keys, picked

DEFAULT_SEED = connectors.FixedProbabilityConnector(0).rng.seed
"""That of the generator which PyNN gives to a connector that has none."""

REACH = 9
"""In standard deviations. Fewer than one normal draw in 10^18 lies further out."""


class NativeRNG(NumpyRNG):
    """With a seed it is a `NumpyRNG`. Without one, it leaves to the runtime whatever that can draw."""


def is_unseeded(rng: Any) -> bool:
    """Whether the script has left it to the back end which numbers are drawn."""
    return rng.seed in (None, DEFAULT_SEED)


def as_key(lazy: Any) -> tuple[float | Keys, float, float] | None:
    """A weight or a delay as an experiment gives it, with its least and greatest values, if it has such a form."""
    if lazy.is_homogeneous:
        value = float(lazy.evaluate(simplify=True))
        return value, value, value
    law = lazy.base_value
    if not isinstance(law, RandomDistribution) or lazy.operations or not is_unseeded(law.rng):
        return None
    given = law.parameters
    if law.name not in ("uniform", "normal", "normal_clipped") or any(map(np.ndim, given.values())):
        return None
    low, high = given.get("low", -np.inf), given.get("high", np.inf)
    if law.name == "uniform":
        return {"uniform": [low, high]}, low, high
    limits = {key: limit for key, limit in (("min", low), ("max", high)) if np.isfinite(limit)}
    least, most = np.clip(given["mu"], low, high) + np.array([-REACH, REACH]) * given["sigma"]
    return {"normal": [given["mu"], given["sigma"]], **limits}, max(low, least), min(high, most)


def blocks_of(connector: Any, pre: Any, post: Any) -> list[tuple[Cells, Cells, Keys]] | None:
    """A pattern for each pair of parts, if together they mean just what the connector does."""
    if hasattr(connector, "rng") and not is_unseeded(connector.rng):
        return None
    blocks = []
    for sources, targets in itertools.product(parts_of(pre), parts_of(post)):
        keys = _pattern(connector, sources, targets, sources.size == pre.size, targets.size == post.size)
        if keys is None:
            return None
        blocks.append((sources, targets, keys | {"from": _name(sources), "to": _name(targets)}))
    return blocks


def expected_size(keys: Keys, sources: int, targets: int) -> float:
    """How many synapses a pattern makes. It is exact, except with a probability."""
    if keys["pattern"] != "random":
        return {"complete": sources, "others": sources - 1, "one-to-one": 1}[keys["pattern"]] * targets
    return float(keys.get("total", keys.get("fan_in", keys.get("probability", 0) * sources) * targets))


def _pattern(connector: Any, sources: Cells, targets: Cells, is_all_pre: bool, is_all_post: bool) -> Keys | None:
    kind = type(connector)  # A subclass may connect in its own way.
    allowed = getattr(connector, "allow_self_connections", True)
    if allowed is not True and sources.layer is targets.layer and np.isin(sources.units, targets.units).any():
        is_square = kind is connectors.AllToAllConnector and np.array_equal(sources.units, targets.units)
        return {"pattern": "others"} if is_square else None
    if kind is connectors.AllToAllConnector:
        return {"pattern": "complete"}
    if kind is connectors.FixedProbabilityConnector and allowed != "NoMutual":
        return {"pattern": "random", "probability": min(connector.p_connect, 1)}
    if kind is connectors.OneToOneConnector and is_all_pre and is_all_post and sources.size == targets.size:
        return {"pattern": "one-to-one"}
    if not is_all_pre or not isinstance(getattr(connector, "n", None), int):
        return None
    if kind is connectors.FixedNumberPreConnector and not connector.with_replacement and connector.n <= sources.size:
        return {"pattern": "random", "fan_in": connector.n}
    if kind is connectors.FixedTotalNumberConnector and connector.with_replacement and is_all_post:
        return {"pattern": "random", "total": connector.n}
    return None


def _name(cells: Cells) -> str:
    is_whole = np.array_equal(cells.units, np.arange(cells.layer.size))
    return cells.layer.name + ("" if is_whole else picked(cells.units))
