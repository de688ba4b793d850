"""Lists the synapses of a connector that has no pattern."""
import copy
import functools
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from pyNN import connectors, errors
from pyNN.random import NativeRNG, NumpyRNG

from ..errors import Note
from .patterns import is_unseeded
from .values import Array, at_pairs


@dataclass
class Synapses:
    """Their cells are numbered within the two sides of the projection."""

    sources: Array
    targets: Array
    values: dict[str, Array]
    """Of each parameter, by its name in PyNN."""


class Collector:
    """Takes what one of PyNN's connectors hands over, a target at a time."""

    def __init__(self, names: list[str]) -> None:
        self._sources = [np.empty(0, np.int32)]
        self._targets = [np.empty(0, np.int32)]
        self._values: dict[str, list[Array]] = {name: [np.empty(0)] for name in names}

    def add(self, sources: Array, target: int, values: dict[str, Any]) -> None:
        self._sources.append(np.asarray(sources, np.int32))
        self._targets.append(np.full(len(sources), target, np.int32))
        for name, parts in self._values.items():
            parts.append(np.full(len(sources), values[name], float))

    def joined(self) -> Synapses:
        return Synapses(np.concatenate(self._sources), np.concatenate(self._targets),
                        {name: np.concatenate(parts) for name, parts in self._values.items()})


def list_synapses(connector: Any, projection: Any, random: np.random.Generator) -> Synapses:
    connector = copy.copy(connector)
    if hasattr(connector, "rng"):
        if is_unseeded(connector.rng):
            connector.rng = NumpyRNG(int(random.integers(2 ** 32)))
        elif isinstance(connector.rng, NativeRNG):
            connector.rng = NumpyRNG(connector.rng.seed)
    if lister := LISTERS.get(type(connector)):
        sources, targets, given = lister(connector, projection)
        lazy = connector._parameters_from_synapse_type(projection)
        values = {name: at_pairs(matrix, sources, targets) for name, matrix in lazy.items() if name not in given}
        if connector.callback:
            connector.callback(1.0)
        return Synapses(sources, targets, values | given)
    if isinstance(connector, connectors.FixedNumberConnector):
        connector._rng_uniform_int_exclude = functools.partial(_draw_others, connector.rng)
    projection.collector = Collector(projection.synapse_type.get_parameter_names())
    connector.connect(projection)
    synapses: Synapses = projection.collector.joined()
    del projection.collector
    if not getattr(connector, "allow_self_connections", True):
        if _is_self(projection, synapses.sources, synapses.targets).any():
            warnings.warn(f"{projection.label}: PyNN's {type(connector).__name__} has joined cells to themselves. "
                          "It heeds allow_self_connections only if both sides are the same", Note, stacklevel=3)
    return synapses


Listed = tuple[Array, Array, dict[str, Array]]
"""Sources, targets, and the parameters that the connector itself gives."""


def _from_list(connector: Any, projection: Any) -> Listed:
    """PyNN's own way drops rows with a wrong target, and gives each target the same random weights."""
    known = projection.synapse_type.get_parameter_names()
    for name in connector.column_names:
        if name not in known:
            raise errors.InvalidParameterValueError(f"{name} is not a parameter of "
                                                    f"{type(projection.synapse_type).__name__}; choose from {known}")
    rows = np.array(connector.conn_list, float).reshape(-1, 2 + len(connector.column_names))
    for indices, side, size in zip(rows.T, ("source", "target"), projection.shape):
        if (is_wrong := ~((indices >= 0) & (indices < size) & (indices % 1 == 0))).any():
            raise errors.ConnectionError(f"{side} index {indices[is_wrong][0]:g} is out of range for {size} cells")
    sources, targets, *columns = rows[np.argsort(rows[:, 1], kind="stable")].T
    return sources.astype(int), targets.astype(int), dict(zip(connector.column_names, columns))


def _from_file(connector: Any, projection: Any) -> Listed:
    if connector.distributed:
        connector.file.rename(f"{connector.file.name}.0")
    names = connector.file.get_metadata().get("columns", ("weight", "delay"))
    rows = np.atleast_2d(connector.file.read())
    listed = connectors.FromListConnector(rows if rows.size else [], [name for name in names if name not in ("i", "j")])
    return _from_list(listed, projection)


def _fixed_total(connector: Any, projection: Any) -> Listed:
    """PyNN's own way draws one synapse at a time, and passes over both of the connector's options."""
    if connector.allow_self_connections == "NoMutual":
        raise NotImplementedError("FixedTotalNumberConnector does not take allow_self_connections='NoMutual'")
    random = _generator(connector)
    total = connector.n if isinstance(connector.n, int) else int(connector.n.next())
    height, width = projection.shape
    # Pairs are numbered target by target. A draw counts only the allowed ones, and is then moved past the others.
    barred = np.empty(0, int)
    if not connector.allow_self_connections:
        _, sources, targets = np.intersect1d(_ids(projection.pre), _ids(projection.post), return_indices=True)
        barred = np.sort(targets * height + sources)
    allowed = height * width - len(barred)
    if total > allowed and not (connector.with_replacement and allowed):
        raise errors.ConnectionError(f"FixedTotalNumberConnector wants {total} pairs, but there are only {allowed}")
    pairs = np.sort(random.choice(allowed, total, replace=connector.with_replacement))
    pairs += np.searchsorted(barred - np.arange(len(barred)), pairs, "right")
    return pairs % height, pairs // height, {}


def _small_world(connector: Any, projection: Any) -> Listed:
    """Joins the cells that are nearer than `degree`, and then moves each synapse to any target by chance."""
    if connector.n_connections is not None or connector.allow_self_connections == "NoMutual":
        raise NotImplementedError("SmallWorldConnector takes neither n_connections nor 'NoMutual'")
    distances = connector._generate_distance_map(projection)
    degree = float(connector.d_expression.removeprefix("d < "))
    near = [np.flatnonzero(column < degree) for column in distances.by_column()]
    sources, targets = np.concatenate(near), np.repeat(np.arange(len(near)), [*map(len, near)])
    if not connector.allow_self_connections:
        sources, targets = (each[~_is_self(projection, sources, targets)] for each in (sources, targets))
    random = _generator(connector)
    moving = np.flatnonzero(random.random(len(sources)) < connector.rewiring)
    while len(moving):
        targets[moving] = random.integers(len(near), size=len(moving))
        moving = moving[_is_self(projection, sources[moving], targets[moving]) & (not connector.allow_self_connections)]
    return sources, targets, {}


LISTERS = {connectors.FromListConnector: _from_list, connectors.FromFileConnector: _from_file,
           connectors.FixedTotalNumberConnector: _fixed_total, connectors.SmallWorldConnector: _small_world}


def _draw_others(rng: Any, count: int, size: int, own: int) -> Array:
    """Cells other than `own`. PyNN's own way draws the same, but fails if it has to draw one for a third time."""
    if size == 1 and count:
        raise errors.ConnectionError("a population of one cell has no other cell to connect to")
    cells = np.full(count, own)
    while (is_own := cells == own).any():
        cells[is_own] = rng.next(int(is_own.sum()), "uniform_int", {"low": 0, "high": size})
    return cells


def _generator(connector: Any) -> np.random.Generator:
    return np.random.default_rng(connector.rng.next(4, "uniform_int", {"low": 0, "high": 2 ** 31}))


def _ids(cells: Any) -> Array:
    return np.asarray(cells.all_cells, np.int64)


def _is_self(projection: Any, sources: Array, targets: Array) -> Array:
    return np.equal(_ids(projection.pre)[sources], _ids(projection.post)[targets])
