"""Turns arguments into the plain values that the library takes."""
import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from . import _core
from ._progress import ProgressLine
from .errors import InputError
from .observers import Observer, Watcher

Path: TypeAlias = "str | os.PathLike[str]"
Experiment: TypeAlias = "Path | Mapping[str, Any]"

DEPTH_MAX = 32
THREADS_MAX = 1024


def count(value: SupportsIndex, name: str, least: int = 0, most: int = 2 ** 63 - 1) -> int:
    try:
        if not isinstance(value, bool) and least <= (number := operator.index(value)) <= most:
            return number
    except TypeError:
        pass
    limit = f" to {most:,}" if most < 2 ** 63 - 1 else ""
    raise InputError(f"{name}: expected a whole number from {least}{limit}, but found {value!r}")


def path(value: "Path") -> bytes:
    """As bytes, since a file's name need not be UTF-8."""
    name = os.fsencode(value)
    if b"\0" in name:
        raise InputError(f"{value!r} is no file's name")
    return name


def optional_path(value: "Path | None") -> bytes | None:
    return None if value is None else path(value)


def _refuse(key: str, why: str) -> InputError:
    return InputError(f"{key}: {why}" if key else why)


def _array(values: "np.ndarray[Any, Any]", key: str, depth: int) -> object:
    if np.ma.is_masked(values):
        values = np.ma.filled(values.astype(float), np.nan)
    if values.ndim == 0 or values.dtype.kind in "USO":
        return plain(values.astype(str).tolist() if values.dtype.kind == "S" else values.tolist(), key, depth + 1)
    if values.dtype.kind not in "biuf":
        raise _refuse(key, f"an array of {values.dtype} holds no plain numbers")
    if values.dtype == np.uint64 and values.size and values.max() >= 2 ** 63:
        raise _refuse(key, "a whole number here is too large for 64 bits with a sign")
    return _core.hold_array(values)


def _sparse(matrix: Any, key: str) -> object:
    # By row, and with repeated cells added up, so that every format of one matrix gives the same bits.
    rows = matrix.tocsr(copy=True)
    rows.sum_duplicates()
    cells = rows.tocoo()
    if cells.dtype.kind not in "biuf" or max(cells.shape) >= 2 ** 32:
        raise _refuse(key, "a sparse matrix must hold plain numbers, in fewer than 2^32 rows and columns")
    return _core.hold_sparse(cells.shape, cells.row, cells.col, cells.data)


def _frame(frame: Any, key: str, depth: int) -> object:
    if not all(isinstance(name, str) for name in frame.columns):
        return plain(frame.to_numpy(), key, depth + 1)
    return _core.hold_text("a DataFrame of {} x {}".format(*frame.shape), frame.to_csv(index=False, na_rep="NaN"))


def plain(value: Any, key: str = "", depth: int = 0) -> object:
    """Dicts, lists, numbers, text and arrays. A path object starts at the current folder."""
    if depth > DEPTH_MAX:
        raise _refuse(key[:100], f"this is nested more than {DEPTH_MAX} deep")
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        # By its shortest digits, so that float32(0.1) is 0.1.
        value = float(str(value)) if value.dtype.kind == "f" else value.item()
    if isinstance(value, int) and not -2 ** 63 <= value < 2 ** 63:
        raise _refuse(key, "this whole number is too large for 64 bits")
    if isinstance(value, str):
        return value.encode(errors="surrogateescape")
    if isinstance(value, (bool, int, float)):
        return value
    if isinstance(value, os.PathLike):
        return os.path.abspath(path(value))
    if isinstance(value, Mapping):
        if not all(isinstance(name, str) for name in value):
            raise _refuse(key, "every key must be text")
        return {name: plain(entry, f"{key}.{name}" if key else name, depth + 1) for name, entry in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [plain(item, key, depth + 1) for item in value]
    if hasattr(value, "tocsr"):
        return _sparse(value, key)
    if hasattr(value, "columns") and hasattr(value, "to_csv"):
        return _frame(value, key, depth)
    if hasattr(value, "__array__"):
        return _array(np.asanyarray(value), key, depth)
    raise _refuse(key, "None is no value; leave the key out" if value is None
                  else f"expected a number, text, a list, a dict or an array, but found {type(value).__name__}")


def changes_of(changes: "Mapping[str, Any] | None", name: str) -> dict[str, object]:
    if not isinstance(changes, Mapping | None) or not all(isinstance(key, str) for key in changes or ()):
        raise InputError(f'{name}: expected a dict with dotted keys, such as "run.steps"')
    return {key: plain(value, key) for key, value in (changes or {}).items()}


class Request:
    """What every call takes. The library reads these attributes."""

    def __init__(self, experiment: "Experiment", changes: "Mapping[str, Any] | None" = None,
                 threads: int | None = None, plugins: "Path | Iterable[Path]" = (),
                 observers: "Watcher | Iterable[Watcher]" = (), progress: bool | None = False) -> None:
        if isinstance(experiment, Mapping):
            self.file, self.contents = b"experiment", plain(experiment)
        elif isinstance(experiment, (str, os.PathLike)):
            self.file, self.contents = path(experiment), None
        else:
            raise InputError(f"an experiment is a file's path or a dict, but this is {type(experiment).__name__}")
        self.changes = changes_of(changes, "set")
        self.threads = None if threads is None else count(threads, "threads", 1, THREADS_MAX)
        self.plugins = [path(each) for each in ([plugins] if isinstance(plugins, (str, os.PathLike)) else plugins)]
        self.observers = [each if isinstance(each, Observer) else Observer(each)
                          for each in (observers if isinstance(observers, Iterable) else [observers])]
        self.progress = ProgressLine(progress)
        if self.progress.is_wanted:
            self.observers.append(Observer(on_progress=self.progress.show))
