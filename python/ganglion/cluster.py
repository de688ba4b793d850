"""Runs on the ranks of an MPI job."""
import atexit
import contextlib
import os
import signal
import sys
from collections.abc import Iterable

from . import _core
from ._settings import THREADS_MAX, Path, count
from .errors import InputError


def use_mpi(*, threads: int | None = None, plugins: Iterable[Path] = ()) -> None:
    """Spread every later run over the ranks that mpirun or srun has started.

    Call it first in the script. It returns only on rank 0. The other ranks run PEs until the script ends, and then
    exit. `threads` and `plugins` are theirs, and rank 0 checks that the plug-ins load. The ranks take one run or open
    Simulation at a time.
    """
    files = [os.fspath(each) for each in plugins]
    wanted = None if threads is None else count(threads, "threads", 1, THREADS_MAX)
    ranks = _core.Cluster()
    if ranks.rank() == 0:
        atexit.register(ranks.leave)
        atexit.register(_core.stop_all)  # The last is called first.
        for file in files:
            ranks.load_plugin(file)
        return
    for number in (signal.SIGINT, signal.SIGTERM):  # Rank 0 decides, and may need this one in order to save.
        signal.signal(number, signal.SIG_IGN)
    with contextlib.suppress(InputError):  # Rank 0 says what is wrong with the file, or which type this rank lacks.
        for file in files:
            ranks.load_plugin(file)
    ranks.serve(wanted or ranks.core_share())
    ranks.leave()
    sys.exit(0)
