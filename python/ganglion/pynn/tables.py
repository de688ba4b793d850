"""Synapses between two layers, as the [[connect]] table that runs them."""
from dataclasses import dataclass

import numpy as np

from .layers import Layer
from .values import Array, Keys, one_or_all

NO_SYNAPSES: Keys = {"pattern": "random", "probability": 0}


@dataclass(eq=False)
class Table:
    """A projection has one for each pair of populations, and for each set of values of its plasticity."""

    label: str
    source: Layer
    target: Layer
    site: str
    wiring: Keys
    """The pattern and its keys, with the weights and the delays."""
    plasticity: Keys
    """Empty for static synapses."""
    size: float
    """How many synapses it has, or is expected to have."""
    number: int = 0
    """Its place in the experiment, from 1. Random wiring depends on it, so it never changes."""

    def outline(self) -> Keys:
        """Holds its place, with no synapses and no need of its source."""
        return {"from": self.target.name, "to": self.target.name, "site": self.site} | NO_SYNAPSES

    def describe(self, is_plastic: bool = True) -> Keys:
        keys = {"from": self.source.name, "to": self.target.name, "site": self.site} | self.wiring
        return keys | {"plasticity": self.plasticity} if self.plasticity and is_plastic else keys


def edges(sources: Array, targets: Array, weights: Array, delays: Array) -> Keys:
    """The wiring of listed synapses. In order of their targets, they are in the order that the runtime reads."""
    return {"pattern": "edges", "names": False, "file": np.column_stack([sources, targets]),
            "weight": one_or_all(weights), "delay": one_or_all(delays)}
