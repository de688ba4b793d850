#include <fmt/format.h>

#include "runtime/test_units.hpp"

namespace ganglion::test::capacity_test {
namespace {

/// 27 units. The rules put the first unit of each layer on PE 0.
constexpr auto five_layers = R"(model.kind = "network"
run.steps = 3
layer = [{ name = "a", unit = "tanh", size = 9, initial = 0.5 }, { name = "b", unit = "tanh", size = 9 },
         { name = "c", unit = "tanh", size = 5 }, { name = "d", unit = "tanh", size = 3 }, { name = "e", unit = "tanh", size = 1 }]
connect = [{ from = "a", to = "b", pattern = "random", fan_in = 2 }, { from = "b", to = "c" }, { from = "c", to = "d" }]
)";

TEST_CASE("every placement respects a PE's capacity and changes no bit") {
  const outcome plain = run(five_layers, {"machine.pes=4"});
  CHECK(plain.actors.most_units > 7);
  for (const std::string rule : {"block", "cyclic", "random", "min-cut"}) {
    INFO(rule);
    const outcome found = run(five_layers, {"machine={pes=5, failed_pes=[1], units_per_pe=7}",
                                            "machine.placement=" + rule});
    CHECK(found.actors.most_units == 7);
    CHECK(found.digest == plain.digest);
    // With a second for each connection, a PE's time in a step is its connections.
    const bill cost = *run(five_layers, {"machine={pes=4, connections_per_pe=21, cost.operation=1}",
                                         "machine.placement=" + rule})
                           .traffic.cost;
    CHECK(cost.busiest_pe().seconds.computing <= 3 * 21);
  }
  CHECK(run(five_layers, {"machine.units_per_pe=2"}).actors.pes == 14);
}

TEST_CASE("a net that cannot fit is refused with the PEs that it needs") {
  check_holds(refusal(five_layers, {"machine={pes=3, units_per_pe=7}"}),
              {"needs 4 PEs", "units_per_pe"});
  check_holds(refusal(five_layers, {"machine={pes=3, connections_per_pe=21}"}),
              {"needs 4 PEs", "connections_per_pe"});
  check_holds(refusal(five_layers, {"machine.connections_per_pe=8"}),
              {"layer 'c' has 9 connections"});
  check_holds(refusal(five_layers,
                      {"machine={pes=4, units_per_pe=7}",
                       fmt::format("machine.placement=[{}]", fmt::join(std::vector(27, 2), ","))}),
              {"PE 2 is given 27 units"});
  check_holds(refusal(five_layers, {"machine.units_per_pe=0"}), {"machine.units_per_pe"});
}

TEST_CASE("a net that fits only when it is packed tightly is accepted") {
  // Two PEs take five units of 6 connections and four, and three take two of 15 each.
  CHECK(run(R"(model.kind = "network"
layer = [{ name = "a", unit = "tanh", size = 6 }, { name = "b", unit = "tanh", size = 9 }]
connect = [{ from = "a", to = "a" }, { from = "b", to = "a" }, { from = "a", to = "b" }]
machine = { pes = 5, connections_per_pe = 30 })")
            .actors.most_units == 5);
}

TEST_CASE("edits respect the capacity too") {
  network net;
  const layer_id cells = net.add({"cells", "adder", 4});
  const registry types = test_types();
  host running(net, {.nodes = make_ring(2), .capacity = {2, 1}}, types, 1);
  running.edit({edit::connect{{{cells, 2}, {cells, 0}}}, edit::connect{{{cells, 2}, {cells, 1}}}});
  CHECK(running.placement().owner(0, 0) != running.placement().owner(0, 1));
  check_holds(message_of([&] { running.edit({edit::add{cells}}); }), {"needs 3 PEs"});
  running.repeat(everyone(1), 2);
  CHECK(read(running, cells, "y") == std::vector<float>{2, 2, 1, 1});
}

}  // namespace
}  // namespace ganglion::test::capacity_test
