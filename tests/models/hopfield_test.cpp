#include "helpers/experiments.hpp"

namespace ganglion::test::hopfield_test {
namespace {

using floats = std::vector<float>;
constexpr std::size_t size = 40;
constexpr auto memory = "model.kind = 'hopfield'\nrun.steps = 6";

overrides with_rows(const floats& patterns, const floats& probes, const std::string& mode) {
  return {"data.train=" + as_toml(patterns, size), "data.test=" + as_toml(probes, size),
          "run.mode=" + mode, "run.bound=2"};
}

/// The sum of outer products, with a zero diagonal.
std::vector<double> hebb(const floats& patterns) {
  std::vector<double> weights(size * size);
  for (std::size_t first = 0; first < patterns.size(); first += size) {
    for (std::size_t pair = 0; pair < weights.size(); ++pair) {
      weights[pair] += pair / size == pair % size
                           ? 0
                           : patterns[first + pair / size] * patterns[first + pair % size];
    }
  }
  return weights;
}

TEST_CASE("recall and energy agree with a plain serial loop on every machine") {
  const floats patterns = random_signs(300 * size, 1);  // More than one batch.
  floats y = random_signs(size, 2);
  const outcome found = run_everywhere(memory, with_rows(patterns, y, "serial"));
  const auto weights = hebb(patterns);
  const auto input_of = [&](std::size_t unit) {
    double sum = 0;
    for (std::size_t source = 0; source < size; ++source) {
      sum += weights[unit * size + source] * y[source];
    }
    return sum;
  };
  for (std::size_t step = 0; step <= 6; ++step) {
    double energy = 0;
    for (std::size_t unit = 0; unit < size; ++unit) {
      energy -= input_of(unit) * y[unit] / 2;
    }
    CHECK(found.values("energy").at(step) == energy);
    for (std::size_t unit = 0; unit < size && step < 6; ++unit) {
      y[unit] = input_of(unit) == 0 ? y[unit] : input_of(unit) > 0 ? 1.0F : -1.0F;
    }
  }
  CHECK(found.values("recalled") == y);
  CHECK(found.steps == 6);
}

TEST_CASE("energy never rises in the serial modes") {
  constexpr std::size_t probes = 25;
  for (const std::string mode : {"serial", "random-serial"}) {
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
      const floats energy = run(memory, with_rows(random_signs(12 * size, seed),
                                                  random_signs(probes * size, seed + 50), mode))
                                .values("energy");
      REQUIRE(energy.size() == 7 * probes);
      for (std::size_t index = probes; index < energy.size(); ++index) {
        CHECK(energy[index] <= energy[index - probes]);
      }
      CHECK(energy.back() < energy[probes - 1]);
    }
  }
}

TEST_CASE("storing A and then B equals storing both") {
  constexpr layer_id cells{0};
  network net;
  net.add({"cells", "sign", size});
  const channel_id rows = net.feed<float>("pattern", size);
  net.connect({net.output(cells, "y"), cells, "in", pattern::others{}, 0.0F});
  net.connect({rows, cells, "given", pattern::one_to_one{}});
  net.reserve_lanes(7);
  const floats all = random_signs(7 * size, 3);
  const auto store = [&](host& running, std::size_t first, std::size_t count) {
    running.set_lanes(count);
    const auto fill = [&](auto, auto lanes) {
      std::copy_n(&all[first * size], lanes.size(), lanes.begin());
    };
    running.repeat({{{{cells, "take"}}, {{cells, "store"}}}, {}, {feeder::of<float>(rows, fill)}},
                   1);
  };
  for_each(all_rigs(), [&](const rig& each) {
    const auto weights_after = [&](const std::vector<std::size_t>& counts) {
      host running(net, each.hardware, builtin_types(), 1, each.options);
      std::size_t first = 0;
      for (const std::size_t count : counts) {
        store(running, std::exchange(first, first + count), count);
      }
      return read(running, cells, "in.weights");
    };
    const floats in_turn = weights_after({3, 4});
    CHECK(in_turn == weights_after({7}));
    CHECK(in_turn.front() == hebb(all)[1]);
  });
}

TEST_CASE("a few memories are restored in every mode and under the free clock") {
  const floats patterns = random_signs(2 * size, 4);
  floats probes = patterns;
  for (std::size_t index = 0; index < probes.size(); index += 7) {
    probes[index] = index % 2 == 0 ? -probes[index] : 0;
  }
  for (const std::string mode :
       {"synchronous", "serial", "random-serial", "bounded", "asynchronous"}) {
    overrides changes = with_rows(patterns, probes, mode);
    CHECK(run_everywhere(memory, changes).values("recalled") == patterns);
    changes.emplace_back(mode == "bounded" ? "run.clock=free" : "run.until=fixpoint");
    const outcome found = run(memory, changes);
    CHECK(found.result("restored") == 1);
    CHECK(found.result<std::string>("state") == "fixpoint");
  }
}

TEST_CASE("patterns are signs or bits and anything else is refused by its place") {
  const std::uint64_t digest = run(memory, {"data.train=[[1, -1, 1], [-1, -1, 1]]"}).digest;
  CHECK(run(memory, {"data.train=[[1, 0, 1], [0, 0, 1]]"}).digest == digest);
  CHECK(run(memory, {"data.train=[[200, 3, 99], [0, 50, 51]]", "model.threshold=50"}).digest ==
        digest);
  check_holds(refusal(memory, {"data.train=[[1, 0, 1], [0, 2, 1]]"}),
              {"data.train", "row 2", "column 2", "model.threshold"});
  check_holds(refusal(memory, {"data.train=[[1, 0, -1]]"}), {"row 1 holds 0"});
}

TEST_CASE("a probe of 0 and 1 is coded as the patterns are") {
  const auto start = [](const std::string& pattern, const std::string& probe) {
    return run(memory, {"data.train=[" + pattern + "]", "data.test=[" + probe + "]", "run.steps=0"})
        .values("recalled");
  };
  CHECK(start("[1, -1, 1]", "[1, 0, 1]") == floats{1, 0, 1});
  CHECK(start("[1, -1, 1]", "[1, 0, 0.5]") == floats{1, -1, 0});
  CHECK(start("[1, 0, 1]", "[1, 0, 1]") == floats{1, -1, 1});
  CHECK(start("[1, 0, 1]", "[1, 0, -1]") == floats{1, 0, -1});
}

}  // namespace
}  // namespace ganglion::test::hopfield_test
