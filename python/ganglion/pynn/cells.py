"""PyNN's standard cells. The runtime has their names and units, so nothing needs converting."""
from typing import Any

from pyNN.standardmodels import build_translations, cells


def unchanged(*names: str) -> Any:
    """The translations of parameters that keep their names and units."""
    return build_translations(*((name, name) for name in names))


class IF_curr_exp(cells.IF_curr_exp):
    __doc__ = cells.IF_curr_exp.__doc__
    unit = "if_curr_exp"
    translations = unchanged(*cells.IF_curr_exp.default_parameters)
    recordable = ["spikes", "v", "isyn_exc", "isyn_inh"]


class IF_curr_alpha(cells.IF_curr_alpha):
    __doc__ = cells.IF_curr_alpha.__doc__
    unit = "if_curr_alpha"
    translations = unchanged(*cells.IF_curr_alpha.default_parameters)
    recordable = ["spikes", "v", "isyn_exc", "isyn_inh"]


class IF_curr_delta(cells.IF_curr_delta):
    __doc__ = cells.IF_curr_delta.__doc__
    unit = "if_curr_delta"
    translations = unchanged(*cells.IF_curr_delta.default_parameters)


class IF_cond_exp(cells.IF_cond_exp):
    __doc__ = cells.IF_cond_exp.__doc__
    unit = "if_cond_exp"
    translations = unchanged(*cells.IF_cond_exp.default_parameters)


class IF_cond_alpha(cells.IF_cond_alpha):
    __doc__ = cells.IF_cond_alpha.__doc__
    unit = "if_cond_alpha"
    translations = unchanged(*cells.IF_cond_alpha.default_parameters)


class EIF_cond_exp_isfa_ista(cells.EIF_cond_exp_isfa_ista):
    __doc__ = cells.EIF_cond_exp_isfa_ista.__doc__
    unit = "adex"
    translations = unchanged(*cells.EIF_cond_exp_isfa_ista.default_parameters)


class Izhikevich(cells.Izhikevich):
    __doc__ = cells.Izhikevich.__doc__
    unit = "izhikevich"
    translations = unchanged(*cells.Izhikevich.default_parameters)


class SpikeSourcePoisson(cells.SpikeSourcePoisson):
    __doc__ = cells.SpikeSourcePoisson.__doc__
    unit = "poisson"
    translations = unchanged(*cells.SpikeSourcePoisson.default_parameters)


class SpikeSourceArray(cells.SpikeSourceArray):
    __doc__ = cells.SpikeSourceArray.__doc__
    unit = "spike_times"
    translations = unchanged(*cells.SpikeSourceArray.default_parameters)
