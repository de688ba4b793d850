#include <cmath>

#include "helpers/experiments.hpp"

namespace ganglion::test::recurrent_test {
namespace {

using doubles = std::vector<double>;
using floats = std::vector<float>;

/// Units 0 and 1 are the input or visible slab, 2 to 4 hidden, and 5 and 6 the mapping's outputs.
/// Every slab is on a cycle.
constexpr auto cyclic = R"([model]
kind = "recurrent-backprop"
slabs = [2, 3, 2]
bundles = [[1, 0, 100], [1, 1, 70], [2, 1, 100], [1, 2, 60], [0, 2, 100], [2, 2, 100], [0, 0, 100]]
iterations = 1
settle_tolerance = 1e-6
)";
const floats rows{0.2F, 0.9F, 1, 0, 0.7F, 0.1F, 0.3F, 0.8F, 1, 1, 0, 0.5F};

overrides as_net(bool is_memory) {
  if (is_memory) {
    return {"model.net=memory", "data.train=" + as_toml(rows, 2)};
  }
  return {"model.output_slab=2", "data.train=" + as_toml(rows, 4)};
}

overrides operator+(overrides keys, const std::string& more) {
  keys.push_back(more);
  return keys;
}

/// `table` has rows of source, target and weight.
doubles steady_state(const doubles& table, const float* row, bool is_memory) {
  doubles x(7, 0.5);
  for (int step = 0; step < 200; ++step) {
    doubles sums(7);
    for (std::size_t at = 0; at < table.size(); at += 3) {
      const auto source = static_cast<std::size_t>(table[at]);
      sums[static_cast<std::size_t>(table[at + 1])] +=
          table[at + 2] * (is_memory && source < 2 ? row[source] : x[source]);
    }
    for (std::size_t unit = 0; unit < x.size(); ++unit) {
      x[unit] = 1 / (1 + std::exp(-sums[unit])) + (!is_memory && unit < 2 ? row[unit] : 0);
    }
  }
  return x;
}

/// Half the squared error.
double energy(const doubles& table, bool is_memory) {
  double total = 0;
  for (std::size_t first = 0; first < rows.size(); first += is_memory ? 2 : 4) {
    const doubles x = steady_state(table, &rows[first], is_memory);
    for (const std::size_t output : {0, 1}) {
      const double miss =
          is_memory ? rows[first + output] - x[output] : rows[first + 2 + output] - x[5 + output];
      total += miss * miss / 2;
    }
  }
  return total;
}

/// Minus the gradient, in the places of the weights.
doubles downhill(const floats& weights, bool is_memory) {
  doubles slopes(weights.size());
  for (std::size_t at = 2; at < weights.size(); at += 3) {
    doubles moved(weights.begin(), weights.end());
    moved[at] -= 1e-5;
    const double before = energy(moved, is_memory);
    moved[at] += 2e-5;
    slopes[at] = (before - energy(moved, is_memory)) / 2e-5;
  }
  return slopes;
}

TEST_CASE("the scan scheme starts from the slabs' weights and learns as they do") {
  for (const bool is_memory : {false, true}) {
    const overrides slabs = as_net(is_memory);
    const overrides scan = slabs + "model.scheme=scan";
    CHECK(run(cyclic, scan + "model.iterations=0").values("weights") ==
          run(cyclic, slabs + "model.iterations=0").values("weights"));
    const outcome wanted = run(cyclic, slabs + "model.iterations=4");
    const outcome found = run(cyclic, scan + "model.iterations=4");
    for (const auto* name : {"weights", "outputs"}) {
      check_close(found.values(name),
                  doubles(wanted.values(name).begin(), wanted.values(name).end()), 1e-4);
    }
    CHECK(found.result<std::int64_t>("virtual_processors") ==
          7 + 2 * std::ssize(found.values("weights")) / 3);
    CHECK(same_bits(
        run(cyclic, scan + "model.iterations=4" + "model.scan_stages=7").values("weights"),
        found.values("weights")));
  }
  check_holds(refusal(cyclic, as_net(false) + "model.scheme=scan" + "run.mode=asynchronous"),
              {"model.scheme", "synchronous"});
}

TEST_CASE("the scan scheme gives the same bits on every machine") {
  const overrides scan = as_net(false) + "model.scheme=scan" + "model.settle_tolerance=0.05";
  run_everywhere(cyclic, scan);
  const outcome found = run(cyclic, scan + "machine={pes=7, failed_pes=[2], placement='virtual'}");
  const auto cells = found.result<std::int64_t>("virtual_processors");
  REQUIRE((cells > 6 * 8 && cells <= 6 * 16));
  CHECK(found.result<std::int64_t>("vp_ratio") == 16);
  CHECK(found.actors.most_units == 16);
  CHECK(found.digest == run(cyclic, scan).digest);
}

TEST_CASE("updates follow the gradient of finite differences, and add the one before") {
  for (const bool is_memory : {false, true}) {
    for (const std::string mode : {"synchronous", "random-serial", "asynchronous"}) {
      INFO(mode, is_memory);
      floats weights = run(cyclic, as_net(is_memory) + "model.iterations=0").values("weights");
      doubles last(weights.size());
      for (const std::string iterations : {"1", "2", "3"}) {
        const doubles slopes = downhill(weights, is_memory);
        doubles wanted;
        for (std::size_t at = 0; at < weights.size(); ++at) {
          wanted.push_back(weights[at] + 0.25 * slopes[at] + 0.9 * last[at]);
        }
        weights = run(cyclic,
                      as_net(is_memory) + ("model.iterations=" + iterations) + ("run.mode=" + mode))
                      .values("weights");
        check_close(weights, wanted, 5e-6);
        last = slopes;
      }
    }
  }
}

TEST_CASE("a recurrent net gives the same bits on every machine, with and without slots") {
  for (const overrides& keys :
       {as_net(false) + "model.iterations=2", as_net(true) + "run.mode=bounded" + "run.bound=2"}) {
    CHECK(run_everywhere(cyclic, keys).digest ==
          run(cyclic, keys + "machine={topology='grid', rows=4, cols=5, routing='slots'}").digest);
  }
}

constexpr auto inclusive_or = R"([model]
kind = "recurrent-backprop"
slabs = [2, 1, 1, 1]
output_slab = 2
bundles = [[1, 0, 100], [2, 0, 100], [2, 1, 100], [1, 3, 100], [2, 3, 100], [3, 3, 100]]
[data]
train = [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 1]]
)";

TEST_CASE("the inclusive or ends as in Deprit's Table A1, also under the free clock") {
  for (const overrides& keys :
       {overrides{}, {"run={mode='bounded', bound=3, clock='free'}", "machine.pes=2"}}) {
    const outcome found = run(inclusive_or, keys);
    CHECK(found.result<bool>("converged"));
    CHECK(std::abs(found.result<std::int64_t>("iterations") - 301) < 35);
    CHECK(std::fabs(found.result("error") - 0.2245) < 0.005);
    check_close(found.values("outputs"), doubles{0.09965, 0.93863, 0.93809, 0.99913}, 0.003);
    CHECK(found.notes.empty());
  }
}

TEST_CASE("targets may be labels, and test rows need none") {
  const overrides brief{"model.iterations=9"};
  const outcome plain = run(inclusive_or, brief);
  CHECK(run(inclusive_or, brief + "data.label=3").digest == plain.digest);
  CHECK(run(inclusive_or, brief + "data={train=[[0, 0], [0, 1], [1, 0], [1, 1]], "
                                  "train_labels=['no', 'yes', 'yes', 'yes']}")
            .digest == plain.digest);
  CHECK(run(inclusive_or,
            brief + "data={train=[[0, 0], [0, 1], [1, 0], [1, 1]], train_labels=[1, 2, 2, 2]}")
            .digest == plain.digest);
  CHECK(run(inclusive_or,
            brief + "data={train=[[0, 0, 0], [0, 8, 1], [8, 0, 1], [8, 8, 1]], scale=8}")
            .digest == plain.digest);
  const outcome asked = run(inclusive_or, brief + "data.test=[[1, 0]]");
  CHECK(asked.values("outputs")[0] == doctest::Approx(plain.values("outputs")[2]));
  CHECK_THROWS(asked.result("accuracy"));
}

TEST_CASE("a net that does not learn, or does not settle, says so") {
  const outcome slow = run(inclusive_or, {"model.iterations=5"});
  CHECK((!slow.result<bool>("converged") && slow.result<bool>("settled")));
  check_holds(slow.notes.at(0), {"not learnt", "5 iterations"});

  // A large step gives a unit strong inhibition from itself, so it swings. Damping calms it.
  const std::string swinging =
      R"(model = { kind = "recurrent-backprop", slabs = [1], output_slab = 0, bundles = [[0, 0, 100]], rate = 300, momentum = 0, iterations = 2 }
                                  data.train = [[0, 0.1]])";
  const outcome restless = run(swinging);
  CHECK((!restless.result<bool>("converged") && !restless.result<bool>("settled")));
  check_holds(restless.notes.at(0), {"activity in iteration 2 did not settle within 1,000 steps"});
  CHECK(run(swinging, {"model.time_step=0.1"}).result<bool>("settled"));
  check_holds(message_of<run_error>([] { run(inclusive_or, {"model.momentum=1e38"}); }),
              {"diverged"});
}

TEST_CASE("slabs, bundles and rows that do not fit are refused") {
  const auto refused = [](const std::string& change) { return refusal(inclusive_or, {change}); };
  check_holds(refused("model.slabs=[]"), {"model.slabs", "1 to 4096 slabs"});
  check_holds(refused("model.slabs=[2, 0, 1, 1]"), {"model.slabs"});
  check_holds(refused("model.output_slab=4"), {"model.output_slab", "3"});
  check_holds(refused("model.bundles=[[1, 4, 100]]"), {"model.bundles", "3"});
  check_holds(refused("model.bundles=[[1, 0, 101]]"), {"model.bundles", "100"});
  check_holds(refused("model.bundles=[1, 0, 100]"), {"[to, from, percent]"});
  check_holds(refused("model.bundles=[[1, 0, 9], [1, 0, 9]]"), {"already"});
  check_holds(refused("model.net=memory"), {"model.output_slab", "remove"});
  check_holds(refused("data.train=[[0, 1]]"), {"2 columns", "2 inputs and then 1 target"});
  check_holds(refused("data.train=[[0, 1, -1]]"), {"row 1 has the target -1"});
}

}  // namespace
}  // namespace ganglion::test::recurrent_test
