"""Runs Poisson sources as a layer's `background`, which needs no spikes to be sent."""
from collections import Counter
from dataclasses import dataclass, field

from .layers import Layer
from .tables import Table
from .values import NEVER, STEPS_MAX, Keys, in_steps


@dataclass
class Background:
    """Stands in for the source of a table. Two are equal if they drive the same cells in the same way."""

    table: Table
    keys: Keys
    delay: int
    """In steps."""
    last_step: int = field(default=NEVER, compare=False)


def find_backgrounds(tables: list[Table], dt: float) -> list[Background]:
    """Where nothing but one cell can tell when a source spikes, and all the sources of its population are alike."""
    uses = Counter(table.source for table in tables)
    return [Background(table, {"rate": table.source.parameters["rate"][0], "weight": table.wiring["weight"],
                               "site": table.site}, int(in_steps(table.wiring["delay"], dt)))
            for table in tables if uses[table.source] == 1 and _is_private(table) and _is_steady(table.source, dt)]


def _is_private(table: Table) -> bool:
    wiring = table.wiring
    return (wiring["pattern"] == "one-to-one" and not table.plasticity and not table.source.is_recorded
            and wiring["from"] == table.source.name and wiring["to"] == table.target.name
            and isinstance(wiring["weight"], float) and isinstance(wiring["delay"], float))


def _is_steady(source: Layer, dt: float) -> bool:
    if source.unit != "poisson":
        return False
    rate, start, duration = (source.parameters[name] for name in ("rate", "start", "duration"))
    return bool(rate.min() == rate.max() > 0 and not start.any() and duration.min() >= STEPS_MAX * dt)
