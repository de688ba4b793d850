"""The progress of a long run, in a notebook or on a terminal."""
import sys
import time
from typing import Any

QUIET_SECONDS = 1
CELLS = 24


def _notebook() -> Any:
    """IPython's module for displays, if this runs in a notebook's kernel."""
    ipython = sys.modules.get("IPython")
    return ipython.display if ipython and getattr(ipython.get_ipython(), "kernel", None) else None


class ProgressLine:
    """Appears when a call has taken a second, and goes when it ends. Use it as a context, once for each call."""

    def __init__(self, wanted: bool | None) -> None:
        self._notebook = _notebook()
        self.is_wanted = bool(self._notebook or sys.stderr and sys.stderr.isatty()) if wanted is None else wanted
        self._start = time.monotonic()
        self._display: Any = None
        self._width = 0

    def __enter__(self) -> None:
        self._start = time.monotonic()

    def __exit__(self, *error: object) -> None:
        if self._width:
            self._draw("")
            self._width, self._display = 0, None

    def show(self, activity: str, done: int, planned: int) -> None:
        if time.monotonic() - self._start < QUIET_SECONDS:
            return
        if 0 < planned and done <= planned:
            self._draw(f"{activity} [{'#' * (CELLS * done // planned):{CELLS}}] {done:,} of {planned:,}")
        else:
            self._draw(f"{activity}: {done:,}")

    def _draw(self, line: str) -> None:
        if not self._notebook:
            print(f"\r{line:{self._width}}\r", end="", file=sys.stderr, flush=True)
        elif self._display:
            self._display.update({"text/plain": line}, raw=True)
        else:
            self._display = self._notebook.display({"text/plain": line}, raw=True, display_id=True)
        self._width = max(self._width, len(line))
