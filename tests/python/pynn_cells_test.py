"""Cells, current sources, recording and the control of runs, through PyNN."""
import doctest
import pickle

import numpy as np
import pytest

pytest.importorskip("pyNN")
import ganglion  # noqa: E402
import ganglion.pynn as sim  # noqa: E402
from ganglion.pynn import injection  # noqa: E402
from pyNN import errors, mock  # noqa: E402


@pytest.fixture(autouse=True)
def new_net():
    sim.setup(threads=1)


def recorded(size=1, model=sim.IF_curr_exp, **parameters):
    cells = sim.Population(size, model(**parameters))
    cells.record(["v", "spikes"])
    return cells


def signal(cells, name="v", segment=0):
    return cells.get_data().segments[segment].filter(name=name)[0].magnitude


def trains(cells, segment=0):
    return [train.magnitude.tolist() for train in cells.get_data().segments[segment].spiketrains]


def response(currents):
    """The exact potential of a default cell, where currents[s] flows from step s to the next."""
    v, kept = [0.0], np.exp(-0.1 / 20)
    for current in currents:
        v.append(v[-1] * kept + 20 * current * (1 - kept))
    return np.array(v) - 65


def test_the_package_s_example_holds():
    assert doctest.testmod(sim) == (0, 6)


@pytest.mark.parametrize("name", [name for name in sim.list_standard_models() if "Source" not in name])
def test_a_cell_with_pynn_s_defaults_is_the_runtime_s_with_its_own(name):
    model = getattr(sim, name)
    current = 0.01 if name == "Izhikevich" else 1.0
    cells = recorded(model=model, i_offset=current)
    sim.run(100)
    layer = {"name": "a", "unit": model.unit, "size": 1, "i_offset": current}
    with ganglion.Simulation({"model": {"kind": "spiking"}, "run": {"duration": 100}, "layer": [layer]}) as direct:
        v = direct.record("a.v")
        direct.run()
        assert np.array_equal(signal(cells), v.values)
        assert len(direct.spikes()) > 0 and np.allclose(trains(cells)[0], direct.spikes()[:, 0] / 10)


def test_parameters_take_lists_functions_and_distributions_through_views():
    cells = sim.Population(6, sim.IF_cond_exp(tau_m=lambda i: 10.0 + i))
    cells[::-1][:2].set(cm=[0.5, 0.25])
    cells[0].tau_syn_E = 3.0
    (cells[:2] + cells[4:]).set(v_rest=-60.0)
    cells.set(i_offset=sim.RandomDistribution("uniform", (0, 1), rng=sim.NumpyRNG(3)))
    assert cells.get("tau_m").tolist() == [10, 11, 12, 13, 14, 15]
    assert cells.get("cm").tolist() == [1, 1, 1, 1, 0.25, 0.5]
    assert cells.get("v_rest").tolist() == [-60, -60, -65, -65, -60, -60]
    assert (cells[0].tau_syn_E, cells[1:].get("tau_syn_E")) == (3, 5)
    assert np.array_equal(cells.get("i_offset"), np.random.RandomState(3).uniform(size=6))


def test_a_signal_starts_with_the_first_values():
    cells = recorded(3, sim.IF_cond_exp)
    cells.record("gsyn_exc")
    cells.initialize(v=sim.RandomDistribution("normal", (-60, 2), rng=sim.NumpyRNG(1)), gsyn_exc=0.125)
    cells[1:2].initialize(v=-70.0)
    cells[2].set_initial_value("v", -71.0)
    sim.run(1)
    assert signal(cells).shape == (11, 3) and signal(cells, "gsyn_exc")[0].tolist() == [0.125] * 3
    assert signal(cells)[0].tolist() == pytest.approx([cells[0].get_initial_value("v"), -70, -71])


def test_parameters_and_state_change_between_runs():
    cells = recorded(2, i_offset=0.2)
    sim.run(5)
    cells.set(i_offset=0.5)
    cells[1:].initialize(v=-65.0)
    sim.run(5)
    assert np.allclose(signal(cells)[:, 0], response([0.2] * 50 + [0.5] * 50), atol=1e-3)
    assert np.allclose(signal(cells)[51:, 1], response([0.5] * 50)[1:], atol=1e-3)


def test_a_meaningless_parameter_is_refused_by_label_and_can_be_mended():
    cells = sim.Population(1, sim.IF_curr_exp(tau_m=-1), label="mine")
    for time in (1, 2):
        with pytest.raises(errors.InvalidParameterValueError, match="mine: tau_m"):
            sim.run(1)
        cells.set(tau_m=10, v_thresh=np.inf)
        assert sim.run(1) == time
        cells.set(tau_m=-1)


def test_spike_times_can_be_replaced_between_runs():
    sources = sim.Population(2, sim.SpikeSourceArray(spike_times=[[0, 1.2, 10], []]))
    sources.record("spikes")
    sim.run(10)
    sources.set(spike_times=[sim.Sequence([0, 10, 10.1]), sim.Sequence([12, 20, 21])])
    sim.run(10)
    assert trains(sources) == [[0, 1.2, 10, 10.1], [12, 20]]
    assert sources[1].spike_times == sim.Sequence([12, 20, 21])
    assert list(sources.get_spike_counts().values()) == [4, 2]


def test_poisson_sources_keep_their_rate_and_window_and_follow_the_seed():
    def spikes(seed):
        sim.setup(seed=seed, threads=1)
        sources = sim.Population(50, sim.SpikeSourcePoisson(rate=200, start=1000, duration=500))
        sources.record("spikes")
        sim.run(2500)
        return np.concatenate(trains(sources))

    first = spikes(1)
    assert 1000 < first.min() and first.max() <= 1500 and abs(len(first) - 5000) < 300
    assert np.array_equal(first, spikes(1)) and not np.array_equal(first, spikes(2))


def test_sources_add_up_and_act_from_start_to_stop():
    cells = recorded(3, i_offset=0.1)
    sim.DCSource(amplitude=0.3, start=2, stop=7).inject_into(cells[:2])
    cells[1].inject(sim.StepCurrentSource(times=[1, 6], amplitudes=[0.2, -0.4]))
    sim.ACSource(amplitude=0.5, offset=0.1, frequency=250, phase=90, start=3, stop=9).inject_into([cells[2]])
    sim.run(4)
    sim.run(6)
    step = np.arange(100)
    dc = 0.3 * ((20 <= step) & (step < 70))
    ac = (0.1 + 0.5 * np.cos(2 * np.pi * (step - 30) / 40)) * ((30 <= step) & (step < 90))
    for v, current in zip(signal(cells).T, [dc, dc + 0.2 * (step >= 10) - 0.6 * (step >= 60), ac]):
        assert np.allclose(v, response(0.1 + current), atol=1e-3)


def test_a_source_can_be_changed_and_recorded():
    cells, source = recorded(), sim.DCSource(amplitude=0.25)
    cells.inject(source)
    source.record()
    sim.run(1)
    source.amplitude += 0.25
    sim.Population(1, sim.IF_curr_exp())
    sim.run(1)
    assert source.get_data().magnitude.ravel().tolist() == [0.25] * 10 + [0.5] * 11
    assert np.allclose(signal(cells)[:, 0], response([0.25] * 10 + [0.5] * 10), atol=1e-3)


def test_the_times_of_a_step_source_are_rounded_and_the_last_in_a_step_holds():
    source = sim.StepCurrentSource(times=[1.01, 1.04, 2.07], amplitudes=[1, 2, 3])
    assert (source.times.tolist(), source.amplitudes.tolist()) == ([1, 2.1], [2, 3])


def test_noise_is_each_cell_s_own_and_does_not_depend_on_where_runs_end():
    def noisy(*lengths):
        sim.setup(threads=1)
        cells, source = recorded(2, v_thresh=0), sim.NoisyCurrentSource(mean=0.5, stdev=0.2, dt=0.5)
        cells.inject(source)
        source.record()
        for length in lengths:
            sim.run(length)
            source.get_data()
        return signal(cells), source.get_data().magnitude[:-1, 0]

    v, current = noisy(200)
    assert np.array_equal(v, noisy(0.2, 99.8, 100)[0]) and not np.allclose(v[:, 0], v[:, 1])
    assert np.allclose(v[:, 0], response(current), atol=1e-2)
    assert np.array_equal(current, current[::5].repeat(5))
    assert (current.mean(), current.std()) == pytest.approx((0.5, 0.2), abs=0.03)


@pytest.mark.parametrize("model", [sim.IF_curr_exp, sim.IF_cond_alpha, sim.EIF_cond_exp_isfa_ista, sim.Izhikevich])
def test_currents_act_alike_in_short_runs_and_in_series(model, monkeypatch):
    monkeypatch.setattr(injection, "SERIES_VALUES_MAX", 500)
    scale = 0.01 if model is sim.Izhikevich else 1

    def driven(*lengths):
        sim.setup(threads=1)
        some, others = recorded(3, model, i_offset=0.3 * scale), recorded(2, model)
        (some[1:] + others).inject(sim.ACSource(amplitude=scale, offset=scale, frequency=70, start=1))
        some[:2].inject(sim.NoisyCurrentSource(stdev=scale, stop=25))
        for length in lengths:
            sim.run(length)
        return signal(some + others)

    short = driven(*[1] * 40)
    assert np.abs(short - driven(40)).max() < 1e-4 and np.abs(short - driven(0, 1, 18, 1, 20)).max() < 1e-4


def test_samples_keep_their_interval_across_a_rebuild():
    cells = sim.Population(1, sim.IF_curr_exp(i_offset=0.5))
    cells.record("v", sampling_interval=1.0)
    sim.run(2.3)
    sim.Population(1, sim.IF_curr_exp())
    sim.run(3.2)
    assert np.allclose(signal(cells)[:, 0], response([0.5] * 55)[::10], atol=1e-3)


def test_a_cell_that_is_recorded_later_has_nan_until_then():
    cells = sim.Population(3, sim.IF_curr_exp())
    cells[2:].record("v")
    sim.run(1)
    cells[:1].record("v")
    sim.run(1)
    assert np.isnan(signal(cells)).sum(0).tolist() == [10, 0] and signal(cells[2:]).shape == (21, 1)


def test_clear_starts_the_data_anew_and_a_reset_keeps_what_came_since():
    cells = recorded(i_offset=1.0)
    sim.run(30)
    before = cells.get_data(clear=True).segments[0]
    sim.run(30)
    sim.reset()
    after = cells.get_data().segments[0]
    assert (before.spiketrains[0].magnitude.tolist(), trains(cells)) == ([27.8], [[55.7]])
    assert after.analogsignals[0].t_start == 30 and after.analogsignals[0].shape == (301, 1)
    assert after.analogsignals[0][0] == before.analogsignals[0][-1]


def test_a_reset_repeats_the_trial_in_a_new_segment():
    cells = recorded(2)
    cells.initialize(v=sim.RandomDistribution("uniform", (-65, -55)))
    cells.inject(sim.DCSource(amplitude=2, start=3))
    sim.run(20)
    sim.reset()
    assert sim.get_current_time() == 0
    sim.run(20)
    assert np.array_equal(signal(cells), signal(cells, segment=1)) and trains(cells) == trains(cells, 1) != [[], []]


def test_end_writes_all_parts_of_an_assembly(tmp_path):
    both = sim.Population(2, sim.IF_curr_exp(i_offset=1.0)) + sim.Population(3, sim.IF_cond_exp())
    both.record(["v", "spikes"], to_file=str(tmp_path / "end.pkl"))
    sim.run(30)
    both.write_data(str(tmp_path / "now.pkl"))
    sim.end()
    for name in ("end.pkl", "now.pkl"):
        segment = pickle.loads((tmp_path / name).read_bytes()).segments[0]
        assert np.array_equal(segment.analogsignals[0].magnitude, signal(both))
        assert [len(train) for train in segment.spiketrains] == [1, 1, 0, 0, 0]


def test_callbacks_come_at_their_times_and_a_run_ends_on_a_whole_step():
    recorded()
    times = []
    assert sim.run_until(1.04, [lambda now: times.append(now) or now + 0.5]) == 1.1
    assert times == [0, 0.5, 1, 1.1]


def test_data_outlast_the_next_setup():
    cells = recorded()
    sim.run(1)
    sim.setup(timestep=1)
    assert signal(cells).shape == (11, 1)


def test_an_option_of_another_back_end_is_named_in_a_warning():
    with pytest.warns(ganglion.Note, match="spike_precision"):
        sim.setup(spike_precision="off_grid")


@pytest.mark.parametrize("attempt, error, words", [
    (lambda: sim.HH_cond_exp(), NotImplementedError, "HH_cond_exp"),
    (lambda: sim.Population(1, mock.IF_cond_exp()), errors.InvalidModelError, "IF_cond_exp"),
    (lambda: sim.Population(0, sim.IF_cond_exp()), errors.InvalidDimensionsError, "size"),
    (lambda: recorded(2, cm=[1, 2, 3]), errors.InvalidDimensionsError, "shape"),
    (lambda: recorded(cm=np.nan), errors.InvalidParameterValueError, "cm"),
    (lambda: recorded().initialize(w=1), errors.NonExistentParameterError, "w"),
    (lambda: recorded().get("tau"), errors.NonExistentParameterError, "tau"),
    (lambda: recorded().record("gsyn_exc"), errors.RecordingError, "gsyn_exc"),
    (lambda: recorded().record("v", sampling_interval=0.25), ValueError, "multiple"),
    (lambda: recorded().get_data(), errors.NothingToWriteError, "nothing has run"),
    (lambda: sim.create(sim.SpikeSourceArray(spike_times=[2, 1])), errors.InvalidParameterValueError, "in order"),
    (lambda: sim.DCSource().inject_into(sim.create(sim.SpikeSourcePoisson())), TypeError, "spike source"),
    (lambda: sim.DCSource().get_data(), errors.NothingToWriteError, "record"),
    (lambda: sim.StepCurrentSource(times=[2, 1], amplitudes=[1, 1]), errors.InvalidParameterValueError, "rise"),
    (lambda: sim.NoisyCurrentSource(dt=0.25), errors.InvalidParameterValueError, "multiple"),
    (lambda: sim.setup(machine={"topology": "moebius"}), ganglion.InputError, "machine.topology"),
    (lambda: sim.run(1e12), ValueError, "steps"),
])
def test_what_cannot_be_done_is_refused_by_name(attempt, error, words):
    with pytest.raises(error, match=words):
        attempt()
