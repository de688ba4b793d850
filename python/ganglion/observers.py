"""Python functions that watch a run."""
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from . import _core
from ._fields import Array, shaped
from .errors import InputError


class View:
    """The net between two steps, for reading only. It works only during the call that it is given to."""

    def __init__(self, run: "_core.View") -> None:
        self._run = run

    def __getitem__(self, field: str) -> Array:
        """A copy of a field, as `Simulation` gives it."""
        return shaped(self._run.read(field))

    @property
    def steps(self) -> int:
        """How many steps have been taken."""
        return self._run.steps()

    @property
    def time(self) -> float | None:
        """The present second, under the simulated clock."""
        return self._run.time()

    @property
    def traffic(self) -> dict[str, Any]:
        """The packets so far, with their costs if the machine has any."""
        return dict(json.loads(self._run.traffic()))


@dataclass(frozen=True)
class Observer:
    """Functions to call as a run goes. Each is optional, and none changes the run.

    An exception in one stops the run between two steps, and is raised by the call that ran it.
    """

    on_step: Callable[[View], object] | None = None
    """Called after each step whose number `every` divides."""
    every: int = 1
    on_spikes: Callable[[Array], object] | None = None
    """Gets the spikes of some steps, as rows of step and unit id."""
    on_fire: Callable[[dict[str, Any]], object] | None = None
    """Gets each update of a unit, as in a line of a trace."""
    on_hop: Callable[[dict[str, Any]], object] | None = None
    """Gets each crossing of a link by a packet, likewise."""
    on_curve: Callable[[str, int, float], object] | None = None
    """Gets the name, step and value of each point of a learning curve."""
    on_text: Callable[[str], object] | None = None
    """Gets each line that a NIL program prints."""
    on_progress: Callable[[str, int, int], object] | None = None
    """Gets the activity, and its steps that are done and planned, a few times a second."""

    def __post_init__(self) -> None:
        if not hasattr(self.every, "__index__") or not 1 <= self.every < 2 ** 63:
            raise InputError(f"every: expected a whole number from 1, but found {self.every!r}")
        for name, value in vars(self).items():
            if name != "every" and value is not None and not callable(value):
                raise InputError(f"an observer's {name} must be a function, but this is {type(value).__name__}")

    def _tell(self, name: str, *values: Any) -> None:
        if name == "on_step":
            values = (View(values[0]),)
        elif name in ("on_fire", "on_hop"):
            values = (json.loads(values[0]),)
        getattr(self, name)(*values)


Watcher: TypeAlias = Observer | Callable[[View], object]
