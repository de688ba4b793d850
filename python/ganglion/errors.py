"""What can go wrong. The messages are those of the command."""
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .results import Result


class InputError(ValueError):
    """A setting, file or argument that cannot be used. Nothing has been changed."""


class RunError(RuntimeError):
    """A run that began and could not finish."""

    result: "Result | None" = None
    """What it found, if only its last checkpoint or an observer's file could not be written."""


class Note(UserWarning):
    """What the command prints as a note, such as how a doubtful file was read."""


def warn_of(notes: Iterable[str], depth: int = 3) -> None:
    """By default it blames the line that called the caller."""
    for note in notes:
        warnings.warn(note, Note, stacklevel=depth)
