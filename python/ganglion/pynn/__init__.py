"""A back end for PyNN 0.10: write `import ganglion.pynn as sim` in place of `import pyNN.nest as sim`.

>>> import ganglion.pynn as sim
>>> _ = sim.setup(timestep=0.1)
>>> cells = sim.Population(2, sim.IF_curr_exp(i_offset=[0.0, 1.0]))
>>> cells.record("spikes")
>>> sim.run(60.0)
60.0
>>> [train.magnitude.tolist() for train in cells.get_data().segments[0].spiketrains]
[[], [27.8, 55.7]]
"""
from pyNN import common, errors, random, space  # pyNN.connectors cannot be imported before pyNN.common.
from pyNN.connectors import (AllToAllConnector, ArrayConnector, CloneConnector, CSAConnector,
                             DisplacementDependentProbabilityConnector, DistanceDependentProbabilityConnector,
                             FixedNumberPostConnector, FixedNumberPreConnector, FixedProbabilityConnector,
                             FixedTotalNumberConnector, FromFileConnector, FromListConnector,
                             IndexBasedProbabilityConnector, OneToOneConnector, SmallWorldConnector)
from pyNN.network import Network
from pyNN.parameters import Sequence
from pyNN.random import GSLRNG, NumpyRNG, RandomDistribution
from pyNN.space import Space

from .cells import (EIF_cond_exp_isfa_ista, IF_cond_alpha, IF_cond_exp, IF_curr_alpha, IF_curr_delta, IF_curr_exp,
                    Izhikevich, SpikeSourceArray, SpikeSourcePoisson)
from .control import (end, get_current_time, get_max_delay, get_min_delay, get_time_step, get_traffic, num_processes,
                      rank, reset, run, run_for, run_until, setup)
from .electrodes import ACSource, DCSource, NoisyCurrentSource, StepCurrentSource
from .patterns import NativeRNG
from .populations import Assembly, Population, PopulationView
from .procedural import connect, create, initialize, list_standard_models, record, record_gsyn, record_v, set
from .projections import Projection
from .synapses import (AdditivePotentiationMultiplicativeDepression, AdditiveWeightDependence, GutigWeightDependence,
                       MultiplicativeWeightDependence, SpikePairRule, StaticSynapse, STDPMechanism,
                       TsodyksMarkramSynapse)
from .unavailable import (EIF_cond_alpha_isfa_ista, ElectricalSynapse, GIF_cond_exp, HH_cond_exp, IF_cond_exp_gsfa_grr,
                          IF_facets_hardware1, MultiQuantalSynapse, SimpleStochasticSynapse, SpikeSourceGamma,
                          SpikeSourceInhGamma, SpikeSourcePoissonRefractory, StochasticTsodyksMarkramSynapse,
                          Vogels2011Rule)

__all__ = ["ACSource", "AdditivePotentiationMultiplicativeDepression", "AdditiveWeightDependence", "AllToAllConnector",
           "ArrayConnector", "Assembly", "CSAConnector", "CloneConnector", "DCSource",
           "DisplacementDependentProbabilityConnector", "DistanceDependentProbabilityConnector",
           "EIF_cond_alpha_isfa_ista", "EIF_cond_exp_isfa_ista", "ElectricalSynapse", "FixedNumberPostConnector",
           "FixedNumberPreConnector", "FixedProbabilityConnector", "FixedTotalNumberConnector", "FromFileConnector",
           "FromListConnector", "GIF_cond_exp", "GSLRNG", "GutigWeightDependence", "HH_cond_exp", "IF_cond_alpha",
           "IF_cond_exp", "IF_cond_exp_gsfa_grr", "IF_curr_alpha", "IF_curr_delta", "IF_curr_exp",
           "IF_facets_hardware1", "IndexBasedProbabilityConnector", "Izhikevich", "MultiQuantalSynapse",
           "MultiplicativeWeightDependence", "NativeRNG", "Network", "NoisyCurrentSource", "NumpyRNG",
           "OneToOneConnector", "Population", "PopulationView", "Projection", "RandomDistribution", "STDPMechanism",
           "Sequence", "SimpleStochasticSynapse", "SmallWorldConnector", "Space", "SpikePairRule", "SpikeSourceArray",
           "SpikeSourceGamma", "SpikeSourceInhGamma", "SpikeSourcePoisson", "SpikeSourcePoissonRefractory",
           "StaticSynapse", "StepCurrentSource", "StochasticTsodyksMarkramSynapse", "TsodyksMarkramSynapse",
           "Vogels2011Rule", "common", "connect", "create", "end", "errors", "get_current_time", "get_max_delay",
           "get_min_delay", "get_time_step", "get_traffic", "initialize", "list_standard_models", "num_processes",
           "random", "rank", "record", "record_gsyn", "record_v", "reset", "run", "run_for", "run_until", "set",
           "setup", "space"]
