"""Neural networks as actors, on a parallel machine that you describe.

An experiment is the path of a TOML file, or a dict of the same tables. Wherever it takes a file or a list, a dict may
hold a NumPy array, a SciPy sparse matrix or a pandas DataFrame.

>>> import ganglion
>>> net = {"model": {"kind": "network"}, "layer": [{"name": "a", "unit": "input", "size": 2, "initial": [1, 2]}]}
>>> ganglion.run(net).arrays["outputs"].tolist()
[1.0, 2.0]
"""
import atexit

from . import _core
from .cluster import use_mpi
from .errors import InputError, Note, RunError
from .machine import Machine
from .observers import Observer, View
from .results import Answers, Result
from .running import apply, run, sweep
from .simulation import Connections, Layer, Recording, Simulation

__all__ = ["Answers", "Connections", "InputError", "Layer", "Machine", "Note", "Observer", "Recording", "Result",
           "RunError", "Simulation", "View", "apply", "run", "sweep", "use_mpi"]
__version__: str = _core.version

atexit.register(_core.stop_all)
