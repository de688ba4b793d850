// Each case is worked out in its comment.

#include <ganglion/detail/collectives.hpp>
#include <ganglion/detail/cost_model.hpp>
#include <ganglion/faults.hpp>

#include "helpers/checks.hpp"

namespace ganglion::test::cost_model_test {
namespace {

job::send to(std::uint32_t target, std::uint64_t bytes, packet_tag tag = {}) {
  return {{node_range::only(node_id{target})}, bytes, tag};
}

bill bill_for(const topology& machine, const costs& prices, const std::vector<workload>& steps) {
  cost_model model(machine, prices);
  for (const workload& step : steps) {
    model.add(step);
  }
  return model.total();
}

std::uint64_t hops_of(const bill& cost) {
  std::uint64_t hops = 0;
  for (const link_traffic& used : cost.links) {
    hops += used.packets;
  }
  return hops;
}

TEST_CASE("a packet pays for its start, each link and each controller") {
  // 0 -> 16 -> 17 -> 4: two vertical links of 100/50 + 3, one level link of 100/25 + 1, and two
  // controllers of 7, after a start of 10.
  const bill cost = bill_for(*make_extended_hypercube(2, 2),
                             {.startup = 10,
                              .horizontal = {25, 1},
                              .vertical = {50, 3},
                              .switch_delay = 7,
                              .hop_energy = 2},
                             {{.jobs = {{node_id{0}, to(4, 100)}}}});
  CHECK(cost.seconds == 10 + 2 * 5 + 5 + 2 * 7);
  CHECK(cost.joules == 3 * 100 * 2);
  CHECK(cost.pes[0].seconds.sending == 10);
  CHECK(cost.pes[0].seconds.waiting == 29);
  CHECK(cost.busiest_link()->from == node_id{16});
  CHECK(cost.busiest_link()->busy_seconds == 4);
}

TEST_CASE("packets queue for a link in the order in which they reach it") {
  // On 0 - 1 - 2, PE 1's packet holds the last link from 0 to 5. PE 0's reaches it at 2 + 1, waits,
  // holds it from 5 to 7, and arrives at 8. The packet from 2 to 1 goes the other way, and is no
  // obstacle.
  const bill cost = bill_for(
      *make_grid(1, 3), {.horizontal = {1, 1}},
      {{.jobs = {{node_id{0}, to(2, 2)}, {node_id{1}, to(2, 5)}, {node_id{2}, to(1, 6)}}}});
  CHECK(cost.seconds == 8);
  CHECK(cost.busiest_link()->busy_seconds == 7);
  CHECK(cost.busiest_link()->packets == 2);
}

TEST_CASE("a PE computes, sends and waits one after another") {
  // PE 0 computes till 6, sends till 7, and computes till 9. Its packet arrives at 11. PE 1 has
  // waited since 2, and then computes till 15.
  const bill cost = bill_for(
      *make_ring(2), {.startup = 1, .horizontal = {1}, .operation = 2, .operation_energy = 3},
      {{.jobs = {{node_id{0}, job::compute{3}},
                 {node_id{0}, to(1, 4)},
                 {node_id{0}, job::compute{1}},
                 {node_id{1}, job::compute{1}},
                 {node_id{1}, job::receive{}},
                 {node_id{1}, job::compute{2}}}}});
  CHECK(cost.seconds == 15);
  CHECK(cost.joules == 7 * 3);
  CHECK(cost.mean_split().computing == 7);
  CHECK(cost.mean_split().sending == 0.5);
  CHECK(cost.mean_split().waiting == 7.5);
  CHECK(cost.busiest_pe().pe == node_id{0});
}

TEST_CASE("a PE breaks off its job to pass a combined packet on") {
  // The part reaches PE 1 at 1 + 1. It sends till 3, so its first job ends at 11 and its next
  // at 16.
  const packet_tag part{0, 1};
  const bill cost = bill_for(*make_grid(1, 3), {.startup = 1, .horizontal = {1}, .operation = 1},
                             {{.jobs = {{node_id{2}, to(1, 1, part)},
                                        {node_id{1}, job::combine{{part}, to(0, 1)}},
                                        {node_id{1}, job::compute{10}},
                                        {node_id{1}, job::compute{5}}}}});
  CHECK(cost.seconds == 16);
  CHECK(cost.packets == 2);
}

TEST_CASE("steps overlap, but no more than two") {
  // PE 0 works for 10 in the first step. PE 1 does its 4 of the second meanwhile, but may begin its
  // 4 of the third only at 10.
  const workload slow{.jobs = {{node_id{0}, job::compute{10}}}};
  const workload quick{.jobs = {{node_id{1}, job::compute{4}}}};
  const auto pair = make_ring(2);
  cost_model model(*pair, {.operation = 1});
  model.add(slow);
  CHECK(model.total().seconds == 10);
  model.add(quick);
  CHECK(model.total().seconds == 10);
  model.add(quick);
  CHECK(model.total().seconds == 14);
}

TEST_CASE("waiting for a packet that nobody sends is an error") {
  check_holds(message_of<run_error>([] {
                bill_for(*make_ring(2), {}, {{.jobs = {{node_id{0}, job::receive{}}}}});
              }),
              {"nobody sends"});
}

TEST_CASE("collectives take the times worked out for them") {
  const auto cost_of = [](collective pattern, const topology& machine) {
    return bill_for(machine, {.horizontal = {1}, .vertical = {1}},
                    {workload_of(pattern, machine, 1)});
  };
  // A tree of 7 links, as deep as the cube.
  CHECK(cost_of(collective::broadcast, *make_hypercube(3)).seconds == 3);
  CHECK(hops_of(cost_of(collective::broadcast, *make_hypercube(3))) == 7);
  CHECK(cost_of(collective::reduction, *make_hypercube(3)).seconds == 3);
  // In EH(3,1) three neighbours are reached at once, and four by one packet to the controller.
  const auto module = make_extended_hypercube(3, 1);
  CHECK(cost_of(collective::broadcast, *module).seconds == 2);
  CHECK(hops_of(cost_of(collective::broadcast, *module)) == 3 + 1 + 4);
  CHECK(cost_of(collective::reduction, *module).seconds == 2);
  CHECK(hops_of(cost_of(collective::reduction, *module)) == 3 + 4 + 1);
  // All eight packets climb together, and then each link down carries four.
  CHECK(cost_of(collective::multinode_broadcast, *module).seconds == 1 + 4);
  // On a ring of 5, each packet goes two links each way, and no two meet.
  CHECK(cost_of(collective::multinode_broadcast, *make_ring(5)).seconds == 2);
  // Each direction of each link carries 1 + 2 packets, and is never idle.
  CHECK(cost_of(collective::total_exchange, *make_ring(5)).seconds == 3);
  CHECK(cost_of(collective::total_exchange, *make_ring(5)).packets == 20);
  // Without PE 0 the ring is a row of 4, whose pairs are 2 (3 + 2 * 2 + 3) links apart in all.
  const auto row = make_damaged(make_ring(5), {.pes = {node_id{0}}});
  CHECK(hops_of(cost_of(collective::total_exchange, *row)) == 20);
  CHECK(cost_of(collective::reduction, *make_ring(1)).packets == 0);
}

TEST_CASE("a collective that is too large to model is refused") {
  check_holds(message_of([] { workload_of(collective::total_exchange, *make_ring(2000), 1); }),
              {"total-exchange among 2,000 PEs", "150,000,000 hops"});
  CHECK(workload_of(collective::broadcast, *make_ring(pes_max), 1).jobs.size() == 1);
}

}  // namespace
}  // namespace ganglion::test::cost_model_test
