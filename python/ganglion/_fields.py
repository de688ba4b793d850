"""Gives the flat values of a field their shape."""
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

Array: TypeAlias = NDArray[Any]
# The values and the starts of the units' rows; the layer's columns and the chosen members.
Field: TypeAlias = tuple[tuple[Array, Array | None], tuple[int, Array | None]]


def _places(field: Field) -> tuple[Array, tuple[int, ...] | None]:
    """Where the chosen values lie, and their shape if the rows that have any are equally long."""
    (values, starts), (cols, members) = field
    starts = np.arange(len(values) + 1) if starts is None else starts
    firsts, lengths = (starts[:-1], np.diff(starts)) if members is None else (starts[members], np.diff(starts)[members])
    places = np.repeat(firsts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
    units, width = len(lengths), int(lengths.max(initial=0))
    if (lengths != width).any():
        return places, None
    grid = (units // cols, cols) if cols and members is None and width == 1 else (units,)
    return places, grid if width == 1 else (units, width)


def shaped(field: Field) -> Array:
    (values, starts), (cols, members) = field
    if starts is None:
        return values[members] if members is not None else values.reshape(-1, cols) if cols else values
    lengths = np.diff(starts) if members is None else np.diff(starts)[members]
    places, shape = _places(field)
    if shape is not None:
        return (values if members is None else values[places]).reshape(shape)
    # Rows of several lengths are filled up.
    width = int(lengths.max())
    rows = np.full((len(lengths), width), np.nan, np.result_type(values, np.float32))
    rows[np.arange(width) < lengths[:, None]] = values[places]
    return rows[:, 0] if width == 1 else rows


def fitted(given: ArrayLike, dtype: Any, shape: tuple[int, ...], name: str) -> Array:
    """A number for all, or an array of that shape. A flat one will do for rows and columns of units."""
    try:
        values = np.asarray(given)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    if values.dtype.kind not in "biuf":
        raise InputError(f"{name} takes numbers, but these are {values.dtype}")
    if values.ndim == 0:
        values = np.full(shape, values)
    if values.shape not in (shape, (int(np.prod(shape)),)):
        raise InputError(f"{name} has the shape {shape}, but these values have {values.shape}")
    converted = np.ascontiguousarray(values, dtype).reshape(shape)
    if converted.dtype.kind != "f" and (converted != values.reshape(shape)).any():
        raise InputError(f"{name} holds whole numbers of the type {converted.dtype}, which these do not fit")
    return converted


def changed(field: Field, given: ArrayLike, name: str) -> Array:
    """All the field's values, with `given` in the place of what `shaped` gives."""
    (values, starts), (_, members) = field
    places, shape = _places(field)
    if shape is not None:
        values[places] = fitted(given, values.dtype, shape, name).ravel()
        return values
    assert starts is not None
    lengths = np.diff(starts) if members is None else np.diff(starts)[members]
    rows = shaped(field)
    is_there = np.arange(lengths.max()) < lengths[:, None]
    values[places] = fitted(given, rows.dtype, rows.shape, name).reshape(is_there.shape)[is_there]
    return values
