#include <fmt/format.h>

#include "runtime/test_units.hpp"

namespace ganglion::test::costs_test {
namespace {

constexpr auto dense = R"(model.kind = "network"
run.steps = 3
layer = [{ name = "a", unit = "tanh", size = 8, initial = 0.5 }]
connect = [{ from = "a", to = "a", pattern = "complete", weight = { uniform = [-1, 1] } }]
)";

/// Between them they have feeds, reductions, commands, a total exchange, packets for single
/// readers, and every kind of schedule.
const std::vector<std::string> experiments{
    R"(model = { kind = "som", rows = 4, cols = 5, iterations = 40 }
       data.train = [[0, 1], [1, 0], [1, 1]])",
    R"(model = { kind = "backprop", hidden = [9], epochs = 2, batch = 2 }
       data = { train = [[0, 1, 0], [1, 0, 1], [1, 1, 1]], label = 3 })",
    R"(model = { kind = "bam", inputs = 11 }
       data.train.random = [3, 20]
       run = { mode = "random-serial", steps = 2 })",
    R"(model.kind = "network"
       run = { mode = "bounded", bound = 2, steps = 9 }
       layer = [{ name = "a", unit = "stochastic", size = 50 }]
       connect = [{ from = "a", to = "a", pattern = "random", fan_in = 3 }])"};

TEST_CASE("a run on two PEs takes the time worked out for it") {
  // In each step a PE does 4 * 8 multiply-adds of 2 s, starts a packet in 3 s, and waits while the
  // other's 16 + 4 * 4 bytes take 8 s on the link and 1 s more.
  const bill cost = *run(dense, {"machine={pes=2, cost={operation=2, startup=3, bandwidth=4, "
                                 "latency=1, hop_energy=5, operation_energy=7}}"})
                         .traffic.cost;
  CHECK(cost.seconds == 3 * (64 + 3 + 9));
  CHECK(cost.mean_split().computing == 3 * 64);
  CHECK(cost.mean_split().sending == 3 * 3);
  CHECK(cost.mean_split().waiting == 3 * 9);
  CHECK(cost.joules == 3 * 2 * (32 * 5 + 32 * 7));
  CHECK(cost.busiest_link()->busy_seconds == 3 * 8);
  // One unit at a time: 8 multiply-adds, and a packet of 24 bytes (a header, a value and its
  // position) that the other PE waits for. The sender goes on meanwhile, so only every fourth
  // packet holds anything up.
  CHECK(run(dense, {"machine={pes=2, cost={operation=2, bandwidth=4}}", "run.mode=serial"})
            .traffic.cost->seconds == 3 * (8 * 16 + 2 * 6));
}

TEST_CASE("a map's step takes the time worked out for it") {
  // Under the controller of EH(1,1), the row (24 bytes) and the shared feeds go down each link.
  // Each PE measures 2 weights, its part climbs and the winner comes down (24 bytes each), and it
  // pulls 2 weights.
  const outcome found =
      run(R"(model = { kind = "som", rows = 1, cols = 2, iterations = 1 }
                               data.train = [[0, 1]]
                               machine = { topology = "extended-hypercube", k = 1, levels = 1 })",
          {"machine.cost={operation=1000, latency=100, switch_delay=10, startup=1}"});
  CHECK(found.traffic.cost->seconds == (10 + 100) + 2000 + (1 + 100) + (10 + 100) + 2000);
}

TEST_CASE("the cost model carries the very packets of the run, and all are delivered") {
  for (const std::string& toml : experiments) {
    INFO(toml);
    check_same_everywhere([&](const rig& where) {
      const outcome found =
          run(toml, {fmt::format("machine={{ {}, cost.preset = 'transputer' }}", where.table)},
              where.options);
      const traffic& sent = found.traffic;
      CHECK(sent.addressed == sent.delivered);
      CHECK(sent.addressed >= sent.packets);
      CHECK((sent.packets > 0) == (found.actors.pes > 1));
      CHECK(sent.cost->packets == sent.packets);
      CHECK(
          std::ranges::equal(sent.links, sent.cost->links, [](const auto& real, const auto& made) {
            return std::tie(real.from, real.to, real.packets, real.bytes) ==
                   std::tie(made.from, made.to, made.packets, made.bytes);
          }));
      return found.digest + sent.cost->operations;
    });
  }
}

TEST_CASE("simulated time depends on neither threads, grain nor the order of delivery") {
  for (const std::string& toml : experiments) {
    INFO(toml);
    overrides keys{"machine={topology='torus', rows=2, cols=3, placement='random'}",
                   "machine.cost={preset='transputer', latency=1e-6}"};
    const double seconds = run(toml, keys, {.threads = 1}).traffic.cost->seconds;
    CHECK(seconds > 0);
    CHECK(run(toml, keys, {.threads = 3}).traffic.cost->seconds == seconds);
    keys.emplace_back("machine.grain=unit");
    for (const std::uint64_t seed : {1, 2}) {
      CHECK(run(toml, keys, {.delivery_seed = seed}).traffic.cost->seconds == seconds);
    }
  }
}

TEST_CASE("micro-steps and edits are on the bill, and scoring is not") {
  const registry types = test_types();
  network net;
  const layer_id cells = net.add({"cells", "adder", 4});
  net.connect({net.output(cells, "y"), cells, "in"});
  host running(net, {.nodes = make_ring(2), .costs = costs{.operation = 1}}, types, 1);
  running.micro_step(everyone(1));
  CHECK(running.traffic().cost->seconds == 4);
  running.aside([&] { running.repeat(everyone(1), 5); });
  running.edit({edit::remove{{cells, 3}}});
  running.repeat(everyone(1), 1);
  CHECK(running.traffic().cost->operations == 4 + 9);
  check_holds(message_of([&] {
                running.repeat(everyone(1, {mode::asynchronous, 0, clock_kind::free}), 1);
              }),
              {"free clock", "no costs"});
}

TEST_CASE("costs are optional, and wrong ones are refused") {
  CHECK(!run(dense).traffic.cost);
  CHECK(run(dense, {"machine={pes=2, cost={}}"}).traffic.cost->seconds == 0);
  check_holds(refusal(dense, {"machine.cost.bandwidth=0"}), {"machine.cost.bandwidth"});
  check_holds(refusal(dense, {"machine.cost.latency=-1"}), {"machine.cost.latency"});
  check_holds(refusal(dense, {"machine.cost.start_up=1"}), {"did you mean 'startup'"});
  check_holds(refusal(dense, {"machine.cost.vertical.startup=1"}), {"vertical.startup", "unknown"});
  check_holds(refusal(dense, {"machine.cost.preset=transputor"}), {"'transputer'"});
  check_holds(refusal(dense, {"machine.cost={}", "run.mode=asynchronous", "run.clock=free"}),
              {"machine.cost", "free clock"});
}

}  // namespace
}  // namespace ganglion::test::costs_test
