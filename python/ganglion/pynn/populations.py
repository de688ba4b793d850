"""Populations, views of them, and assemblies."""
from collections.abc import Callable
from typing import Any

import numpy as np
from pyNN import common, errors
from pyNN.parameters import LazyArray, ParameterSpace, Sequence, simplify

from . import simulator
from .layers import Layer
from .recording import Recorder
from .values import Array


class ID(int, common.IDMixin):
    """One cell."""


class Assembly(common.Assembly):
    __doc__ = common.Assembly.__doc__
    _simulator = simulator

    @property
    def local_size(self) -> int:
        """A connector asks for it to report its progress."""
        return int(self.size)

    @property
    def receptor_types(self) -> list[str]:
        """In the cells' order, since a projection takes the first for excitation. PyNN's come from a set."""
        shared = super().receptor_types
        return [each for each in self.populations[0].receptor_types if each in shared]

    @property
    def position_generator(self) -> Callable[[Any], Array]:
        """A row for each cell, as a population's gives and as distances need."""
        positions = self.positions.T
        return lambda index: positions[index]


class Cells(common.BasePopulation):
    """What a population and a view share: they are some units of one layer."""

    _simulator = simulator
    _assembly_class = Assembly
    layer: Layer
    units: Array

    def initialize(self, **initial_values: Any) -> None:
        """Sets state variables, such as `v`, both now and for each `reset`. Random values are drawn once."""
        known = self.celltype.default_initial_values
        for name, value in initial_values.items():
            if name not in known:
                raise errors.NonExistentParameterError(name, type(self.celltype).__name__, known)
            self.layer.initialize(name, self.units, self._evaluated(LazyArray(value, (self.size,), float)))

    @property
    def initial_values(self) -> dict[str, LazyArray]:
        return {name: LazyArray(simplify(values[self.units]), (self.size,), float)
                for name, values in self.layer.initial.items()}

    @initial_values.setter
    def initial_values(self, values: dict[str, Any]) -> None:
        self.initialize(**values)

    def _set_cell_initial_value(self, cell: ID, variable: str, value: float) -> None:
        cell.as_view().initialize(**{variable: value})

    def _get_view(self, selector: Any, label: str | None = None) -> "PopulationView":
        return PopulationView(self, selector, label)

    def get(self, parameter_names: Any, gather: bool = False, simplify: bool = True) -> Any:
        """The values of a parameter, or a list of those of several. With `simplify`, equal values become one."""
        for name in [parameter_names] if isinstance(parameter_names, str) else parameter_names:
            if name not in self.layer.parameters:
                raise errors.NonExistentParameterError(name, type(self.celltype).__name__, self.layer.parameters)
        return super().get(parameter_names, gather, simplify)

    def _get_parameters(self, *names: str) -> ParameterSpace:
        values = {name: simplify(self.layer.parameters[name][self.units]) for name in names}
        return ParameterSpace(values, self.celltype.get_schema(), (self.size,))

    def _set_parameters(self, parameter_space: ParameterSpace) -> None:
        for name, values in parameter_space.items():
            self.layer.set(name, self.units, self._evaluated(values))

    def _evaluated(self, lazy: LazyArray) -> Array:
        values = lazy.evaluate(simplify=True)
        return np.broadcast_to(np.array(values, object) if isinstance(values, Sequence) else values, self.size)


class PopulationView(Cells, common.PopulationView):
    __doc__ = common.PopulationView.__doc__

    def __init__(self, parent: Cells, selector: Any, label: str | None = None) -> None:
        super().__init__(parent, selector, label)
        self.layer = parent.layer
        self.units = parent.units[self.mask]


class Population(Cells, common.Population):
    __doc__ = common.Population.__doc__
    _recorder_class = Recorder

    def __init__(self, size: Any, cellclass: Any, cellparams: dict[str, Any] | None = None, structure: Any = None,
                 initial_values: dict[str, Any] | None = None, label: str | None = None) -> None:
        if isinstance(cellclass, type):
            cellclass, cellparams = cellclass(**cellparams or {}), None
        if not hasattr(cellclass, "unit"):
            raise errors.InvalidModelError(f"{type(cellclass).__name__} is not a type of cell from ganglion.pynn")
        if np.min(size) < 1:
            raise errors.InvalidDimensionsError(f"a population needs at least one cell, but its size is {size}")
        super().__init__(size, cellclass, cellparams, structure, initial_values or {}, label)
        # Last, so that a population that was refused leaves nothing behind.
        self.recorder.join(self.layer)

    def _create_cells(self) -> None:
        layers = simulator.state.layers
        first = sum(layer.size for layer in layers)
        self.layer = Layer(len(layers), self.celltype.unit, int(self.size), self.label)
        self.units = np.arange(self.size)
        # The class holds the parent, since PyNN makes setting it on each cell slow.
        own_id = type("ID", (ID,), {"parent": self})
        self.all_cells = np.fromiter(map(own_id, range(first, first + self.size)), object, self.size)
        self._mask_local = np.ones(self.size, bool)
        parameters = self.celltype.native_parameters
        try:
            parameters.shape = (self.size,)
        except ValueError as error:
            raise errors.InvalidDimensionsError(f"{self.label}: {error}") from error
        self._set_parameters(parameters)


def parts_of(cells: Cells | Assembly) -> list[Cells]:
    return list(cells.populations) if isinstance(cells, Assembly) else [cells]
