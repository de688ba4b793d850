"""Connectors, synapses and traffic, through PyNN."""
import numpy as np
import pytest

pytest.importorskip("pyNN")
import ganglion.pynn as sim  # noqa: E402
from ganglion.pynn import simulator  # noqa: E402
from pyNN import errors, mock  # noqa: E402

MACHINE = {"topology": "grid", "rows": 2, "cols": 2, "placement": "cyclic", "cost": {"preset": "transputer"}}


@pytest.fixture(autouse=True)
def new_net():
    sim.setup(threads=1)


def cells(size, model=sim.IF_curr_exp, **parameters):
    return sim.Population(size, model(**parameters))


def firing(*times):
    return cells(len(times), sim.SpikeSourceArray, spike_times=[*map(sim.Sequence, times)])


def counters(size):
    """Cells whose potential is the sum of all weights that have arrived."""
    made = cells(size, sim.IF_curr_delta, tau_m=1e12, v_rest=0, v_thresh=1e9)
    made.initialize(v=0)
    made.record("v")
    return made


def v(some, segment=0):
    return some.get_data("v").segments[segment].analogsignals[0].magnitude


def matrix(projection, name="weight"):
    return np.nan_to_num(projection.get(name, "array"))


def stdp(dependence=None, **keys):
    return sim.STDPMechanism(sim.SpikePairRule(tau_plus=10, tau_minus=30, A_plus=0.1, A_minus=0.2),
                             dependence or sim.AdditiveWeightDependence(0, 0.02), **keys)


def patterns():
    return [table.wiring["pattern"] for table in simulator.state.tables]


CONNECTORS = {
    "all": lambda: sim.AllToAllConnector(),
    "one": lambda: sim.OneToOneConnector(),
    "probability": lambda: sim.FixedProbabilityConnector(0.4),
    "pre": lambda: sim.FixedNumberPreConnector(3),
    "pre, again": lambda: sim.FixedNumberPreConnector(9, with_replacement=True),
    "post": lambda: sim.FixedNumberPostConnector(3),
    "total": lambda: sim.FixedTotalNumberConnector(40),
    "distance": lambda: sim.DistanceDependentProbabilityConnector("exp(-d / 3)"),
    "displacement": lambda: sim.DisplacementDependentProbabilityConnector(lambda d: 0.9 * (d[0] > 0)),
    "array": lambda: sim.ArrayConnector(np.tri(6, dtype=bool)),
    "list": lambda: sim.FromListConnector([(5, 1), (0, 4), (5, 1), (2, 0)]),
    "small world": lambda: sim.SmallWorldConnector(2, 0.3),
}


@pytest.mark.parametrize("connector", CONNECTORS)
@pytest.mark.parametrize("is_split", [False, True])
def test_the_weights_that_are_read_are_those_that_act(connector, is_split):
    sim.setup(threads=1, machine=MACHINE)
    sources, targets = firing(*([1.0 + unit] for unit in range(8))), counters(9)
    pre = sources[6:] + sources[:4] if is_split else sources[[0, 2, 3, 4, 6, 7]]
    post = targets[:2] + counters(4) if is_split else targets[8:2:-1]
    synapse = sim.StaticSynapse(weight=sim.RandomDistribution("uniform", (1, 2)), delay=0.5)
    sim.Projection(sources, targets, sim.FixedProbabilityConnector(0.5))
    projection = sim.Projection(pre, post, CONNECTORS[connector](), synapse)
    weights = matrix(projection)
    sim.run(10)
    arrivals = [15 + 10 * sources.id_to_index(cell) for cell in pre]
    jumps = np.column_stack([np.diff(v(cell.as_view())[:, 0], prepend=0) for cell in post])
    assert weights.any() and np.allclose(jumps[arrivals], weights, atol=1e-4)
    assert len(projection) == len(projection.get("delay", "list")) == len([*projection.connections])


def test_common_connectors_become_patterns():
    a, b = cells(20), cells(20)
    made = [sim.Projection(a, b, CONNECTORS[name]()) for name in ("all", "one", "pre", "total", "probability")]
    others = sim.Projection(a, a, sim.AllToAllConnector(allow_self_connections=False), sim.StaticSynapse(weight=1))
    assert [len(each) for each in made[:4]] == [400, 20, 60, 40] and 120 < len(made[4]) < 200
    assert np.array_equal(matrix(others), 1 - np.eye(20))
    assert patterns() == ["complete", "one-to-one", "random", "random", "random", "others"]


def test_a_clipped_distribution_is_drawn_by_the_runtime():
    def clipped(mean, low):
        return sim.RandomDistribution("normal_clipped", mu=mean, sigma=mean, low=low, high=np.inf)

    synapse = sim.StaticSynapse(weight=clipped(0.1, 0), delay=clipped(2, 1))
    projection = sim.Projection(cells(50), cells(50), sim.FixedTotalNumberConnector(2000), synapse)
    weights, delays = np.array(projection.get(["weight", "delay"], "list", with_address=False)).T
    assert patterns() == ["random"] and weights.min() >= 0 and delays.min() == 1
    assert weights.mean() == pytest.approx(0.1288, abs=0.01)  # That of a normal which is cut one deviation down.


def test_a_seeded_generator_gives_the_net_that_other_back_ends_get():
    def listed(backend):
        backend.setup()
        a = backend.Population(12, backend.IF_cond_exp())
        weight = sim.RandomDistribution("gamma", (2, 0.1), rng=sim.NumpyRNG(4))
        connector = backend.FixedProbabilityConnector(0.3, allow_self_connections=False, rng=sim.NumpyRNG(5))
        return backend.Projection(a, a, connector, backend.StaticSynapse(weight=weight, delay=1)).get("weight", "list")

    assert listed(sim) == listed(mock)


def test_a_fixed_total_heeds_its_options():
    a = cells(5)
    connector = sim.FixedTotalNumberConnector(20, allow_self_connections=False, with_replacement=False)
    assert np.array_equal(matrix(sim.Projection(a, a, connector, sim.StaticSynapse(weight=1))), 1 - np.eye(5))


@pytest.mark.parametrize("connector, axis", [(sim.FixedNumberPreConnector, 0), (sim.FixedNumberPostConnector, 1)])
def test_a_fixed_number_with_replacement_leaves_out_the_cell_itself(connector, axis):
    a = cells(3)
    chosen = connector(50, allow_self_connections=False, with_replacement=True)
    counts = matrix(sim.Projection(a, a, chosen, sim.StaticSynapse(weight=1)))
    assert counts.trace() == 0 and counts.sum(axis).tolist() == [50] * 3


def test_a_saved_projection_and_a_clone_are_the_same():
    a, b = cells(5), cells(4)
    synapse = sim.StaticSynapse(weight="1 + d", delay=lambda d: 0.2 + 0.3 * d)
    first = sim.Projection(a, b, sim.FixedProbabilityConnector(0.5), synapse)
    first.save("all", "saved")
    listed = first.get(["weight", "delay"], "list")
    assert listed and all(w == 1 + abs(i - j) and d == round(0.2 + 0.3 * abs(i - j), 1) for i, j, w, d in listed)
    for connector, given in [(sim.FromFileConnector("saved"), None), (sim.CloneConnector(first), synapse)]:
        assert sim.Projection(a, b, connector, given).get(["weight", "delay"], "list") == listed


def test_repeated_pairs_are_combined_as_asked():
    rows = [(0, 0, weight, 1) for weight in (2, 4, 1, 3)]
    projection = sim.Projection(cells(1), cells(1), sim.FromListConnector(rows))
    ways = ("sum", "min", "max", "first", "last")
    assert [projection.get("weight", "array", multiple_synapses=way)[0, 0] for way in ways] == [10, 1, 4, 2, 3]


def test_inhibition_is_a_negative_current_or_a_positive_conductance():
    source, by_current, by_conductance = firing([1.0]), cells(1), cells(1, sim.IF_cond_exp)
    for target, weight, site in [(by_current, -0.5, None), (by_conductance, 0.5, "inhibitory")]:
        sim.connect(source, target, weight, 1.0, site)
        target.record("v")
    sim.run(5)
    assert all(v(each)[20] == -65 > v(each)[21] for each in (by_current, by_conductance))


def test_weights_delays_and_projections_change_between_runs_and_spikes_in_flight_arrive():
    source, targets = firing([1, 4.5, 7, 11]), counters(2)
    projection = sim.Projection(source, targets, sim.AllToAllConnector(), sim.StaticSynapse(weight=1, delay=1))
    sim.run(5)
    sim.connect(source, targets[1], 100, 0.1)
    sim.run(1)
    projection.set(weight=[2, 3])
    sim.run(4)
    projection[0].delay = 2.5
    projection[1].weight = 5
    sim.run(5)
    jumps = np.diff(v(targets), axis=0, prepend=0).round(3)
    assert [{step: column[step] for step in np.flatnonzero(column)} for column in jumps.T] == [
        {20: 1, 55: 1, 80: 2, 135: 2}, {20: 1, 55: 1, 71: 100, 80: 3, 111: 100, 120: 5}]
    assert projection.get(["weight", "delay"], "list") == [(0, 0, 2, 2.5), (0, 1, 5, 1)]


@pytest.mark.parametrize("fraction, before, after", [(1, 11, 19), (0, 9, 21)])
@pytest.mark.parametrize("dependence, up, down", [
    (sim.AdditiveWeightDependence, 0, 0), (sim.MultiplicativeWeightDependence, 1, 1),
    (sim.AdditivePotentiationMultiplicativeDepression, 0, 1), (sim.GutigWeightDependence, 0.5, 0.5)])
def test_stdp_follows_its_rule(fraction, before, after, dependence, up, down):
    target = cells(1, sim.IF_curr_delta)
    sim.connect(firing([19.0]), target, 100, 1.0)
    synapse = stdp(dependence(0, 0.02), weight=0.005, delay=1, dendritic_delay_fraction=fraction)
    projection = sim.Projection(firing([10, 40]), target, sim.AllToAllConnector(), synapse)
    sim.run(30)
    cells(1)
    sim.run(30)
    share = 0.25 + 0.1 * 0.75 ** up * np.exp(-before / 10)
    share -= 0.2 * share ** down * np.exp(-after / 30)
    assert projection[0].weight == pytest.approx(0.02 * share, rel=1e-4)
    sim.reset()
    assert projection[0].weight == 0.005


def test_setting_one_learned_weight_leaves_the_others():
    projection = sim.Projection(firing([5], [9]), cells(1, i_offset=1.0), sim.AllToAllConnector(), stdp(weight=0.01))
    sim.run(30)
    learned = projection[1].weight
    projection[0].weight = 0.015625
    projection.set(delay=2.0, A_plus=0.3)
    sim.run(1)
    assert learned > 0.01 and projection.get("weight", "list", with_address=False) == [0.015625, learned]


def test_each_synapse_depresses_by_its_own_parameters():
    targets = counters(3)
    synapse = sim.TsodyksMarkramSynapse(weight=2, delay=1, tau_rec=50)
    projection = sim.Projection(firing([1, 11]), targets, sim.AllToAllConnector(), synapse)
    used = np.array([0.2, 0.7, 0.2])
    projection.set(U=used)
    sim.run(15)
    assert np.allclose(v(targets)[-1], 2 * used * (2 - used * np.exp(-10 / 50)), atol=1e-5)
    with pytest.raises(NotImplementedError, match="after time 0"):
        projection[0].U = 0.3


def test_a_reset_brings_new_noise_and_keeps_the_wiring():
    noise, targets = cells(5, sim.SpikeSourcePoisson, rate=100), counters(8)
    noise.record("spikes")
    synapse = sim.StaticSynapse(weight=sim.RandomDistribution("uniform", (1, 2)))
    projection = sim.Projection(noise, targets, sim.FixedProbabilityConnector(0.5), synapse)
    noise.set(duration=90)
    for _ in range(2):
        sim.run(100)
        sim.reset()
    counts = [[*map(len, segment.spiketrains)] for segment in noise.get_data().segments]
    assert counts[0] != counts[1]
    assert all(np.allclose(v(targets, trial)[-1], counts[trial] @ matrix(projection), atol=1e-3) for trial in (0, 1))


@pytest.mark.parametrize("background", [True, False])
def test_private_poisson_drive_has_no_gap_when_its_rate_changes(background):
    sim.setup(threads=1, background=background)
    drive, targets = cells(400, sim.SpikeSourcePoisson, rate=10_000), counters(400)
    sim.Projection(drive, targets, sim.OneToOneConnector(), sim.StaticSynapse(weight=1, delay=2))
    sim.run(5)
    drive.set(rate=30_000)
    sim.run(5)
    expected = np.repeat([1 if background else 0, 1, 3], [20, 50, 30])
    assert np.allclose(np.diff(v(targets).mean(1)), expected, atol=0.4)


def test_wiring_is_the_same_while_a_background_stands_in_and_afterwards():
    drive, sources, targets = cells(7, sim.SpikeSourcePoisson, rate=1e4), firing(*[[1, 11]] * 20), counters(7)
    private = sim.Projection(drive, targets, sim.OneToOneConnector(), sim.StaticSynapse(weight=0, delay=1))
    synapse = sim.StaticSynapse(weight=sim.RandomDistribution("uniform", (1, 2)))
    made = [sim.Projection(sources, targets, CONNECTORS[name](), synapse) for name in ("probability", "pre", "total")]
    sums = sum(matrix(each).sum(0) for each in made)
    sim.run(10)
    drive.record("spikes")
    sim.run(10)
    assert np.allclose(v(targets)[[100, 200]], [sums, 2 * sums], atol=1e-3)
    assert drive.mean_spike_count() == pytest.approx(100, abs=15) and np.array_equal(matrix(private), np.zeros((7, 7)))


def busy_net(machine, threads=1):
    sim.setup(machine=machine, threads=threads)
    net = cells(40, i_offset=lambda i: 1 + i / 20)
    sim.Projection(net, net, sim.FixedProbabilityConnector(0.2), sim.StaticSynapse(weight=0.1, delay=1))
    net.record("v")
    return net


def test_the_machine_and_the_threads_change_no_result():
    results = []
    for machine, threads in [(None, 1), (MACHINE, 2)]:
        net = busy_net(machine, threads)
        sim.run(50)
        results.append(v(net))
    assert np.array_equal(*results)


def test_traffic_adds_up_across_rebuilds():
    busy_net(MACHINE)
    sim.run(60)
    whole = sim.get_traffic()
    net = busy_net(MACHINE)
    for _ in range(3):
        sim.run(20)
        sim.Projection(net, net, sim.FixedProbabilityConnector(0))
    parts = sim.get_traffic()
    assert whole["packets"] > 0 and parts.keys() == whole.keys()
    assert all(parts[key] == whole[key] for key in ("packets", "hops", "bytes", "operations"))
    assert parts["simulated_seconds"] == pytest.approx(whole["simulated_seconds"], rel=0.01)
    for key in ("links", "pes"):
        assert parts[key] == [pytest.approx(row, rel=0.01, abs=1e-3 * (key == "pes")) for row in whole[key]]
    sim.reset()
    assert sim.get_traffic()["packets"] == 0


def test_the_least_delay_is_found_unless_it_was_given():
    sim.connect(cells(2), cells(2), 1, 0.7)
    assert sim.get_min_delay() == 0.7
    sim.setup(min_delay=0.5)
    assert sim.connect(cells(1), cells(1))[0].delay == sim.get_min_delay() == 0.5


def join(synapse=None, connector=None, model=sim.IF_curr_exp, **keys):
    return sim.Projection(cells(2), cells(2, model), connector or sim.AllToAllConnector(), synapse, **keys)


@pytest.mark.parametrize("attempt, error, words", [
    (lambda: join(sim.StaticSynapse(weight=1), receptor_type="inhibitory"), errors.ConnectionError, "negative"),
    (lambda: join(model=sim.IF_cond_exp).set(weight=-1), errors.ConnectionError, "conductance"),
    (lambda: join(sim.StaticSynapse(delay=0)), errors.ConnectionError, "min_delay"),
    (lambda: join().set(delay=1e5), errors.ConnectionError, "max_delay"),
    (lambda: join().set(weight=np.full((2, 2), np.nan)), errors.InvalidWeightError, "weight"),
    (lambda: join().set(weight=[1, 2, 3]), errors.InvalidDimensionsError, "4 pairs"),
    (lambda: join().get("U", "list"), errors.NonExistentParameterError, "U"),
    (lambda: join(connector=sim.FromListConnector([(0, 2)])), errors.ConnectionError, "target index 2"),
    (lambda: join(model=sim.SpikeSourcePoisson), errors.ConnectionError, "spike sources"),
    (lambda: join(mock.StaticSynapse(delay=1)), errors.InvalidModelError, "StaticSynapse"),
    (lambda: join(source="axon"), NotImplementedError, "axon"),
    (lambda: join(stdp(weight=1), label="mine") and sim.run(1), errors.ConnectionError, "mine: .* w_max"),
    (lambda: stdp(dendritic_delay_fraction=0.5), NotImplementedError, "dendritic_delay_fraction"),
    (lambda: sim.ElectricalSynapse(), NotImplementedError, "ElectricalSynapse"),
])
def test_what_cannot_be_done_is_refused_by_name(attempt, error, words):
    with pytest.raises(error, match=words):
        attempt()
