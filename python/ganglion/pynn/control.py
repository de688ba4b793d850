"""Starts, runs and ends a simulation."""
import math
import warnings
from collections.abc import Mapping
from numbers import Integral
from typing import Any

from pyNN import common
from pyNN.recording import get_io

from ..errors import Note
from . import simulator


def setup(timestep: float = 0.1, min_delay: float | str = "auto", *, max_delay: float | str = "auto",
          machine: Mapping[str, Any] | None = None, threads: int | None = None, seed: int = 1, background: bool = True,
          **extra_params: Any) -> int:
    """Forgets any earlier net, and starts a new one. Times are in ms. Returns the MPI rank, which is 0.

    `machine` is the [machine] table of an experiment. `seed` decides Poisson spikes, noisy currents, and the wiring of
    connectors without a seeded `rng`. With `background=False`, Poisson sources always send their spikes as units.
    Options of other back ends have no effect, and a warning says so.
    """
    common.setup(timestep, min_delay, max_delay=max_delay, **extra_params)
    if not (math.isfinite(timestep) and timestep > 0):
        raise ValueError(f"timestep must be above 0 ms, but is {timestep}")
    if not isinstance(seed, Integral) or not 0 <= seed < 2 ** 63:
        raise ValueError(f"seed must be a whole number from 0 to 2^63 - 1, but is {seed!r}")
    if not isinstance(machine, Mapping | None):
        raise TypeError(f"machine must be a dict with the keys of a [machine] table, but is {machine!r}")
    if extra_params:
        warnings.warn(f"setup: ganglion does not use {', '.join(extra_params)}", Note, stacklevel=2)
    state = simulator.State(timestep, min_delay, max_delay, machine, threads, seed, background)
    state.check_machine()
    simulator.state.close()
    simulator.state = state
    return state.mpi_rank


def end(compatible_output: bool = True) -> None:
    """Writes the files that `record` has named. Data and weights can still be read afterwards."""
    files: dict[str, list[tuple[Any, Any]]] = {}
    for cells, variables, name in simulator.state.write_on_end:
        files.setdefault(name, []).append((cells, variables))
    for name, parts in files.items():
        # The parts of an assembly name one file, and each would overwrite the last.
        block, *others = (cells.get_data(variables) for cells, variables in parts)
        for other in others:
            block.merge(other)
        for cells, _ in parts:
            block.annotate(**cells.annotations)
        get_io(name).write_block(block)
    simulator.state.write_on_end.clear()


def get_traffic() -> dict[str, Any]:
    """The packets since time 0, with their costs if the machine has any. The keys are those of `Simulation.traffic`."""
    return simulator.state.traffic()


run, run_until = common.build_run(simulator)
run_for = run
reset = common.build_reset(simulator)
get_current_time, get_time_step, get_min_delay, get_max_delay, num_processes, rank = (
    common.build_state_queries(simulator))
