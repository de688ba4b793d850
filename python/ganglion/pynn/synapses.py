"""PyNN's standard synapses. Each gives the `plasticity` table for a set of its parameters."""
from collections.abc import Mapping
from typing import Any

from pyNN import errors
from pyNN.standardmodels import synapses

from . import simulator
from .cells import unchanged
from .values import Keys


class Synapse:
    """What a projection asks of its type of synapse."""

    learns = False
    """Whether a run changes the weights."""

    def plasticity(self, values: Mapping[str, float]) -> Keys:
        return {}

    def _get_minimum_delay(self) -> float:
        return simulator.state.default_delay


class StaticSynapse(Synapse, synapses.StaticSynapse):
    __doc__ = synapses.StaticSynapse.__doc__
    translations = unchanged(*synapses.StaticSynapse.default_parameters)


class TsodyksMarkramSynapse(Synapse, synapses.TsodyksMarkramSynapse):
    __doc__ = synapses.TsodyksMarkramSynapse.__doc__
    translations = unchanged(*synapses.TsodyksMarkramSynapse.default_parameters)

    def plasticity(self, values: Mapping[str, float]) -> Keys:
        return {"rule": "tsodyks-markram"} | {name.lower(): value for name, value in values.items()}


class SpikePairRule(synapses.SpikePairRule):
    __doc__ = synapses.SpikePairRule.__doc__
    translations = unchanged(*synapses.SpikePairRule.default_parameters)


class WeightDependence:
    exponents: Keys = {}
    """Those that are not among its parameters."""


class AdditiveWeightDependence(WeightDependence, synapses.AdditiveWeightDependence):
    __doc__ = synapses.AdditiveWeightDependence.__doc__
    translations = unchanged("w_min", "w_max")
    exponents = {"mu_plus": 0, "mu_minus": 0}


class MultiplicativeWeightDependence(WeightDependence, synapses.MultiplicativeWeightDependence):
    __doc__ = synapses.MultiplicativeWeightDependence.__doc__
    translations = unchanged("w_min", "w_max")
    exponents = {"mu_plus": 1, "mu_minus": 1}


class AdditivePotentiationMultiplicativeDepression(WeightDependence,
                                                   synapses.AdditivePotentiationMultiplicativeDepression):
    __doc__ = synapses.AdditivePotentiationMultiplicativeDepression.__doc__
    translations = unchanged("w_min", "w_max")
    exponents = {"mu_plus": 0, "mu_minus": 1}


class GutigWeightDependence(WeightDependence, synapses.GutigWeightDependence):
    __doc__ = synapses.GutigWeightDependence.__doc__
    translations = unchanged("w_min", "w_max", "mu_plus", "mu_minus")


class STDPMechanism(Synapse, synapses.STDPMechanism):
    __doc__ = synapses.STDPMechanism.__doc__
    learns = True

    def __init__(self, timing_dependence: Any = None, weight_dependence: Any = None, voltage_dependence: Any = None,
                 dendritic_delay_fraction: float = 1.0, weight: Any = 0.0, delay: Any = None) -> None:
        if not isinstance(timing_dependence, SpikePairRule) or not isinstance(weight_dependence, WeightDependence):
            raise errors.NoModelAvailableError("STDPMechanism needs a SpikePairRule and a weight dependence, "
                                               "both from ganglion.pynn")
        if voltage_dependence is not None:
            raise errors.NoModelAvailableError("STDPMechanism takes no voltage_dependence")
        _delay_side(dendritic_delay_fraction)
        super().__init__(timing_dependence, weight_dependence, None, dendritic_delay_fraction, weight)
        if delay is not None:  # PyNN would ask an array for its truth, and take 0 for none.
            self.delay = delay

    def plasticity(self, values: Mapping[str, float]) -> Keys:
        keys: Keys = {name.lower(): value for name, value in values.items()}
        side = _delay_side(keys.pop("dendritic_delay_fraction"))
        return {"rule": "stdp", "delay_side": side, **keys, **self.weight_dependence.exponents}

    def _build_translations(self) -> None:
        self.translations = unchanged(*self.get_parameter_names())


def _delay_side(fraction: float) -> str:
    if fraction not in (0, 1):
        raise NotImplementedError(f"dendritic_delay_fraction must be 0 or 1, but is {fraction}")
    return "dendritic" if fraction else "axonal"
