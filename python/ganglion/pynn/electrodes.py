"""PyNN's current sources. A current at time t is the one that flows from t to the next step."""
import math
from collections.abc import Iterable
from typing import Any

import neo
import numpy as np
import quantities as pq
from pyNN import errors
from pyNN.parameters import ParameterSpace
from pyNN.standardmodels import StandardCurrentSource, electrodes

from . import simulator
from .cells import unchanged
from .populations import ID, Assembly, Cells, parts_of
from .values import NEVER, Array, in_ms, in_steps

Current = tuple[float | Array, int]
"""In nA, for all cells or for each, and the step up to which it holds."""


class CurrentSource(StandardCurrentSource):
    """Its parameters are attributes, which may be set between runs."""

    _every = NEVER
    """The steps from one change to the next, while it is on."""

    def __init__(self, **parameters: Any) -> None:
        self._values: dict[str, Any] = {}
        self._state = simulator.state
        self._cell_count = 0
        self._recorded: list[tuple[int, float]] | None = None  # Each change, with its step.
        super().__init__(**parameters)
        self.parameter_space.shape = (1,)
        self.set_native_parameters(self.parameter_space)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Python's and NumPy's probes expect this error.
            raise AttributeError(name)
        return super().__getattr__(name)

    def inject_into(self, cells: Cells | Assembly | Iterable[ID]) -> None:
        """Adds its current to that of a population, a view, an assembly or a list of cells."""
        parts = parts_of(cells) if isinstance(cells, (Cells, Assembly)) else [cell.as_view() for cell in cells]
        if not all(part.celltype.injectable for part in parts):
            raise TypeError("a spike source takes no current")
        if any(part.layer not in self._state.layers for part in parts):
            raise errors.ConnectionError("the source and the cells must be made after the same call of setup()")
        for part in parts:
            first, self._cell_count = self._cell_count, self._cell_count + part.size
            self._state.electrodes.connect(self, part.layer, part.units, slice(first, self._cell_count))

    def record(self) -> None:
        """Keeps its current from now on, for `get_data`."""
        self._recorded = self._recorded or []
        self._state.electrodes.touch(self)

    def get_data(self) -> neo.AnalogSignal:
        """The current at each step since `record`, or since the last `reset`."""
        if self._recorded is None:
            raise errors.NothingToWriteError(f"this {type(self).__name__} is not recorded; call record() before run()")
        now, dt = self._state.step, self._state.dt
        self.emit(now)
        steps, currents = zip(*self._recorded)
        return neo.AnalogSignal(np.repeat(currents, np.diff([*steps, now + 1])), units="nA",
                                t_start=in_ms(steps[0], dt) * pq.ms, sampling_period=dt * pq.ms)

    def get_parameters(self) -> dict[str, Any]:
        return {name: np.copy(value) if np.ndim(value) else value for name, value in self._values.items()}

    def get_native_parameters(self) -> ParameterSpace:
        return ParameterSpace(self.get_parameters(), self.get_schema(), (1,))

    def set_native_parameters(self, parameters: ParameterSpace) -> None:
        values = dict(self._values)
        for name, lazy in parameters.items():
            value = np.ravel(lazy.evaluate(simplify=True))[0]
            values[name] = np.array(value.value, float) if hasattr(value, "value") else float(value)
            if np.isnan(values[name]).any() or (name != "stop" and np.isinf(values[name]).any()):
                raise errors.InvalidParameterValueError(f"{type(self).__name__}: {name} must be finite")
        self._prepare(values)
        self._values = values
        self._state.electrodes.touch(self)

    def emit(self, step: int) -> Current:
        current, until = self._current(step)
        if self._recorded is not None:
            while self._recorded and self._recorded[-1][0] >= step:  # They were worked out ahead, but never flowed.
                self._recorded.pop()
            self._recorded.append((step, current[0] if isinstance(current, np.ndarray) else current))
        return current, until

    def changes(self, first: int, last: int) -> int:
        """About how often it changes between two steps."""
        return max(0, min(last, self._stop) - max(first, self._start)) // self._every

    def rewind(self) -> None:
        if self._recorded:
            self._recorded.clear()

    def _prepare(self, values: dict[str, Any]) -> None:
        """Checks new values, and works out what the steps need."""
        self._start, self._stop = in_steps([values["start"], values["stop"]], self._state.dt).tolist()

    def _current(self, step: int) -> Current:
        if step < self._start:
            return 0.0, self._start
        if step >= self._stop:
            return 0.0, NEVER
        current, until = self._while_on(step)
        return current, min(until, self._stop)

    def _while_on(self, step: int) -> Current:
        raise NotImplementedError


class DCSource(CurrentSource, electrodes.DCSource):
    __doc__ = electrodes.DCSource.__doc__
    translations = unchanged(*electrodes.DCSource.default_parameters)

    def _while_on(self, step: int) -> Current:
        return self._values["amplitude"], NEVER


class ACSource(CurrentSource, electrodes.ACSource):
    __doc__ = electrodes.ACSource.__doc__
    translations = unchanged(*electrodes.ACSource.default_parameters)
    _every = 1

    def _while_on(self, step: int) -> Current:
        values = self._values
        turns = values["frequency"] * (step - self._start) * self._state.dt / 1000 + values["phase"] / 360
        return values["offset"] + values["amplitude"] * math.sin(math.tau * turns), step + 1


class StepCurrentSource(CurrentSource, electrodes.StepCurrentSource):
    __doc__ = electrodes.StepCurrentSource.__doc__
    translations = unchanged(*electrodes.StepCurrentSource.default_parameters)

    def changes(self, first: int, last: int) -> int:
        return int(self._steps.searchsorted(last) - self._steps.searchsorted(first))

    def _prepare(self, values: dict[str, Any]) -> None:
        if (values["times"] < 0).any() or (np.diff(values["times"]) <= 0).any():
            raise errors.InvalidParameterValueError("StepCurrentSource: times must rise, from 0 ms on")
        self._steps = in_steps(values["times"], self._state.dt)
        # They may be set one after the other, so only a run needs them to agree.
        if len(values["times"]) == len(values["amplitudes"]):
            is_last_of_step = np.diff(self._steps, append=NEVER + 1) > 0
            self._steps = self._steps[is_last_of_step]
            values.update(times=in_ms(self._steps, self._state.dt), amplitudes=values["amplitudes"][is_last_of_step])

    def _current(self, step: int) -> Current:
        amplitudes = self._values["amplitudes"]
        if len(amplitudes) != len(self._steps):
            raise errors.InvalidDimensionsError(f"StepCurrentSource has {len(self._steps)} times, "
                                                f"but {len(amplitudes)} amplitudes")
        passed = int(self._steps.searchsorted(step, "right"))
        until = int(self._steps[passed]) if passed < len(amplitudes) else NEVER
        return amplitudes[passed - 1] if passed else 0.0, until


class NoisyCurrentSource(CurrentSource, electrodes.NoisyCurrentSource):
    """Gaussian noise of `mean` and `stdev` in nA, from `start` to `stop`, drawn anew every `dt` ms.

    Each cell gets noise of its own, and `record` keeps that of the first. By default `dt` is the whole
    number of steps that is nearest to 0.1 ms.
    """

    translations = unchanged(*electrodes.NoisyCurrentSource.default_parameters)

    def __init__(self, **parameters: Any) -> None:
        step = simulator.state.dt
        super().__init__(**{"dt": step * max(1, round(self.default_parameters["dt"] / step))} | parameters)
        self._random = np.random.default_rng(self._state.random.integers(2 ** 62))
        self._noise = np.empty(0)
        self._drawn_until = 0

    def rewind(self) -> None:
        super().rewind()
        self._drawn_until = 0

    def _prepare(self, values: dict[str, Any]) -> None:
        every = int(in_steps(values["dt"], self._state.dt))
        if every < 1 or not math.isclose(every * self._state.dt, values["dt"]):
            raise errors.InvalidParameterValueError(f"NoisyCurrentSource: dt must be a multiple of the time step, "
                                                    f"{self._state.dt} ms, but is {values['dt']}")
        if values["stdev"] < 0:
            raise errors.InvalidParameterValueError("NoisyCurrentSource: stdev must be 0 or more")
        super()._prepare(values)
        self._every = every

    def _while_on(self, step: int) -> Current:
        # A draw lasts for its whole interval, so that it does not matter where a run ends.
        until = step + self._every - (step - self._start) % self._every
        if until != self._drawn_until:
            self._noise, self._drawn_until = np.empty(0), until
        if missing := max(self._cell_count, 1) - len(self._noise):
            self._noise = np.append(self._noise, self._random.standard_normal(missing))
        return self._values["mean"] + self._values["stdev"] * self._noise, until
