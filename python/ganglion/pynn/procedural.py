"""PyNN's procedural interface."""
from typing import Any

from pyNN import common
from pyNN.connectors import FixedProbabilityConnector

from . import cells, simulator
from .populations import Population
from .projections import Projection
from .synapses import StaticSynapse

create = common.build_create(Population)
connect = common.build_connect(Projection, FixedProbabilityConnector, StaticSynapse)
record = common.build_record(simulator)
initialize = common.initialize
set = common.set


def record_v(source: Any, filename: str) -> None:
    record(["v"], source, filename)


def record_gsyn(source: Any, filename: str) -> None:
    record(["gsyn_exc", "gsyn_inh"], source, filename)


def list_standard_models() -> list[str]:
    """The names of the types of cell that can be used."""
    return [name for name, model in vars(cells).items() if isinstance(model, type) and hasattr(model, "unit")]
