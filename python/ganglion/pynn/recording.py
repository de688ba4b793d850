"""Collects a population's spikes and samples, from which PyNN makes Neo's objects."""
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

import numpy as np
from pyNN import errors, recording

from ..simulation import Recording, Simulation
from . import simulator
from .layers import Layer
from .values import NEVER, Array, groups, in_ms, in_steps, picked


class Recorder(recording.Recorder):
    """A signal has a sample at its first step and then at each interval. Cells that join later have NaN until then."""

    layer: Layer

    def __init__(self, population: Any, file: Any = None) -> None:
        self._state = simulator.state
        # Its own state, so that its data can be read after the next `setup`.
        self._simulator = SimpleNamespace(name=simulator.name, state=self._state)
        super().__init__(population, file)
        self._state.recorders.discard(self)
        self._every = 1
        self._first_step = self._state.step
        self._is_spiking = np.zeros(population.size, bool)
        self._spikes: list[Array] = []
        self._samples: list[tuple[str, Array, Recording]] = []
        self._is_sampling = False

    def join(self, layer: Layer) -> None:
        """Enters the net, with its population's layer."""
        self.layer = layer
        self._state.recorders.add(self)
        self._state.add_layer(layer)

    def record(self, variables: Any, ids: Iterable[int], sampling_interval: float | None = None) -> None:
        if variables == "all":
            variables = self.population.celltype.recordable
        if sampling_interval is not None:
            steps = in_steps(sampling_interval, self._state.dt)
            if steps < 1 or not np.isclose(steps * self._state.dt, sampling_interval, 1e-9, 0):
                raise ValueError(f"sampling_interval must be a multiple of the time step, {self._state.dt} ms, "
                                 f"but is {sampling_interval}")
        super().record(variables, ids, sampling_interval)

    def get(self, *arguments: Any, **options: Any) -> Any:
        if not self._state.running and not [*self.cache]:
            raise errors.NothingToWriteError(f"{self.population.label} has no data, since nothing has run")
        return super().get(*arguments, **options)

    def store_to_cache(self, annotations: Any = None) -> None:
        # After one `clear`, PyNN would drop whatever was recorded from there to the reset.
        self.clear_flag = self._first_step == self._state.step
        super().store_to_cache(annotations)

    def start_sampling(self, simulation: Simulation) -> int:
        """Starts the runtime's recordings if they are due. Returns the step at which to ask again."""
        step = self._state.step
        if step == 0:  # The script may have set other first values since the last sample.
            self._drop_samples()
        if self._is_sampling:
            return NEVER
        if wait := (self._first_step - step) % self._every:
            return step + wait
        for _, _, samples in self._samples:
            samples.stop()
        for variable, ids in self.recorded.items():
            if variable != "spikes" and ids:
                units = self._units(sorted(ids))
                samples = simulation.record(f"{self.layer.name}.{variable}{picked(units)}", self._every)
                self._samples.append((variable, units, samples))
        self._is_sampling = True
        return NEVER

    def interrupt(self) -> None:
        """The simulation has been replaced, which ended its recordings."""
        self._is_sampling = False

    def take_spikes(self, simulation: Simulation) -> None:
        if self.layer.is_recorded:
            rows = simulation.spikes(self.layer.name)
            if len(rows):
                self._spikes.append(rows[self._is_spiking[rows[:, 1]]])

    def rewind(self) -> None:
        self._first_step = self._state.step
        self._spikes.clear()
        self._drop_samples()

    def _record(self, variable: str, new_ids: set[int], sampling_interval: float | None = None) -> None:
        if variable == "spikes":
            self._is_spiking[self._units(new_ids)] = self.layer.is_recorded = True
            return
        self._is_sampling = False
        if sampling_interval is not None:
            self.sampling_interval = sampling_interval
            self._every = int(in_steps(sampling_interval, self._state.dt))

    def _reset(self) -> None:
        self._is_spiking[:] = self.layer.is_recorded = False
        self._spikes.clear()
        self._drop_samples()

    def _clear_simulator(self) -> None:
        self.rewind()
        if simulation := self._state.running_with(self.layer):
            self.start_sampling(simulation)

    def _get_spiketimes(self, ids: list[int], clear: bool = False) -> dict[int, Array]:
        steps, units = self._all_spikes().T
        first = int(self.population.first_id)
        return {first + int(units[rows[0]]): in_ms(steps[rows], self._state.dt) for rows in groups(units)}

    def _local_count(self, variable: str, filter_ids: Iterable[int] | None = None) -> dict[int, int]:
        counts = np.bincount(self._all_spikes()[:, 1], minlength=self.layer.size)
        ids = sorted(self.filter_recorded(variable, filter_ids))
        return dict(zip(map(int, ids), counts[self._units(ids)].tolist()))

    def _get_all_signals(self, variable: str, ids: list[int], clear: bool = False) -> tuple[Array, None]:
        wanted = self._units(ids)
        signals = np.full(((self._state.step - self._first_step) // self._every + 1, len(ids)), np.nan)
        # Backwards, so that where two recordings meet, the value that the step left is the one that stays.
        for name, units, samples in reversed(self._samples):
            if name == variable:
                _, columns, own = np.intersect1d(wanted, units, assume_unique=True, return_indices=True)
                first = (int(samples.steps[0]) - self._first_step) // self._every
                signals[first:first + len(samples.steps), columns] = samples.values[:, own]
        return signals, None

    def _all_spikes(self) -> Array:
        return np.concatenate([np.empty((0, 2), np.int64), *self._spikes])

    def _drop_samples(self) -> None:
        self._samples.clear()  # A recording that nobody holds stops.
        self._is_sampling = False

    def _units(self, ids: Iterable[int]) -> Array:
        return np.fromiter(ids, np.int64) - int(self.population.first_id)
