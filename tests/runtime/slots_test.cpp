#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "runtime/test_units.hpp"

namespace ganglion::test::slots_test {
namespace {

/// Deprit's mapping net for timings.
std::string timing_net(std::size_t n) {
  return fmt::format(R"([model]
kind = "recurrent-backprop"
slabs = [{}, {}, {}, 1]
output_slab = 2
bundles = [[1, 0, 100], [2, 0, 100], [2, 1, 100], [1, 3, 100], [2, 3, 100], [3, 3, 100]]
iterations = 1
check_every = 1
settle_tolerance = 1e9
[data]
train = {}
[machine]
topology = "grid"
rows = 32
cols = 32
routing = "slots"
)",
                     4 * n, 2 * n, n, as_toml(std::vector<float>(5 * n, 1), 5 * n));
}

/// Checks Tomboulian's rules.
void check_paths(const slot_routes& slots, const topology& grid) {
  std::set<std::pair<std::size_t, node_id>> sends;
  std::set<std::pair<std::size_t, node_id>> receipts;
  std::size_t end = 0;
  bool is_sound = true;
  for (const auto& [source, target, path] : slots.paths) {
    is_sound &= path.nodes.front() == slots.placement[index_of(source)] &&
                path.nodes.back() == slots.placement[index_of(target)];
    for (std::size_t hop = 0; hop + 1 < path.nodes.size(); ++hop) {
      is_sound &= std::ranges::count(grid.neighbours(path.nodes[hop]), path.nodes[hop + 1]) == 1 &&
                  sends.emplace(path.start + hop, path.nodes[hop]).second &&
                  receipts.emplace(path.start + hop, path.nodes[hop + 1]).second;
    }
    end = std::max(end, path.end());
  }
  CHECK(is_sound);
  CHECK(slots.time_quantum == end);
}

slot_routes routes_of(const std::string& toml, const overrides& keys = {}) {
  const experiment trial(parse_toml(toml, keys), builtin_types());
  slot_routes slots = route_in_slots(trial.net(), trial.hardware(), builtin_types(), trial.seed());
  check_paths(slots, *trial.hardware().nodes);
  return slots;
}

// A lucky draw of a random mode may tie with it, so they are compared over several seeds.
TEST_CASE(
    "the default placement never loses to Deprit's modes, and beats them and his time quanta") {
  for (const auto& [n, his] : {std::pair<std::size_t, std::size_t>{4, 45}, {7, 109}}) {
    std::map<std::string_view, std::size_t> margins;
    for (const std::string seed : {"seed=1", "seed=2"}) {
      const slot_routes spread = routes_of(timing_net(n), {seed});
      CHECK(spread.paths.size() == 14 * n * n + 3 * n);
      CHECK(spread.time_quantum < his);
      for (const std::string_view rule : std::span(slot_placement_names).subspan(1)) {
        const slot_routes other =
            routes_of(timing_net(n), {seed, fmt::format("machine.placement={}", rule)});
        CHECK(spread.time_quantum <= other.time_quantum);
        margins[rule] += other.time_quantum - spread.time_quantum;
      }
    }
    CHECK(std::ranges::all_of(margins, [](const auto& margin) { return margin.second > 0; }));
  }
}

TEST_CASE("Deprit's modes take PEs in their orders") {
  const auto first = [](slot_placement rule) {
    std::vector<std::size_t> pes;
    for (const node_id pe : allocation_order(*make_grid(4, 5), rule, 1)) {
      pes.push_back(index_of(pe));
    }
    pes.resize(5);
    return fmt::format("{}", fmt::join(pes, " "));
  };
  CHECK(first(slot_placement::grid_address) == "0 1 2 3 4");
  CHECK(first(slot_placement::cube_address) == "0 1 5 6 2");
  CHECK(first(slot_placement::grid_centre) == "12 7 11 13 17");
  CHECK(first(slot_placement::weighted_centre).starts_with("12 "));
}

TEST_CASE("paths are sound on full, narrow, wrapped and damaged grids") {
  for (const auto* shape :
       {"topology='grid', rows=3, cols=5", "topology='grid', rows=1, cols=40",
        "topology='grid', rows=17, cols=1", "topology='torus', rows=6, cols=7",
        "topology='grid', rows=4, cols=5, failed_pes=[0, 7, 12], failed_links=[[8, 9]]"}) {
    INFO(shape);
    CHECK(routes_of(timing_net(2), {fmt::format("machine={{ {}, routing='slots' }}", shape)})
              .paths.size() == 62);
  }
}

TEST_CASE("activity follows the paths forward, and error follows them backward") {
  recorder seen;
  const outcome found =
      run(timing_net(1), {"machine.rows=6", "machine.cols=7"}, seen.attached_to({}));
  using crossings = std::multiset<std::pair<node_id, node_id>>;
  crossings forward;
  crossings backward;
  for (const auto& [source, target, path] : found.slots->paths) {
    for (std::size_t hop = 0; hop + 1 < path.nodes.size(); ++hop) {
      forward.emplace(path.nodes[hop], path.nodes[hop + 1]);
      if (index_of(source) >= 4) {  // The inputs have no weights, and so hear of no errors.
        backward.emplace(path.nodes[hop + 1], path.nodes[hop]);
      }
    }
  }
  // The ticks start, relax, check, compare and relax the error.
  std::map<std::uint64_t, crossings> by_tick;
  for (const hop_event& hop : seen.hops) {
    by_tick[hop.tick].emplace(hop.from, hop.to);
  }
  CHECK(by_tick[1] == forward);
  CHECK(by_tick[4] == backward);
}

TEST_CASE("the cost model counts a time quantum for each output that a tick posts") {
  // On 0 - 1 - 2, two units send to the third. One path takes slots 0 and 1, and the other slot 0
  // of PE 1. A slot is 20 bytes / 4 + 1 long, and the quantum begins after a start of 3.
  const std::string row = R"(model.kind = "network"
run.steps = 1
layer = [{ name = "a", unit = "input", size = 2 }, { name = "b", unit = "linear", size = 1 }]
connect = [{ from = "a", to = "b" }]
machine = { topology = "grid", rows = 1, cols = 3, routing = "slots", placement = "grid-address", cost = { bandwidth = 4, latency = 1, startup = 3 } })";
  const outcome found = run(row);
  CHECK(found.slots->time_quantum == 2);
  CHECK(found.traffic.cost->seconds == 3 + 2 * 6);
  CHECK(run(row, {"run.steps=5"}).traffic.cost->seconds == 3 + 5 * 2 * 6);
  // Two ticks post activity, and two post error.
  const outcome trained = run(timing_net(2), {"machine.cost={}"});
  CHECK(trained.traffic.cost->slots == 4 * trained.slots->time_quantum);
}

TEST_CASE("every model gives its digest under slot routing, and is billed for its very packets") {
  for (const auto* toml : {
           R"(model = { kind = "som", rows = 3, cols = 3, iterations = 9 }
              data.train = [[0, 1], [1, 0]])",
           R"(model = { kind = "backprop", hidden = [4, 3], epochs = 2 }
              data = { train = [[0, 1, 0], [1, 0, 1], [1, 1, 2]], label = 3 })",
           R"(model = { kind = "bam", inputs = 5 }
              data.train.random = [3, 9])",
           R"(model.kind = "hopfield"
              data.train.random = [3, 9]
              run = { mode = "random-serial", steps = 2 })",
           R"(model = { kind = "boltzmann", hidden = 2, updates = 2, batch = 2 }
              data.train.random = [3, 4])",
           R"(model.kind = "network"
              run = { mode = "asynchronous", steps = 4 }
              layer = [{ name = "a", unit = "stochastic", size = 10 }]
              connect = [{ from = "a", to = "a", pattern = "random", fan_in = 9 }])"}) {
    INFO(toml);
    for (const std::string fineness : {"pe", "unit"}) {
      const outcome found = run(toml,
                                {"machine={topology='grid', rows=4, cols=4, routing='slots', "
                                 "failed_pes=[0], cost.hop_energy=1}",
                                 "machine.grain=" + fineness},
                                {.delivery_seed = fineness.size()});
      CHECK(found.digest == run(toml).digest);
      CHECK(found.traffic.addressed == found.traffic.delivered);
      CHECK(std::ranges::equal(found.traffic.links, found.traffic.cost->links, {},
                               &link_traffic::bytes, &link_traffic::bytes));
    }
  }
}

TEST_CASE("the free clock runs over paths that cross a link twice") {
  const outcome found = run(R"(model.kind = "hopfield"
                               data.train.random = [2, 25]
                               run = { mode = "asynchronous", clock = "free", steps = 60 }
                               machine = { topology = "grid", rows = 6, cols = 6, routing = "slots", placement = "grid-centre" })",
                            {}, {.threads = 1});
  CHECK(found.steps == 60);
  CHECK(std::ranges::any_of(found.slots->paths, [](const unit_path& each) {
    std::set<std::pair<node_id, node_id>> crossed;
    for (std::size_t hop = 1; hop < each.path.nodes.size(); ++hop) {
      crossed.emplace(each.path.nodes[hop - 1], each.path.nodes[hop]);
    }
    return crossed.size() + 1 < each.path.nodes.size();
  }));
}

TEST_CASE("edits add and remove paths, and leave the others alone") {
  const registry types = test_types();
  network net;
  const layer_id cells = net.add({"cells", "adder", 9});
  net.connect({net.output(cells, "y"), cells, "in", pattern::fan_in{4}, 0.25F});
  const machine grid{.nodes = make_grid(5, 5), .slots = slot_placement::spread};
  host routed(net, grid, types, 1);
  host plain(net, {}, types, 1);
  const slot_routes before = *routed.slots();
  const unit_path cut = before.paths.front();
  const auto member = [&](unit_id unit) {
    return unit_ref{cells, static_cast<std::uint32_t>(unit)};
  };
  for (host* each : {&routed, &plain}) {
    each->repeat(everyone(1), 2);
    each->edit({edit::disconnect{{member(cut.source), member(cut.target)}},
                edit::remove{{cells, 8}}, edit::add{cells}, edit::connect{{{cells, 9}, {cells, 1}}},
                edit::connect{{{cells, 2}, {cells, 9}}}});
    each->repeat(everyone(1), 2);
  }
  CHECK(routed.digest() == plain.digest());
  const slot_routes after = *routed.slots();
  check_paths(after, *grid.nodes);
  std::vector<unit_path> kept = before.paths;
  std::erase_if(kept, [&](const unit_path& each) {
    return each == cut || each.source == unit_id{8} || each.target == unit_id{8};
  });
  CHECK(after.paths.size() == kept.size() + 2);
  CHECK(std::ranges::all_of(
      kept, [&](const unit_path& each) { return std::ranges::count(after.paths, each) == 1; }));
  CHECK(after.placement[8] == nowhere);
}

TEST_CASE("slot routing refuses what it cannot lay out") {
  const auto refused = [](const overrides& keys) { return refusal(timing_net(4), keys); };
  check_holds(refused({"machine.rows=4", "machine.cols=7"}), {"29 units", "28 working PEs", "6x6"});
  CHECK(routes_of(timing_net(4), {"machine.rows=1", "machine.cols=29"}).placement.size() == 29);
  check_holds(refused({"machine={pes=64, routing='slots'}"}), {"machine.routing", "grid"});
  check_holds(refused({"machine.placement=block"}), {R"(for routing = "packets")", "'spread'"});
  check_holds(refusal(timing_net(400), {"machine.rows=99", "machine.cols=99"}),
              {"2,000,000 connections"});
  check_holds(
      message_of([] { routes_of(timing_net(1), {"machine.placement=[0, 1, 2, 3, 4, 5, 6, 2]"}); }),
      {"machine.placement", "units 2 and 7 are both on PE 2"});
}

TEST_CASE("every pattern between two layers gives the same bits in slots as in packets") {
  for (const std::string pattern :
       {"'others'", "'others', weight = { normal = [0, 1] }", "'complete'", "'one-to-one'",
        "'neighbourhood', centre = false", "'random', fan_in = 2"}) {
    INFO(pattern);
    const std::string net =
        "model.kind = 'network'\nrun.steps = 2\n"
        "layer = [{ name = 'a', unit = 'input', size = 3, initial = [1, 2, 4] }, { name = 'b', "
        "unit = 'linear', size = 3 }]\n"
        "connect = [{ from = 'a', to = 'b', pattern = " +
        pattern + " }]";
    CHECK(
        run(net, {"machine={ topology = 'grid', rows = 4, cols = 4, routing = 'slots' }"}).digest ==
        run(net).digest);
  }
}

}  // namespace
}  // namespace ganglion::test::slots_test
