"""A population, as the [[layer]] table that runs it."""
import numpy as np
from pyNN import errors
from pyNN.parameters import Sequence

from ..simulation import Simulation
from .values import Array, Keys, in_ms, in_steps, one_or_all

HUGE = 1e30
"""Stands for infinity, as in a threshold that is never reached, since the runtime takes finite numbers only."""


class Layer:
    """Holds what the script has set, and hands the changes to the simulation before its next step."""

    def __init__(self, number: int, unit: str, size: int, label: str) -> None:
        self.name = f"population{number}"
        self.unit = unit
        self.size = size
        self.label = label
        self.parameters: dict[str, Array] = {}
        """By their names in PyNN, with a value for each cell."""
        self.initial: dict[str, Array] = {}
        self.is_recorded = False
        self._injected: float | Array = 0.0
        self._series: Keys = {}
        self._unsent: set[str] = set()
        self._unsent_state: dict[str, Array] = {}  # NaN where a cell keeps its value.

    def set(self, name: str, units: Array, values: Array) -> None:
        if name == "spike_times":
            values = np.array([_train(each, self.label) for each in values], object)
        else:
            values = self._numbers(name, values)
        self.parameters.setdefault(name, np.empty(self.size, values.dtype))[units] = values
        self._unsent.add(name)

    def initialize(self, name: str, units: Array, values: Array) -> None:
        values = self._numbers(name, values)
        self.initial.setdefault(name, np.empty(self.size))[units] = values
        self._unsent_state.setdefault(name, np.full(self.size, np.nan))[units] = values

    def inject(self, current: Array) -> None:
        """Sets the sum of the current sources, which adds to `i_offset`."""
        self._injected, self._series = current, {}
        self._unsent.add("i_offset")

    def with_offset(self, current: float | Array) -> Array:
        """The whole current, as the runtime holds it: one value for all cells, or one for each."""
        return np.array(one_or_all((self.parameters["i_offset"] + current).clip(-HUGE, HUGE)), np.float32, ndmin=1)

    def follow(self, rows: dict[int, Array], end: int, dt: float) -> None:
        """From the next build to the step `end`, these take the place of `i_offset`, each after its step."""
        currents = np.stack(np.broadcast_arrays(*rows.values(), np.zeros(1, np.float32)))
        self._series = {"current": currents, "times": in_ms([*rows, end], dt)}
        self._unsent.add("i_offset")

    def rewind(self) -> None:
        """Prepares for a simulation that is built from `describe` at time 0."""
        self._unsent.clear()
        self._unsent_state = {name: values.copy() for name, values in self.initial.items()}

    def outline(self) -> Keys:
        """Enough to wire it."""
        keys: Keys = {"name": self.name, "unit": self.unit, "size": self.size}
        return keys | {"spikes": []} if self.unit == "spike_times" else keys

    def describe(self, step: int, dt: float) -> Keys:
        if self.unit != "spike_times":
            return self.outline() | {name.lower(): self._field(name) for name in self.parameters} | self._series
        trains = [train.value for train in self.parameters["spike_times"]]
        rows = np.column_stack([np.concatenate(trains), np.repeat(np.arange(self.size), [*map(len, trains)])])
        return self.outline() | {"spikes": rows[in_steps(rows[:, 0], dt) > step] if step else rows}

    def changed(self) -> frozenset[str]:
        """The parameters that `send` would write."""
        return frozenset(self._unsent)

    def send(self, simulation: Simulation) -> None:
        for name in self._unsent - {"spike_times"}:
            simulation[f"{self.name}.{name.lower()}"] = self._field(name)
        for name, values in self._unsent_state.items():
            field = f"{self.name}.{name}"
            kept = np.isnan(values)
            simulation[field] = np.where(kept, simulation[field], values) if kept.any() else values
        self._unsent.clear()
        self._unsent_state.clear()

    def _field(self, name: str) -> float | Array:
        if name == "i_offset":
            return 0.0 if self._series else one_or_all(self.with_offset(self._injected))
        return one_or_all(self.parameters[name].clip(-HUGE, HUGE))

    def _numbers(self, name: str, values: Array) -> Array:
        if values.dtype.kind not in "biuf" or np.isnan(values).any():
            raise errors.InvalidParameterValueError(f"{self.label}: {name} must be a number for each cell")
        return values.astype(float)


def _train(given: Sequence, label: str) -> Sequence:
    times = np.array(getattr(given, "value", given), float, ndmin=1)
    if times.ndim > 1 or not (np.isfinite(times).all() and (np.diff(times, prepend=0) >= 0).all()):
        raise errors.InvalidParameterValueError(f"{label}: spike_times must be in order, from 0 ms on, but are {times}")
    return Sequence(times)
