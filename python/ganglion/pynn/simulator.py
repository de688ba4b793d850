"""Keeps a `Simulation` in step with the script. PyNN's common code finds `name` and `state` here.

Nothing is built before the first run. Later changes are written into the simulation's fields where it has them, and
otherwise it is rebuilt, and goes on from its present step.
"""
import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from pyNN import common, errors

from ..errors import InputError
from ..simulation import Connections, Simulation
from . import traffic
from .background import Background, find_backgrounds
from .injection import Electrodes
from .layers import Layer
from .tables import NO_SYNAPSES, Table
from .values import NEVER, STEPS_MAX, Keys, in_ms, in_steps

if TYPE_CHECKING:
    from .projections import Projection

name = "ganglion"

DELAY_STEPS_MAX = 65_535
HARVEST_STEPS = 2000
"""The runtime keeps all spikes, so those that nobody records are dropped this often."""


class State(common.control.BaseState):
    """All that one call of `setup` begins."""

    mpi_rank = 0
    num_processes = 1

    def __init__(self, dt: float = 0.1, min_delay: float | str = "auto", max_delay: float | str = "auto",
                 machine: Mapping[str, Any] | None = None, threads: int | None = None, seed: int = 1,
                 background: bool = True) -> None:
        super().__init__()
        self.dt = float(dt)
        self.default_delay = self.dt if min_delay == "auto" else float(min_delay)
        self.max_delay = float(in_ms(DELAY_STEPS_MAX, dt) if max_delay == "auto" else max_delay)
        self.random = np.random.default_rng(seed)
        """Seeds whatever is drawn in Python without a generator of the script's."""
        self.step = 0
        self.segment_counter = 0
        self.layers: list[Layer] = []
        self.tables: list[Table] = []
        self.projections: list["Projection"] = []
        self.electrodes = Electrodes()
        self.is_stale = True
        """Whether the net has changed in a way that takes a build."""
        self.simulation: Simulation | None = None
        self._finds_min_delay = min_delay == "auto"
        self._machine = {"machine": machine} if machine else {}
        self._threads = threads
        self._seed = seed
        self._takes_backgrounds = background
        self._backgrounds: list[Background] = []
        self._built_layers: list[Layer] = []
        self._built: set[Layer | Table] = set()
        self._synapses = 0.0
        self._series_end = 0
        self._past_traffic: list[Keys] = []

    @property
    def t(self) -> float:
        return float(in_ms(self.step, self.dt))

    @property
    def min_delay(self) -> float:
        delays = (each.least_delay() for each in self.projections if self._finds_min_delay and len(each))
        return min(delays, default=self.default_delay)

    def add_layer(self, layer: Layer) -> None:
        self.layers.append(layer)
        self.is_stale = True

    def add_table(self, table: Table) -> Table:
        self.tables.append(table)
        table.number = len(self.tables)
        self.is_stale = True
        return table

    def running_with(self, part: Layer | Table) -> Simulation | None:
        """The simulation, if it has this part and has left time 0."""
        return self.simulation if self.step and part in self._built else None

    def draw(self, table: Table) -> Connections:
        """The synapses that a pattern starts with. They come from a net that has no others, which is quick to build."""
        earlier = [each.outline() for each in self.tables[:table.number - 1]]
        experiment = self._experiment([layer.outline() for layer in self.layers], [*earlier, table.describe(False)])
        with self._blame(self.layers), Simulation(experiment, threads=self._threads, progress=False) as alone:
            return alone.connections(table.number)

    def check_machine(self) -> None:
        """Refuses a bad machine where the script gives it. Placement and other processes wait for the net."""
        machine = {key: value for key, value in self._machine.get("machine", {}).items()
                   if key not in ("placement", "workers", "tls")}
        experiment = self._experiment([Layer(0, "poisson", 1, "").outline()], []) | {"machine": machine}
        Simulation(experiment, threads=self._threads, progress=False).close()

    def traffic(self) -> Keys:
        return traffic.total(self._past_traffic + ([self.simulation.traffic] if self.simulation else []))

    def run_until(self, time: float) -> None:
        last = int(in_steps(time, self.dt))
        # PyNN calls again until the time has been reached, so one between two steps must mean the later.
        last = max(self.step, last + bool(in_ms(last, self.dt) + 1e-9 < time))
        if last > STEPS_MAX:
            raise ValueError(f"a run has up to {STEPS_MAX:,} steps, but {time} ms takes more")
        if not self.layers:
            self.step, self.running = last, True
            return
        self._take_changes()
        try:
            self._advance(last)  # Even a run of no steps builds the net.
            while self.step < last:
                self._advance(last)
        finally:
            self._harvest()

    def reset(self) -> None:
        if self.step and any(layer.unit == "poisson" for layer in self.layers):
            # Each trial should have noise of its own. That takes a new seed, which must not rewire the net.
            for projection in self.projections:
                projection.pin_wiring()
            self._seed = int(self.random.integers(2 ** 62))
        self.close()
        self.simulation, self.is_stale, self.running, self.step = None, True, False, 0
        self.segment_counter += 1
        self._past_traffic.clear()
        for recorder in self.recorders:
            recorder.rewind()
        self.electrodes.rewind()

    def close(self) -> None:
        if self.simulation:
            self.simulation.close()

    def _take_changes(self) -> None:
        for projection in self.projections:
            projection.commit()
        if any(each.last_step == NEVER for each in self._backgrounds):
            self._retire_backgrounds()
        # A series is left over if the last run was cut short, and the script may have changed its sources since.
        self.is_stale |= self.step < self._series_end or any("spike_times" in layer.changed() for layer in self.layers)
        self._series_end = 0
        if not self.is_stale and (doubtful := [each for each in self._built_layers if each.changed() - {"i_offset"}]):
            # A value without meaning would end the simulation for good, so a net with no synapses tries it first.
            experiment = self._experiment([layer.describe(self.step, self.dt) for layer in doubtful], [])
            with self._blame(doubtful):
                Simulation(experiment, threads=1, progress=False).close()

    def _retire_backgrounds(self) -> None:
        """Brings in the sources that a background no longer stands for. It goes on until their first spikes arrive."""
        fitting = find_backgrounds(self.tables, self.dt)
        for each in self._backgrounds:
            if each.last_step == NEVER and each not in fitting:
                each.last_step = self.step + each.delay
                # Only what comes last may be new in a rebuild. This table draws nothing, so it can move there.
                self.tables[each.table.number - 1] = replace(each.table, source=each.table.target, wiring=NO_SYNAPSES)
                self.add_table(each.table)

    def _build(self) -> None:
        if self.step == 0:
            for layer in self.layers:
                layer.rewind()
            self._backgrounds = find_backgrounds(self.tables, self.dt) if self._takes_backgrounds else []
        absent = {each.table.source for each in self._backgrounds if each.last_step == NEVER}
        earlier = self._built_layers if self.step else []
        layers = {layer: layer.describe(self.step, self.dt) for layer in earlier}
        layers |= {layer: layer.describe(self.step, self.dt) for layer in self.layers
                   if layer not in layers and layer not in absent}
        for each in self._backgrounds:
            layers[each.table.target].setdefault("background", []).append(each.keys)
        tables = [table.outline() if table.source in absent else table.describe() for table in self.tables]
        experiment = self._experiment([*layers.values()], tables) | self._machine
        with self._blame([*layers]):
            if self.simulation and self.step:
                self._harvest()
                so_far = self.traffic()
                self.simulation.rebuild(experiment)
                self._past_traffic = [so_far]
            else:
                self._start(experiment)
        self._built_layers = [*layers]
        self._built = {*layers, *(table for table in self.tables if table.source not in absent)}
        self._synapses = sum(table.size for table in self.tables)
        self.is_stale = False
        for recorder in self.recorders:
            recorder.interrupt()

    def _start(self, experiment: Keys) -> None:
        if self.step:
            raise NotImplementedError("the first population must be made before the first run")
        self.close()
        self.simulation = None
        self.simulation = Simulation(experiment, threads=self._threads, progress=False)

    def _advance(self, last: int) -> None:
        """Runs up to the next step at which Python has something to do."""
        if any(each.last_step <= self.step for each in self._backgrounds):
            self._backgrounds = [each for each in self._backgrounds if each.last_step > self.step]
            self.is_stale = True
        stops = [last, self._inject(last), (self.step // HARVEST_STEPS + 1) * HARVEST_STEPS]
        if self.is_stale:
            self._build()
        assert self.simulation
        self.running = True
        stops += [each.last_step for each in self._backgrounds]
        for layer in self._built_layers:
            layer.send(self.simulation)
        stops += [recorder.start_sampling(self.simulation) for recorder in self.recorders]
        try:
            self.step += self.simulation.run(min(stops) - self.step)
        except KeyboardInterrupt:
            self.step = self.simulation.steps
            raise
        if self.step % HARVEST_STEPS == 0:
            self._harvest()

    def _inject(self, last: int) -> int:
        """Hands on the currents of the sources. Returns the step up to which they hold."""
        if self.step < self._series_end:
            return self._series_end
        if not self.electrodes.is_worth_series(self.step, last, 0 if self.is_stale else self._synapses):
            return self.electrodes.write(self.step)
        self.is_stale = True
        self._series_end = self.electrodes.write_series(self.step, last, self.dt)
        return self._series_end

    def _harvest(self) -> None:
        if not self.simulation:
            return
        for recorder in self.recorders:
            if self.running_with(recorder.layer):
                recorder.take_spikes(self.simulation)
        self.simulation.spikes(after=self.step, clear=True)

    def _experiment(self, layers: list[Keys], tables: list[Keys]) -> Keys:
        return {"model": {"kind": "spiking"}, "seed": self._seed, "layer": layers, "connect": tables,
                "run": {"dt": self.dt, "duration": STEPS_MAX * self.dt}}

    @contextlib.contextmanager
    def _blame(self, layers: list[Layer]) -> Iterator[None]:
        """Raises PyNN's error for a refused table, with the label that the script knows it by."""
        try:
            yield
        except InputError as error:
            found = re.match(r"(layer|connect)\.(\d+)[.:] ?(.*)", str(error), re.DOTALL)
            if not found:
                raise
            kind, index, reason = found[1], int(found[2]) - 1, found[3]
            if kind == "layer":
                raise errors.InvalidParameterValueError(f"{layers[index].label}: {reason}") from error
            raise errors.ConnectionError(f"{self.tables[index].label}: {reason}") from error


state = State()
