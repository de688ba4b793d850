#include <numeric>

#include <fmt/format.h>

#include <ganglion/control.hpp>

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
       run = { mode = "bounded", bound = 0, steps = 9 }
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
      // The simulated clock gives the synchronous bits under bound 0, and needs one process.
      const bool is_refused = where.workers > 0 && toml.find("bounded") != std::string::npos;
      const outcome found =
          run(toml,
              {fmt::format("machine={{ {}, cost.preset = 'transputer' }}", where.table),
               is_refused ? "run.mode=synchronous" : "seed=1"},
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

TEST_CASE("updates, bytes and slow PEs take the time worked out for them") {
  // Each PE has 4 units and 32 connections, and sends 32 bytes. PE 1 takes (32 * 2 + 4 * 5) s to
  // compute and (3 + 32) s to send, both twice over.
  const bill cost = *run(dense, {"machine={pes=2, cost={operation=2, update=5, update_energy=7, "
                                 "startup=3, byte_time=1, slowdown=[1, 2]}}"})
                         .traffic.cost;
  CHECK(cost.seconds == 3 * 2 * (84 + 35));
  CHECK(cost.pes[0].seconds.computing == 3 * 84);
  CHECK(cost.joules == 3 * 8 * 7);
}

TEST_CASE("a process that does not run is not charged") {
  network net;
  const layer_id source = net.add({"source", "adder", 3});
  const layer_id sink = net.add({"sink", "relay", 2});
  net.connect({net.output(source, "y"), sink, "in"});
  const registry types = test_types();
  host running(net, {.costs = costs{.operation = 1, .update = 100}}, types, 1);
  running.repeat(everyone(2), 1);  // Nothing is fresh yet.
  CHECK(running.traffic().cost->seconds == 3 * 100);
  clamp(running, sink, std::vector{0U});
  running.repeat(everyone(2), 1);
  CHECK(running.traffic().cost->seconds == 3 * 100 + (4 * 100 + 3));
}

TEST_CASE("a PE is sent only the part of a feed that it reads") {
  network net;
  const layer_id cells = net.add({"cells", "relay", 12});
  const channel_id rows = net.feed<float>("rows", 12);
  net.connect({rows, cells, "in", pattern::one_to_one{}});
  net.reserve_lanes(2);
  const auto count_up = [](auto, std::span<float> values) {
    std::iota(values.begin(), values.end(), 0.0F);
  };
  const registry types = test_types();
  host running(net, {.nodes = make_extended_hypercube(2, 1), .placement = placement_rule::cyclic},
               types, 1);
  running.set_lanes(2);
  running.repeat({.phases = {{{cells}}}, .feeders = {feeder::of<float>(rows, count_up)}}, 5);
  CHECK(running.traffic().packets == 5 * 4);
  CHECK(running.traffic().bytes == 5 * 4 * (16 + 2 * 3 * 4));
  const std::vector<float> seen = read(running, cells, "y");
  for (std::size_t cell = 0; cell < 24; ++cell) {
    CHECK(seen[cell] == cell % 2 * 12 + cell / 2);
  }
  running.restore(running.save());
  CHECK(read(running, cells, "in") == seen);
}

TEST_CASE("a preset may be a file, with or without its headings, and other keys override it") {
  write_file("flat.toml", "\xEF\xBB\xBFoperation = 2\r\nstartup = 9\r\nunits_per_pe = 4\r\n");
  write_file("headed.toml", "[machine]\nunits_per_pe = 4\n[machine.cost]\noperation = 2\n");
  for (const std::string file : {"flat.toml", "headed.toml"}) {
    const outcome found = run(dense, {"machine.cost={preset='" + file + "', startup=3}"});
    CHECK(found.actors.most_units == 4);
    CHECK(found.traffic.cost->seconds == 3 * (64 + 3));
  }
  write_file("wrong.toml", "operation = 2\nlatncy = 1\n");
  check_holds(refusal(dense, {"machine.cost.preset=wrong.toml"}), {"wrong.toml:2", "'latency'"});
  write_file("nested.toml", "preset = 'nested.toml'");
  check_holds(refusal(dense, {"machine.cost.preset=nested.toml"}), {"cannot name another"});
  check_holds(refusal(dense, {"machine.cost.preset=absent.toml"}), {"absent.toml"});
  CHECK(run(dense, {"machine={pes=2, cost.preset='" GANGLION_SOURCE "/presets/red-storm.toml'}"})
            .traffic.cost->seconds ==
        run(dense, {"machine={pes=2, cost.preset='red-storm'}"}).traffic.cost->seconds);
}

TEST_CASE("wrong slowdowns and buffers and links are refused by name") {
  const auto said = [](const std::string& keys) {
    return refusal(dense, {"machine={pes=4, cost={" + keys + "}}"});
  };
  check_holds(said("update=-1"), {"cost.update"});
  check_holds(said("jitter=-0.5"), {"cost.jitter"});
  check_holds(said("buffer=0"), {"cost.buffer"});
  check_holds(said("slowdown=0"), {"cost.slowdown"});
  check_holds(said("slowdown=[1, 2]"), {"cost.slowdown", "2 factors", "4 PEs"});
  check_holds(said("slowdown={uniform=[2, 1]}"), {"slowdown.uniform"});
  check_holds(said("slowdown={gauss=[2, 1]}"), {"slowdown.gauss", "'normal'"});
  check_holds(said("link=[{nodes=[0, 2], latency=1}]"),
              {"link.nodes", "no link joins nodes 0 and 2"});
  check_holds(said("link=[{nodes=[0, 1]}, {nodes=[1, 0]}]"), {"the same link"});
  CHECK(
      run(dense, {"machine={pes=4, failed_links=[[0, 1]], cost.link=[{nodes=[0, 1], latency=1}]}"})
          .traffic.cost->seconds == 0);
  check_holds(said("link=[{latency=1}]"), {"nodes", "missing"});
  check_holds(refusal(dense, {"machine.cost.slowdown=[1]"}), {"give machine.pes"});
  CHECK(said("buffer=1, slowdown=[1, 2, 3, 4], link=[{nodes=[3, 0], latency=1}]") ==
        "nothing was thrown");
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
