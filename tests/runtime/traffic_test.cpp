#include <ganglion/detail/routes.hpp>

#include "runtime/test_units.hpp"

namespace ganglion::test::traffic_test {
namespace {

TEST_CASE("a packet passes through every node on its route") {
  const registry types = test_types();
  network net;
  const layer_id source = net.add({"source", "adder", 1});
  const layer_id target = net.add({"target", "adder", 1});
  net.connect({net.output(source, "y"), target, "in"});
  const std::shared_ptr<const topology> nodes = make_extended_hypercube(2, 2);
  for (const grain fineness : {grain::pe, grain::unit}) {
    recorder seen;
    host running(net, {nodes, placement(*nodes, {{node_id{0}}, {node_id{15}}}), fineness}, types, 1,
                 seen.attached_to({}));
    running.repeat(everyone(2), 1);
    std::vector<std::pair<int, int>> crossed;
    for (const hop_event& hop : seen.hops) {
      crossed.emplace_back(index_of(hop.from), index_of(hop.to));
      CHECK(hop.bytes == 16 + sizeof(float));
    }
    CHECK(crossed == std::vector<std::pair<int, int>>{{0, 16}, {16, 20}, {19, 15}, {20, 19}});
    CHECK(running.traffic().packets == 1);
    CHECK(running.actors().spawned == 1 + 21 + (fineness == grain::unit ? 4 : 0));
  }
}

TEST_CASE("a multicast crosses each link of its tree once") {
  const registry types = test_types();
  network net;
  const layer_id cells = net.add({"cells", "adder", 80});
  net.connect({net.output(cells, "y"), cells, "in", pattern::complete{}, 0.0F});
  host running(net, {make_hypercube(3)}, types, 1);
  running.repeat(everyone(1), 5);
  const traffic sent = running.traffic();
  CHECK(sent.packets == 5 * 8);
  CHECK(sent.hops == 5 * 8 * 7);
  CHECK(sent.bytes == sent.hops * (16 + 10 * sizeof(float)));
}

TEST_CASE("observers see every event in a fixed order and change nothing") {
  const std::string toml = R"(model = { kind = "som", rows = 4, cols = 5, iterations = 300 }
data.train = [[0, 1], [1, 0], [1, 1]]
machine = { topology = "grid", rows = 2, cols = 3 })";
  const outcome plain = run(toml);
  recorder first;
  const outcome watched = run(toml, {}, first.attached_to({.threads = 2}));
  CHECK(watched.digest == plain.digest);
  CHECK(watched.traffic.hops == plain.traffic.hops);
  CHECK(first.hops.size() == plain.traffic.hops);
  CHECK(first.fires.size() == 20 * 2 * 300);
  CHECK(first.fires.back() == fire_event{599, unit_id{19}, 600, layer_id{0}, 19});

  recorder second;
  run(toml, {"machine.grain=unit"}, second.attached_to({.delivery_seed = 4}));
  CHECK(second.fires == first.fires);
  CHECK(second.hops == first.hops);
}

}  // namespace
}  // namespace ganglion::test::traffic_test
