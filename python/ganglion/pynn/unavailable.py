"""Standard models that the runtime lacks. Making one raises `NotImplementedError` with its name."""
from pyNN.standardmodels import ModelNotAvailable


class EIF_cond_alpha_isfa_ista(ModelNotAvailable):
    """AdEx with alpha-shaped conductances."""


class GIF_cond_exp(ModelNotAvailable):
    """The generalized integrate-and-fire cell."""


class HH_cond_exp(ModelNotAvailable):
    """Hodgkin and Huxley's cell."""


class IF_cond_exp_gsfa_grr(ModelNotAvailable):
    """A cell with conductances for adaptation and for relative refractoriness."""


class IF_facets_hardware1(ModelNotAvailable):
    """The cell of the FACETS chip."""


class SpikeSourceGamma(ModelNotAvailable):
    """A gamma process."""


class SpikeSourceInhGamma(ModelNotAvailable):
    """A gamma process that changes in time."""


class SpikeSourcePoissonRefractory(ModelNotAvailable):
    """A Poisson process with a dead time."""


class ElectricalSynapse(ModelNotAvailable):
    """A gap junction."""


class MultiQuantalSynapse(ModelNotAvailable):
    """A synapse with several sites of release."""


class SimpleStochasticSynapse(ModelNotAvailable):
    """A synapse that passes a spike by chance."""


class StochasticTsodyksMarkramSynapse(ModelNotAvailable):
    """Short-term plasticity with release by chance."""


class Vogels2011Rule(ModelNotAvailable):
    """The symmetric rule for inhibitory synapses."""
