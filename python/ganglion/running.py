"""Whole runs, as the commands do them."""
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from . import _core
from ._settings import Experiment, Path, Request, changes_of, count, optional_path, path, plain
from .errors import InputError, RunError, warn_of
from .observers import Watcher
from .results import Answers, Result


def run(experiment: Experiment, *, set: Mapping[str, Any] | None = None, threads: int | None = None,
        plugins: "Path | Iterable[Path]" = (), observers: Watcher | Iterable[Watcher] = (),
        out: "Path | None" = None, checkpoint: "Path | None" = None, checkpoint_every: int = 0,
        stop_after: int | None = None, resume: "Path | None" = None, keep_spikes: bool = True,
        progress: bool | None = None) -> Result:
    """Runs an experiment to its end.

    `set` changes it, by dotted keys such as "run.steps". `plugins` are shared libraries with more types. Each of
    `observers` is an `Observer`, or a function to call with a `View` after each step. `out` and the four options for
    checkpoints are those of the command, so Ctrl-C saves to `checkpoint` before it raises KeyboardInterrupt.
    Without `keep_spikes`, the result has no array of them. `progress` is shown in a notebook or terminal by default.

    Raises `InputError` for bad input, and `RunError` if the run fails.
    """
    if checkpoint_every and checkpoint is None:
        raise InputError("checkpoint_every needs a checkpoint to save to")
    request = Request(experiment, set, threads, plugins, observers, progress)
    notes: list[str] = []

    def hear(early: list[str]) -> None:
        notes.extend(early)
        warn_of(early, 4)

    with request.progress:
        found = _core.run(request, hear, optional_path(out), optional_path(checkpoint),
                          count(checkpoint_every, "checkpoint_every"),
                          None if stop_after is None else count(stop_after, "stop_after"), optional_path(resume),
                          bool(keep_spikes))
    result = Result(found, notes)
    warn_of(found["notes"])
    if "failure" in found:
        error = RunError(found["failure"])
        error.result = result
        raise error
    return result


def _leaves(value: Any, key: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, entry in value.items():
            yield from _leaves(entry, f"{key}.{name}" if key else name)
    elif not isinstance(value, list):
        yield key, value


def sweep(experiment: Experiment, vary: Mapping[str, Iterable[Any]] | None = None, *,
          set: Mapping[str, Any] | None = None, threads: int | None = None, plugins: "Path | Iterable[Path]" = (),
          out: "Path | None" = None, progress: bool | None = None) -> list[dict[str, Any]]:
    """Runs every combination of the values in `vary`, or else those of the experiment's [sweep].

    Returns a flat dict for each, ready for `pandas.DataFrame`: the varied keys, and then figures such as
    "results.accuracy" and "traffic.hops". A point that fails has "error" in place of figures, and gives a `Note`.
    """
    request = Request(experiment, set, threads, plugins, progress=progress)
    if isinstance(vary, Mapping):
        for key, values in vary.items():
            if isinstance(values, (str, Mapping)) or not isinstance(values, Iterable):
                raise InputError(f"vary: {key}: expected a list of values, but found {values!r}")
        vary = {key: list(values) for key, values in vary.items()}
    with request.progress:
        table, notes = _core.sweep(request, changes_of(vary, "vary"), optional_path(out))
    warn_of(notes)
    rows = []
    for point in json.loads(table)["points"]:
        figures = point.get("result") or {"error": point["error"]}
        figures.pop("experiment", None)
        rows.append(point["values"] | {key: value for key, value in _leaves(figures, "") if key not in point["values"]})
    return rows


def apply(checkpoint: Path, rows: Any, *, set: Mapping[str, Any] | None = None, threads: int | None = None,
          plugins: "Path | Iterable[Path]" = (), progress: bool | None = None) -> Answers:
    """Puts new rows, from a file or an array, through the net of a checkpoint.

    `set` takes keys of [run] and [machine]. With costs there, the answer's traffic is the price of these rows.
    """
    request = Request({}, set, threads, plugins, progress=progress)
    with request.progress:
        found, notes = _core.apply(request, path(checkpoint), plain(rows, "rows"))
    warn_of(notes)
    return Answers(**json.loads(found))
