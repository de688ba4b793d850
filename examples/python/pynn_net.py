#!/usr/bin/python3
"""A PyNN script learns what half a second of its net would cost on a Loihi chip."""
import ganglion.pynn as sim

LOIHI = {"topology": "grid", "rows": 4, "cols": 8, "pes_per_router": 4, "cost": {"preset": "loihi"}}

sim.setup(timestep=0.1, machine=LOIHI)
cells = sim.Population(1000, sim.IF_curr_exp(i_offset=0.8, tau_refrac=2.0))
cells.initialize(v=sim.RandomDistribution("uniform", (-65, -50), rng=sim.NumpyRNG(1)))
sparse = sim.FixedProbabilityConnector(0.05)
sim.Projection(cells[:800], cells, sparse, sim.StaticSynapse(weight=0.05, delay=1.0))
sim.Projection(cells[800:], cells, sparse, sim.StaticSynapse(weight=-0.3, delay=1.0), receptor_type="inhibitory")
cells[:100].inject(sim.DCSource(amplitude=0.5, start=200, stop=300))
cells.record("spikes")
sim.run(500)

trains = cells.get_data().segments[0].spiketrains
traffic = sim.get_traffic()
print(f"{sum(map(len, trains))} spikes in {traffic['packets']} packets")
print(f"{1e3 * traffic['simulated_seconds']:.1f} ms and {1e3 * traffic['joules']:.2f} mJ on the chip")
sim.end()
