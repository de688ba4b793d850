"""Sums the current sources of each layer.

A sum that seldom changes is written into the layer's `i_offset` between steps. One that changes often is worked out
ahead, as a series that the runtime follows by itself, though that takes a build.
"""
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from .layers import Layer
from .values import NEVER, Array

if TYPE_CHECKING:
    from .electrodes import CurrentSource

SERIES_VALUES_MAX = 2 ** 24
"""A longer run is cut into several series, which bounds the memory."""

# Rough costs, in units of the time that it takes to write one cell's field.
WRITE_COST = 400
BUILD_COST = 20_000
SYNAPSE_COST = 2


class Electrodes:
    """All the current sources of a net."""

    def __init__(self) -> None:
        self._due: dict["CurrentSource", int] = {}
        self._currents: dict["CurrentSource", float | Array] = {}
        # A source's cells are numbered in the order of its injections, and the slice gives those of one.
        self._inputs: dict[Layer, list[tuple["CurrentSource", Array, slice]]] = {}

    def connect(self, source: "CurrentSource", layer: Layer, units: Array, cells: slice) -> None:
        self._inputs.setdefault(layer, []).append((source, units, cells))
        self.touch(source)

    def touch(self, source: "CurrentSource") -> None:
        """Has it asked again before the next step."""
        self._due[source] = 0

    def rewind(self) -> None:
        for source in self._due:
            source.rewind()
            self.touch(source)

    def is_worth_series(self, step: int, last: int, synapses: float) -> bool:
        """Whether writing each change up to `last` would take longer than a build."""
        cells = sum(layer.size for layer in self._inputs)
        if not cells:
            return False
        changes = min(sum(source.changes(step, last) for source in self._due), SERIES_VALUES_MAX // cells)
        return changes * (WRITE_COST + cells) > BUILD_COST + SYNAPSE_COST * synapses

    def write(self, step: int) -> int:
        """Gives the layers the currents that follow a step. Returns the step up to which they hold."""
        for layer, total in self._changes(step):
            layer.inject(total)
        return min(self._due.values(), default=NEVER)

    def write_series(self, step: int, last: int, dt: float) -> int:
        """Gives the layers their currents from a step on. Returns the step at which they end, which is up to `last`."""
        series: dict[Layer, dict[int, Array]] = {layer: {} for layer in self._inputs}
        end = min(last, step + SERIES_VALUES_MAX // sum(layer.size for layer in series))
        self._due = dict.fromkeys(self._due, 0)
        try:
            while step < end:
                for layer, total in self._changes(step):
                    series[layer][step] = layer.with_offset(total)
                step = min(self._due.values())
        finally:
            self._due = dict.fromkeys(self._due, 0)
        for layer, rows in series.items():
            layer.follow(rows, end, dt)
        return end

    def _changes(self, step: int) -> Iterator[tuple[Layer, Array]]:
        changed = {source for source, due in self._due.items() if due <= step}
        for source in changed:
            self._currents[source], self._due[source] = source.emit(step)
        for layer, inputs in self._inputs.items():
            if any(source in changed for source, _, _ in inputs):
                total = np.zeros(layer.size)
                for source, units, cells in inputs:
                    current = self._currents[source]
                    total[units] += current[cells] if isinstance(current, np.ndarray) else current
                yield layer, total
