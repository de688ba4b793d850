// Every model resumes from any step, on any machine, with the findings of an undisturbed run.

#include "helpers/experiments.hpp"

namespace ganglion::test::resume_test {
namespace {

const std::string labelled = "data = { train = " + as_toml(random_floats(21, 1), 3) +
                             ", train_labels = [0, 1, 2, 0, 1, 2, 0], scale = 'standard' }\n";
const std::string signs = "data = { train = " + as_toml(random_signs(36, 2), 12) +
                          ", test = " + as_toml(random_signs(24, 3), 12) + " }\n";
const std::string exclusive_or = "data.train = [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]\n";

const std::map<std::string, std::string> experiments{
    {"som", labelled + "model = { kind = 'som', rows = 3, cols = 3, iterations = 12 }"},
    {"backprop",
     labelled + "model = { kind = 'backprop', hidden = [5], epochs = 4, batch = 3, decay = 0.5 }"},
    {"hopfield", signs + "model.kind = 'hopfield'\nrun = { steps = 9, mode = 'asynchronous' }"},
    {"hopfield to its end", signs + "model.kind = 'hopfield'\nrun.until = 'fixpoint'"},
    {"bam", signs + "model = { kind = 'bam', inputs = 7 }\nrun.mode = 'random-serial'"},
    {"boltzmann",
     exclusive_or +
         "model = { kind = 'boltzmann', hidden = 2, updates = 3, sweeps = 3, batch = 4 }"},
    {"recurrent", exclusive_or + R"(
       run = { mode = 'bounded', bound = 2 }
       [model]
       kind = 'recurrent-backprop'
       slabs = [2, 2, 1]
       bundles = [[1, 0, 100], [2, 1, 100]]
       input_slab = 0
       output_slab = 2
       iterations = 2
       check_every = 3
       settle_tolerance = 0.05)"},
    {"colouring",
     "model = { kind = 'colouring', colours = 2, graph = [[0, 1], [1, 2], [2, 0]] }\nrun.steps = "
     "8"},
    {"cycling network", R"(
       model.kind = 'network'
       run.steps = 11
       layer = [{ name = 'a', unit = 'linear', size = 4, initial = [1, 0, 0, 0] }]
       connect = [{ from = 'a', to = 'a', pattern = 'edges', file = [[0, 1], [1, 2], [2, 3], [3, 0]] }])"}};

std::vector<std::pair<double, double>> points_of_charts(const outcome& found) {
  std::vector<std::pair<double, double>> points;
  for (const titled_figure& drawn : found.findings.figures) {
    if (const auto* chart = std::get_if<figure::chart>(&drawn.figure)) {
      for (const figure::point point : chart->series.front().points) {
        points.emplace_back(point.x, point.y);
      }
    }
  }
  return points;
}

void check_same(const outcome& resumed, const outcome& whole) {
  CHECK(resumed.digest == whole.digest);
  CHECK(resumed.steps == whole.steps);
  CHECK(resumed.is_complete);
  CHECK(std::ranges::equal(resumed.findings.results, whole.findings.results, {}, &finding::value,
                           &finding::value));
  CHECK(points_of_charts(resumed) == points_of_charts(whole));
  for (const named_array& array : whole.findings.arrays) {
    CHECK(same_bits(resumed.values(array.name), array.values));
  }
}

const std::string slow_machine =
    "machine={topology='extended-hypercube', k=1, levels=2, placement='cyclic', "
    "cost={operation=1e-6, "
    "update=1e-6, startup=1e-6, latency=2e-5, jitter=1, relay=true, buffer=3}}";

TEST_CASE("each model gives its synchronous findings under the simulated clock with bound 0") {
  for (const auto& entry : experiments) {
    INFO(entry.first);
    const outcome plain = run(entry.second, {"run.mode=synchronous"});
    for (const std::string grain : {"machine.grain=pe", "machine.grain=unit"}) {
      outcome timed =
          run(entry.second, {"run.mode=synchronous", "run.clock=simulated", slow_machine, grain});
      std::erase_if(timed.findings.results,
                    [](const finding& each) { return each.name.ends_with("_seconds"); });
      check_same(timed, plain);
      CHECK(timed.staleness->max == 0);
    }
  }
}

TEST_CASE("each model resumes under the simulated clock with its packets in flight") {
  const auto file = scratch_path("timed.ckpt");
  for (const auto& entry : experiments) {
    const bool takes_modes = entry.first != "som" && entry.first != "backprop";
    for (const std::string mode : {"synchronous", "bounded", "asynchronous"}) {
      INFO(entry.first, ", ", mode);
      overrides keys{"run.mode=" + mode, "run.clock=simulated", slow_machine};
      if (takes_modes) {
        keys.emplace_back("run.bound=2");
      } else if (mode != "synchronous") {
        continue;
      }
      const outcome whole = run(entry.second, keys);
      for (std::uint64_t step = 0; step <= whole.steps; step += 1 + whole.steps / 8) {
        INFO(step);
        run(entry.second, keys, {}, {.file = file, .stop_after = step});
        const outcome resumed = run(entry.second, keys, {}, {.resume = file});
        check_same(resumed, whole);
        CHECK(resumed.traffic.cost->seconds == whole.traffic.cost->seconds);
        CHECK(resumed.traffic.cost->joules == whole.traffic.cost->joules);
        CHECK(resumed.staleness->mean == whole.staleness->mean);
      }
    }
  }
}

TEST_CASE("each model resumes after every one of its steps") {
  const auto file = scratch_path("each.ckpt");
  for (const auto& entry : experiments) {
    const std::string& toml = entry.second;
    const outcome whole = run(toml);
    REQUIRE(whole.steps > 1);
    for (std::uint64_t step = 0; step <= whole.steps; ++step) {
      INFO(entry.first, ", after step ", step);
      const outcome part = run(toml, {"machine.pes=2"}, {}, {.file = file, .stop_after = step});
      CHECK(part.steps == step);
      CHECK(part.is_complete == (step == whole.steps));
      const outcome resumed = run(toml, {}, {}, {.resume = file});
      CHECK(resumed.resumed_after == step);
      check_same(resumed, whole);
    }
  }
}

TEST_CASE("each model goes from machine to machine and its checkpoints hold no trace of them") {
  for (const auto& entry : experiments) {
    INFO(entry.first);
    const std::string& toml = entry.second;
    const outcome whole = run(toml);
    const auto first = scratch_path("first.ckpt");
    const auto second = scratch_path("second.ckpt");
    run(toml, {}, {}, {.file = second, .stop_after = whole.steps - 1});
    const std::string unresumed = read_file(second);
    run(toml, {}, {}, {.file = first, .stop_after = whole.steps / 2});
    for_each(all_rigs(), [&](const rig& each) {
      run_on(each, toml, {}, {.file = second, .stop_after = whole.steps - 1, .resume = first});
      CHECK(read_file(second) == unresumed);
    });
    check_same(run(toml, {}, {}, {.resume = second}), whole);
  }
}

TEST_CASE("saving often changes neither the result nor the traffic") {
  for (const auto& entry : experiments) {
    INFO(entry.first);
    const overrides machine{"machine={ pes = 3, cost = { preset = 'transputer' } }"};
    const outcome whole = run(entry.second, machine);
    const outcome saved =
        run(entry.second, machine, {}, {.file = scratch_path("often.ckpt"), .every = 2});
    check_same(saved, whole);
    CHECK(saved.traffic.bytes == whole.traffic.bytes);
    CHECK(saved.traffic.cost->seconds == whole.traffic.cost->seconds);
  }
}

TEST_CASE("a wish to stop saves first whenever it comes") {
  const auto file = scratch_path("stopped.ckpt");
  for (const auto& entry : experiments) {
    const outcome whole = run(entry.second);
    for (const int patience : {0, 1, 2, 3, 5, 8}) {
      INFO(entry.first, ", at the wish number ", patience);
      std::filesystem::remove(file);
      int asked = 0;
      message_of<interrupted>([&] {
        run(entry.second, {}, {.should_stop = [&] { return ++asked > patience; }}, {.file = file});
      });
      check_same(run(entry.second, {}, {}, {.resume = file}), whole);
    }
  }
}

}  // namespace
}  // namespace ganglion::test::resume_test
