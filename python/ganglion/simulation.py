"""A run that Python steers."""
import contextlib
import copy
import json
import weakref
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._fields import Array, changed, fitted, shaped
from ._settings import Experiment, Path, Request, count, optional_path, path
from .errors import InputError, RunError, warn_of
from .observers import Watcher
from .results import Result


@dataclass(frozen=True)
class Layer:
    """One layer of a simulation, as it is now."""

    name: str
    unit: str
    size: int
    """It counts removed units too, whose numbers are never used again."""
    shape: tuple[int, ...]
    names: list[str]
    """Of its first units, if a file has named them."""


@dataclass(frozen=True)
class Connections:
    """Those of one [[connect]] table, target by target. Units are numbered within their layers."""

    sources: Array
    targets: Array
    weights: Array
    delays: Array | None
    """In ms, in a spiking net."""


class Recording:
    """Samples of one field, which `Simulation.record` takes as the net runs. They outlast the simulation."""

    def __init__(self, simulation: "Simulation", number: int) -> None:
        self._core: "_core.LiveRun | None" = simulation._core
        self._number = number
        self._parts: list[tuple[Array, Array]] = []
        self._fetch()

    def __del__(self) -> None:
        # Nobody could read its samples. A simulation that is running or closed refuses, and needs no telling.
        with contextlib.suppress(InputError, RunError):
            self.stop()

    @property
    def steps(self) -> Array:
        """The step after which each sample was taken."""
        return self._joined()[0]

    @property
    def values(self) -> Array:
        """A flat row for each sample."""
        return self._joined()[1]

    def clear(self) -> None:
        """Forgets the samples so far."""
        steps, values = self._joined()
        self._parts = [(steps[:0].copy(), values[:0].copy())]

    def stop(self) -> None:
        """Takes no more."""
        self._fetch()
        if self._core:
            self._core.stop_recording(self._number)
            self._core = None

    def _fetch(self) -> None:
        if self._core:
            steps, values = self._core.take_samples(self._number)
            if len(steps):
                self._parts.append((steps, values.reshape(len(steps), values.size // len(steps))))

    def _joined(self) -> tuple[Array, Array]:
        self._fetch()
        if len(self._parts) > 1:
            self._parts = [(np.concatenate([steps for steps, _ in self._parts]),
                            np.concatenate([values for _, values in self._parts]))]
        return self._parts[0]


class Simulation:
    """An experiment's net, built and ready for its first step. Between steps it can be read, changed and saved.

    The arguments are those of `run`. With `resume`, it stands where that checkpoint left it. Close it, or use it in a
    `with` statement, to end its threads and its observers' files. One thread at a time may use it, and others may run
    simulations of their own meanwhile.

    >>> net = {"model": {"kind": "network"}, "layer": [{"name": "a", "unit": "linear", "size": 2, "initial": 1}],
    ...        "connect": [{"from": "a", "to": "a"}]}
    >>> with Simulation(net) as sim:
    ...     sim["a.y[1]"] = 2
    ...     sim.run(2), sim["a"].tolist()
    (2, [6.0, 6.0])
    """

    def __init__(self, experiment: Experiment, *, set: Mapping[str, Any] | None = None, threads: int | None = None,
                 plugins: "Path | Iterable[Path]" = (), observers: Watcher | Iterable[Watcher] = (),
                 resume: "Path | None" = None, keep_spikes: bool = True, progress: bool | None = None) -> None:
        self._keeps_spikes = bool(keep_spikes)
        self._recordings: "weakref.WeakSet[Recording]" = weakref.WeakSet()
        self._request = Request(experiment, set, threads, plugins, observers, progress)
        self._core = _core.LiveRun(self._request, optional_path(resume), self._keeps_spikes, None, {})
        self._notes = self._core.notes()
        warn_of(self._notes)

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Closing it again does nothing. Any other use then raises `InputError`."""
        self._stop_recordings()
        self._core.close()

    def run(self, steps: int | None = None) -> int:
        """Takes so many steps, or goes to the end of the experiment. Returns how many it took.

        A net that needs no rows from its model, such as a `network` or a spiking net, goes on past that end.
        Ctrl-C stops it between two steps, and it can go on from there.
        """
        wanted = None if steps is None else count(steps, "steps")
        with self._request.progress:
            return self._core.advance(wanted)

    @property
    def steps(self) -> int:
        """How many steps have been taken."""
        return self._core.steps()

    @property
    def has_ended(self) -> bool:
        """Whether the experiment has come to its end."""
        return self._core.has_ended()

    @property
    def digest(self) -> str:
        """A hash of the net's present state."""
        return f"{self._core.digest():016x}"

    @property
    def traffic(self) -> dict[str, Any]:
        """The packets so far, with their costs if the machine has any."""
        return dict(json.loads(self._core.traffic()))

    def result(self) -> Result:
        """Scores the net as it is now. The run can go on afterwards as if nothing had happened."""
        return Result(self._core.result(), self._notes)

    @property
    def layers(self) -> dict[str, Layer]:
        """By name, in the order of their units' ids."""
        return {name: Layer(name, unit, size, (size // cols, cols) if cols else (size,), names)
                for name, unit, size, cols, names in self._core.layers()}

    def fields(self, layer: str) -> list[str]:
        """The names that may follow the layer's in `sim["layer.field"]`."""
        return self._core.fields(layer)

    def __getitem__(self, field: str) -> Array:
        """A copy of "cells.v", of some units as in "worm.y[AVAL, 7]", or of a layer's output as in "cells".

        It has the layer's shape. A field with several values for each unit, such as "cells.in.weights" or any in a
        batch, has a row for each unit. NaN fills up shorter rows, and stands for removed units.
        """
        return shaped(self._core.read(field))

    def __setitem__(self, field: str, values: ArrayLike) -> None:
        """Takes one number for all, or an array of the shape that reading gives."""
        if form := self._core.flat_form(field):
            self._core.write(field, fitted(values, form[0], tuple(form[1]), field))
        else:
            self._core.write(field, changed(self._core.read(field), values, field))

    def record(self, field: str, every: int = 1) -> Recording:
        """Samples a field now, and after every so many steps. That calls no Python, so it is faster than an observer.

        It ends if an edit or a batch changes the number of values.
        """
        recording = Recording(self, self._core.record(field, count(every, "every", 1)))
        self._recordings.add(recording)
        return recording

    def spikes(self, layer: str | None = None, after: int | None = None, clear: bool = False) -> Array:
        """The spikes so far, or those after a step, as sorted rows of step and unit id.

        With `layer`, only its spikes, with the units' numbers within it. `clear` then forgets those of all layers.
        """
        rows = self._core.spikes(layer, 0 if after is None else count(after, "after") + 1)
        if clear:
            self._core.clear_spikes()
        return rows

    def connections(self, table: int) -> Connections:
        """Those of the [[connect]] table with this number, from 1, with their present weights."""
        parts = self._core.connections(count(table, "table"))
        sources, targets, weights, delays = (np.concatenate([part[index] for part in parts]) for index in range(4))
        dt = parts[0][4]
        return Connections(sources, targets, weights, None if dt is None else delays * dt)

    def set_weights(self, table: int, weights: ArrayLike) -> None:
        """Takes one number for all, or one for each of `connections(table)`."""
        sizes = [len(part[0]) for part in self._core.connections(count(table, "table"))]
        values = fitted(weights, np.float32, (sum(sizes),), f"[[connect]] table {table}")
        if not np.isfinite(values).all():
            raise InputError("every weight must be a finite 32-bit float")
        for index, part in enumerate(np.split(values, np.cumsum(sizes)[:-1])):
            self._core.write_weights(table, index, part)

    def connect(self, sources: str, targets: str, weight: float = 1, site: str = "") -> None:
        """Joins each pair of units, such as "a[0:2]" and "b[3]", in place of any connection that it has."""
        self._core.rewire(sources, targets, site, _finite(weight, "weight"))

    def disconnect(self, sources: str, targets: str, site: str = "") -> None:
        """Parts each pair."""
        self._core.rewire(sources, targets, site, None)

    def add(self, layer: str, units: int = 1, **initial: float) -> range:
        """Adds units that have no connections yet, with these values in their fields. Returns their numbers."""
        self._core.add(layer, count(units, "units", 1, 10 ** 6),
                       {field: _finite(value, field) for field, value in initial.items()})
        size = self.layers[layer].size
        return range(size - units, size)

    def remove(self, units: str) -> None:
        """Removes units, with their connections. The others keep their numbers."""
        self._core.remove(units)

    def clamp(self, units: str) -> None:
        """Freezes units, which then keep posting their present outputs."""
        self._core.hold(units, True)

    def release(self, units: str) -> None:
        """Lets them fire again."""
        self._core.hold(units, False)

    def reset(self) -> None:
        """Gives state and outputs their first values again. Weights, edits and the count of steps stay."""
        self._core.reset()

    def save(self, file: Path) -> None:
        """Writes a checkpoint, which `load`, `run` and the command can resume."""
        warn_of(self._core.save(path(file)))

    def load(self, file: Path) -> None:
        """Goes to where a checkpoint of this experiment left it. Spikes, traffic and observers start anew there.

        If the file is refused, the simulation stays as it was.
        """
        self._replace(self._request, path(file), None)

    def rebuild(self, experiment: Experiment, fresh: Mapping[str, Iterable[str]] | None = None) -> None:
        """Goes on with another spiking net, whose [[layer]] and [[connect]] tables start with those of this one.

        The step, the fields of those layers, their weights and their spikes in flight are carried over. `fresh` lists
        by layer the fields that take their values from the new experiment instead. Spikes so far, traffic and
        observers start anew.
        """
        request = copy.copy(self._request)
        other = Request(experiment)
        request.file, request.contents, request.changes = other.file, other.contents, {}
        self._replace(request, None, {layer: {*fields} for layer, fields in (fresh or {}).items()})

    def _replace(self, request: Request, resume: bytes | None, fresh: dict[str, set[str]] | None) -> None:
        self._core.steps()  # It must be open, and idle.
        core = _core.LiveRun(request, resume, self._keeps_spikes, None if fresh is None else self._core, fresh or {})
        try:
            self.close()
        finally:
            self._core, self._request, self._notes = core, request, core.notes()

    def _stop_recordings(self) -> None:
        for recording in self._recordings:
            recording.stop()
        self._recordings.clear()


def _finite(value: float, name: str) -> float:
    if not isinstance(value, (int, float, np.number)) or not abs(value) <= float(np.finfo(np.float32).max):
        raise InputError(f"{name}: expected a finite number, but found {value!r}")
    return float(value)
