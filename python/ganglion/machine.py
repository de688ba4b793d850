"""A machine by itself, with no net on it."""
import json
from collections.abc import Iterable, Mapping
from typing import Any

from . import _core
from ._settings import Experiment, Path, Request, count
from .errors import InputError, warn_of


class Machine:
    """The machine of an experiment, or the one whose [machine] table is given as keywords.

    >>> Machine(topology="ring", pes=6).route(0, 2)
    [0, 1, 2]

    Like the command `machine`, it loads only the `plugins` that are given here.
    """

    name: str
    pes: int
    controllers: int
    diameter: int
    mean_hops: float
    links: list[tuple[int, int]]
    addresses: list[str]
    """By node. PEs come before controllers."""

    def __init__(self, experiment: "Experiment | None" = None, *, set: Mapping[str, Any] | None = None,
                 plugins: "Path | Iterable[Path]" = (), **table: Any) -> None:
        if experiment is not None and table:
            raise InputError("give an experiment, or the keys of a machine, but not both; `set` changes the first")
        self._request = Request({"machine": table} if experiment is None else experiment, set, plugins=plugins)
        figures, self._summary, notes = _core.survey(self._request, [], None, None)
        warn_of(notes)
        vars(self).update(json.loads(figures))
        self.links = [(low, high) for low, high in self.links]

    def __repr__(self) -> str:
        return self._summary.rstrip()

    def route(self, source: int | str, target: int | str) -> list[int]:
        """The nodes that a packet passes, with both ends. Each end is a node's number or its address."""
        return list(self._ask([source, target])["route"])

    def send(self, source: int | str, target: int | str, bytes: int) -> dict[str, Any]:
        """The traffic of one packet, with its time and energy if the machine has costs."""
        return dict(self._ask([source, target], None, bytes)["traffic"])

    def collective(self, pattern: str, bytes: int) -> dict[str, Any]:
        """The same for "broadcast", "multinode-broadcast", "total-exchange" or "reduction", with packets so large."""
        return dict(self._ask([], pattern, bytes)["traffic"])

    def _ask(self, ends: list[int | str], pattern: str | None = None, size: int | None = None) -> Any:
        size = None if size is None else count(size, "bytes", 1, 2 ** 40)
        return json.loads(_core.survey(self._request, [str(end) for end in ends], pattern, size)[0])
