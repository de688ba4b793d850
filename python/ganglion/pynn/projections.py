"""Projections, whose synapses are listed in Python only if the script needs them there."""
from collections.abc import Iterator
from typing import Any

import numpy as np
from pyNN import common, connectors, errors
from pyNN.parameters import ParameterSpace
from pyNN.space import Space
from pyNN.standardmodels import check_weights

from . import simulator
from .layers import Layer
from .listing import Collector, Synapses, list_synapses
from .patterns import as_key, blocks_of, expected_size
from .populations import Assembly, Cells, parts_of
from .synapses import StaticSynapse, Synapse
from .tables import NO_SYNAPSES, Table, edges
from .values import Array, Keys, at_pairs, groups, in_ms, in_steps

RULES_MAX = 1000
"""Each set of values of a plasticity takes a table, and each table takes time in each step."""

COMBINATIONS: dict[str, Any] = {"sum": np.add, "min": np.minimum, "max": np.maximum}


class Side:
    """Converts between a cell's place on one side of a projection, and its layer and unit."""

    def __init__(self, cells: Cells | Assembly) -> None:
        parts = parts_of(cells)
        self.layers = list(dict.fromkeys(part.layer for part in parts))
        self.layer_of = np.repeat([self.layers.index(part.layer) for part in parts], [part.size for part in parts])
        self.unit_of = np.concatenate([part.units for part in parts])

    def places(self, layer: Layer, units: Array) -> Array:
        own = np.flatnonzero(self.layer_of == self.layers.index(layer))
        place_of = np.empty(layer.size, np.int32)
        place_of[self.unit_of[own]] = own
        return place_of[units]


class Connection(common.Connection):
    """One synapse. Its parameters are attributes, which may be set."""

    def __init__(self, projection: "Projection", index: int) -> None:
        self.__dict__.update(_projection=projection, _index=index)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._projection.attribute_names():
            raise AttributeError(f"a connection has no {name}")
        return self._projection.read(name)[self._index].item()

    def __setattr__(self, name: str, value: float) -> None:
        self._projection.write({name: np.array([value], float)}, np.array([self._index]))

    def as_tuple(self, *names: str) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in names)


class Projection(common.Projection):
    __doc__ = common.Projection.__doc__
    _simulator = simulator
    _static_synapse_class = StaticSynapse
    collector: Collector
    """Only while one of PyNN's connectors runs."""

    def __init__(self, presynaptic_neurons: Any, postsynaptic_neurons: Any, connector: Any, synapse_type: Any = None,
                 source: str | None = None, receptor_type: str | None = None, space: Space | None = None,
                 label: str | None = None) -> None:
        if not getattr(postsynaptic_neurons, "receptor_types", True):
            raise errors.ConnectionError(f"{postsynaptic_neurons.label} holds spike sources, which take no synapses")
        super().__init__(presynaptic_neurons, postsynaptic_neurons, connector, synapse_type, source, receptor_type,
                         space or Space(), label)
        if not isinstance(self.synapse_type, Synapse):
            raise errors.InvalidModelError(f"{type(synapse_type).__name__} is not a type of synapse from ganglion.pynn")
        if source is not None:
            raise NotImplementedError(f"a cell has one source of spikes, so source={source!r} cannot be chosen")
        self._state = simulator.state
        self._pre, self._post = Side(self.pre), Side(self.post)
        if not {*self._pre.layers, *self._post.layers} <= {*self._state.layers}:
            raise errors.ConnectionError(f"{self.label}: its cells were made before the last call of setup()")
        self._rule_names = [name for name in self._names() if name not in ("weight", "delay")]
        self._tables: list[Table] = []
        self._count: int | None = None
        self._listed: Synapses | None = None
        self._rule: dict[str, float] = {}  # Until they are listed.
        self._rows: list[Array] = []  # For each table, its synapses' places in the list, in the runtime's order.
        self._changed: set[str] = set()
        self._learned: tuple[tuple[int, int], Array] | None = None
        if not self._connect_by_pattern(connector):
            self._connect_by_list(connector)
        self._state.projections.append(self)

    def __len__(self) -> int:
        if self._count is None:
            self._count = sum(len(self._state.draw(table).sources) for table in self._tables)
        return self._count

    def __bool__(self) -> bool:
        """Python would otherwise count the synapses, which may take a build."""
        return True

    def __getitem__(self, index: int) -> Connection:
        return Connection(self, range(len(self._list().sources))[index])

    @property
    def connections(self) -> Iterator[Connection]:
        return iter(self)

    def set(self, **attributes: Any) -> None:
        """Sets parameters of the synapses, which also become their values after a `reset`.

        Each is a number, a random distribution, a function of distance, a matrix, or a list with a value for each
        joined pair of cells, row by row.
        """
        synapses = self._list()
        values = {name: self._spread(name, attributes.pop(name)) for name, value in [*attributes.items()]
                  if isinstance(value, (list, np.ndarray)) and np.ndim(value) == 1}
        lazy = ParameterSpace(attributes, self.synapse_type.get_schema(), self.shape, type(self.synapse_type))
        for name, matrix in self._handle_distance_expressions(lazy).items():
            values[name] = at_pairs(matrix, synapses.sources, synapses.targets)
        self.write(values, slice(None))

    def get(self, attribute_names: Any, format: str, *arguments: Any, **options: Any) -> Any:
        """The values of one parameter or of several, as a "list" of synapses or as an "array". See PyNN's manual."""
        self._require([attribute_names] if isinstance(attribute_names, str) else attribute_names)
        return super().get(attribute_names, format, *arguments, **options)

    def initialize(self, **initial_values: Any) -> None:
        raise NotImplementedError(f"the state of a synapse cannot be set: {', '.join(initial_values)}")

    def attribute_names(self) -> list[str]:
        return ["presynaptic_index", "postsynaptic_index", *self._names()]

    def read(self, name: str) -> Array:
        """An attribute of all the synapses, as it is now."""
        synapses = self._list()
        if name == "weight":
            return self._weights()
        return {"presynaptic_index": synapses.sources, "postsynaptic_index": synapses.targets, **synapses.values}[name]

    def write(self, values: dict[str, Array], rows: Array | slice) -> None:
        """Changes some synapses. The tables follow in `commit`, so that many small changes cost no more than one."""
        self._require(values)
        synapses = self._list()
        values = self._checked(values)
        if rules := {name: synapses.values[name].copy() for name in values if name in self._rule_names}:
            for name, column in rules.items():
                column[rows] = values[name]
            self._check_rules(synapses.values | rules)
        if "weight" in values:
            self._weights()[rows] = values["weight"]
        for name, column in values.items():
            synapses.values[name][rows] = column
        self._changed.update(values)

    def commit(self) -> None:
        """Brings the tables, and the weights of a simulation that is under way, up to date."""
        if not self._changed:
            return
        if self._changed.intersection(self._rule_names) and not self._is_running():
            for table in self._tables:
                table.wiring, table.plasticity, table.size = NO_SYNAPSES, {}, 0
            self._make_tables()
        else:
            for table, rows in zip(self._tables, self._rows):
                self._fill(table, rows)
        if "weight" in self._changed:
            self._send_weights()
        self._state.is_stale |= self._changed != {"weight"} or not self._is_running()
        self._changed.clear()

    def pin_wiring(self) -> None:
        """Lists whatever is drawn from the seed, so that it stays the same under another."""
        for index, table in enumerate(self._tables):
            is_drawn = any(isinstance(table.wiring.get(key), dict) for key in ("weight", "delay"))
            if is_drawn or table.wiring["pattern"] == "random":
                self._list()
                self._fill(table, self._rows[index])

    def least_delay(self) -> float:
        delay = self._tables[0].wiring.get("delay")
        is_known = self._listed is None and isinstance(delay, float)
        return float(self._rounded(np.array(delay)) if is_known else self.read("delay").min())

    def _connect_by_pattern(self, connector: Any) -> bool:
        lazy = self.synapse_type.parameter_space
        if not all(lazy[name].is_homogeneous for name in self._rule_names):
            return False
        lazy = connector._parameters_from_synapse_type(self)
        weight, delay = as_key(lazy["weight"]), as_key(lazy["delay"])
        blocks = blocks_of(connector, self.pre, self.post)
        if weight is None or delay is None or blocks is None:
            return False
        try:
            limits = self._checked({"weight": np.array(weight[1:]), "delay": np.array(delay[1:])})
            if connector.safe:
                check_weights(limits["weight"], self)
        except (errors.ConnectionError, errors.InvalidWeightError):
            if isinstance(weight[0], float) and isinstance(delay[0], float):
                raise
            return False  # Only the values that are drawn can tell.
        keys: Keys = {"weight": weight[0], "delay": delay[0]}
        self._rule = {name: float(lazy[name].evaluate(simplify=True)) for name in self._rule_names}
        plasticity = self.synapse_type.plasticity(self._rule)
        for sources, targets, pattern in blocks:
            table = Table(self.label, sources.layer, targets.layer, self.receptor_type, pattern | keys, plasticity,
                          expected_size(pattern, sources.size, targets.size))
            self._tables.append(self._state.add_table(table))
        if not any("probability" in table.wiring for table in self._tables):
            self._count = int(sum(table.size for table in self._tables))
        if connector.callback:
            connector.callback(1.0)
        return True

    def _connect_by_list(self, connector: Any) -> None:
        synapses = list_synapses(connector, self, self._state.random)
        synapses.values = self._checked(synapses.values)
        # As in PyNN, a list may give currents of either sign.
        if connector.safe and not isinstance(connector, connectors.FromListConnector):
            check_weights(synapses.values["weight"], self)
        self._listed, self._count = synapses, len(synapses.sources)
        self._check_rules(synapses.values)
        self._make_tables()

    def _convergent_connect(self, presynaptic_indices: Array, postsynaptic_index: int, **parameters: Any) -> None:
        self.collector.add(presynaptic_indices, postsynaptic_index, parameters)

    def _list(self) -> Synapses:
        if self._listed is None:
            drawn = [(table, self._state.draw(table)) for table in self._tables]
            sources = np.concatenate([self._pre.places(table.source, part.sources) for table, part in drawn])
            targets = np.concatenate([self._post.places(table.target, part.targets) for table, part in drawn])
            values = {name: np.full(len(sources), value) for name, value in self._rule.items()}
            values["delay"] = self._rounded(np.concatenate([np.asarray(part.delays) for _, part in drawn]))
            # The runtime's weights have 32 bits, but one number is read back as it was given.
            weight = self._tables[0].wiring["weight"]
            values["weight"] = (np.full(len(sources), weight) if isinstance(weight, float)
                                else np.concatenate([part.weights for _, part in drawn], dtype=float))
            self._rows = np.split(np.arange(len(sources)), np.cumsum([len(part.sources) for _, part in drawn])[:-1])
            self._listed, self._count = Synapses(sources, targets, values), len(sources)
        return self._listed

    def _make_tables(self) -> None:
        synapses = self._list()
        layers = self._pre.layer_of[synapses.sources] * len(self._post.layers) + self._post.layer_of[synapses.targets]
        self._tables, self._rows = [], []
        for rows in groups(layers * RULES_MAX + self._rule_numbers(synapses.values)):
            rows = rows[np.argsort(self._post.unit_of[synapses.targets[rows]], kind="stable")]
            source = self._pre.layers[self._pre.layer_of[synapses.sources[rows[0]]]]
            target = self._post.layers[self._post.layer_of[synapses.targets[rows[0]]]]
            table = Table(self.label, source, target, self.receptor_type, NO_SYNAPSES, {}, len(rows))
            self._fill(table, rows)
            self._tables.append(self._state.add_table(table))
            self._rows.append(rows)

    def _fill(self, table: Table, rows: Array) -> None:
        synapses = self._list()
        if len(rows) == 0:
            table.wiring = NO_SYNAPSES
            return
        table.wiring = edges(self._pre.unit_of[synapses.sources[rows]], self._post.unit_of[synapses.targets[rows]],
                             synapses.values["weight"][rows], synapses.values["delay"][rows])
        table.plasticity = self.synapse_type.plasticity({name: synapses.values[name][rows[0]]
                                                         for name in self._rule_names})

    def _weights(self) -> Array:
        """The present ones. Those of the list are the ones that a `reset` goes back to."""
        given = self._list().values["weight"]
        if not (self.synapse_type.learns and self._is_running()):
            return given
        assert self._state.simulation
        now = self._state.segment_counter, self._state.step
        if self._learned is None or self._learned[0] != now:
            weights = np.empty_like(given)
            for table, rows in zip(self._tables, self._rows):
                weights[rows] = self._state.simulation.connections(table.number).weights
            self._learned = now, weights
        return self._learned[1]

    def _send_weights(self) -> None:
        for table, rows in zip(self._tables, self._rows):
            if len(rows) and (simulation := self._state.running_with(table)):
                weights = self._weights()[rows].astype(np.float32)
                if self.synapse_type.learns:
                    low, high = np.sort(np.array([table.plasticity["w_min"], table.plasticity["w_max"]], np.float32))
                    if weights.min() < low or weights.max() > high:
                        raise errors.InvalidWeightError(f"{self.label}: the weights must lie from w_min to w_max")
                simulation.set_weights(table.number, weights)

    def _is_running(self) -> bool:
        return any(self._state.running_with(table) for table in self._tables)

    def _names(self) -> list[str]:
        return list(self.synapse_type.get_parameter_names())

    def _require(self, names: Any) -> None:
        for name in names:
            if name not in self._names():
                raise errors.NonExistentParameterError(name, type(self.synapse_type).__name__, self._names())

    def _rounded(self, delays: Array) -> Array:
        return in_ms(in_steps(delays, self._state.dt), self._state.dt)

    def _checked(self, values: dict[str, Array]) -> dict[str, Array]:
        """With the delays rounded to whole steps."""
        for name, column in values.items():
            if np.isnan(column).any() or (name == "weight" and np.isinf(column).any()):
                kind = errors.InvalidWeightError if name == "weight" else errors.InvalidParameterValueError
                raise kind(f"{self.label}: {name} must be a number for each synapse")
        if "weight" in values and self.post.conductance_based and (values["weight"] < 0).any():
            raise errors.ConnectionError(f"{self.label}: a conductance's weight must not be negative")
        if "delay" not in values:
            return values
        delays = self._rounded(values["delay"])
        least, most = self._rounded(np.array([self._state.default_delay, self._state.max_delay]))
        if (is_wrong := (delays < least) | (delays > most)).any():
            raise errors.ConnectionError(f"{self.label}: a delay of {values['delay'][is_wrong][0]:g} ms is outside "
                                         f"min_delay to max_delay, which are {least:g} and {most:g}")
        return values | {"delay": delays}

    def _rule_numbers(self, values: dict[str, Array]) -> Array:
        """The same number for synapses whose plasticity is the same."""
        varying = [values[name] for name in self._rule_names if (values[name] != values[name][:1]).any()]
        if not varying:
            return np.zeros(len(values["weight"]), int)
        return np.unique(np.column_stack(varying), axis=0, return_inverse=True)[1].ravel()

    def _check_rules(self, values: dict[str, Array]) -> None:
        numbers = self._rule_numbers(values)
        if numbers.max(initial=0) >= RULES_MAX:
            raise NotImplementedError(f"{self.label}: its synapses may have up to {RULES_MAX} different sets of "
                                      f"{', '.join(self._rule_names)}, but have {numbers.max() + 1}")
        if self._is_running() and any((numbers[rows] != numbers[rows[:1]]).any() for rows in self._rows):
            raise NotImplementedError(f"{self.label}: after time 0, synapses with the same "
                                      f"{', '.join(self._rule_names)} can only change them together")
        if self._rule_names:
            for row in np.unique(numbers, return_index=True)[1]:  # The type refuses what the runtime lacks.
                self.synapse_type.plasticity({name: values[name][row] for name in self._rule_names})

    def _pairs(self) -> Array:
        synapses = self._list()
        return np.ravel_multi_index((synapses.sources, synapses.targets), self.shape)

    def _spread(self, name: str, values: Any) -> Array:
        """From a value for each joined pair to one for each synapse."""
        pairs, places = np.unique(self._pairs(), return_inverse=True)
        if len(values) != len(pairs):
            raise errors.InvalidDimensionsError(f"{self.label}: {len(pairs)} pairs of cells are joined, "
                                                f"but {name} has {len(values)} values")
        return np.asarray(values, float)[places]

    def _get_attributes_as_list(self, names: list[str]) -> list[tuple[Any, ...]]:
        return list(zip(*(self.read(name).tolist() for name in names)))

    def _get_attributes_as_arrays(self, names: list[str], multiple_synapses: str = "sum") -> list[Array]:
        pairs = self._pairs()
        order = np.argsort(pairs, kind="stable")
        if multiple_synapses == "last":
            order = order[::-1]
        starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        combine = COMBINATIONS.get(multiple_synapses)
        matrices = [np.full(self.shape, np.nan) for _ in names]
        for name, matrix in zip(names, matrices):
            values = self.read(name)[order]
            matrix.flat[pairs[order[starts]]] = combine.reduceat(values, starts) if combine else values[starts]
        return matrices
