// Slices, patterns, shared weights, trees of sites and nets of nets.

#include "runtime/test_units.hpp"

namespace ganglion::test::structure_test {
namespace {

using floats = std::vector<float>;
constexpr layer_id sources{0};
constexpr layer_id targets{1};

network two_grids(const floats& x, std::size_t source_cols, std::size_t size, std::size_t cols) {
  network net;
  net.add({"in", "input", x.size(), {}, {{"y", list_of(x)}}, source_cols});
  net.add({"out", "linear", size, {}, {}, cols});
  net.output(sources, "y");
  return net;
}

/// The targets' inputs, which must be the same on every machine.
floats inputs_everywhere(const network& net) {
  std::optional<floats> first;
  for_each(all_rigs(), [&](const rig& each) {
    host running(net, each.hardware, builtin_types(), 1, each.options);
    running.repeat(everyone(1), 1);  // A target that took an infinite input would end the run.
    first = first.value_or(read(running, targets, "in"));
    CHECK(same_bits(read(running, targets, "in"), *first));
  });
  return *first;
}

TEST_CASE("a slice finds each of its members again and no other") {
  const slice all = slice::whole(63, 9);
  for (const slice& part :
       {all, all.part({1, 6, 2}, {2, 9, 3}), all.part({3, 4}, {0, 9}), all.part({0, 7}, {8, 9}),
        all.part({1, 7}, {1, 9}).part({0, 6, 9}, {1, 8, 2})}) {
    std::size_t found = 0;
    for (std::uint32_t member = 0; member < 80; ++member) {
      if (const auto position = part.position_of(member)) {
        CHECK(*position == found++);
        CHECK(part.member_at(*position) == member);
      }
    }
    CHECK(found == part.size());
    CHECK(part.lies_within(63));
  }
  check_holds(message_of([&] { all.part({0, 8}, {0, 1}); }), {"0:8", "0:7"});
}

TEST_CASE("a neighbourhood is a convolution whether its kernel is shared or copied") {
  constexpr int rows = 7;
  constexpr int cols = 41;
  const floats x = random_floats(rows * cols, 1);
  const floats kernel = random_floats(25, 2);
  for (const pattern::neighbourhood square : {pattern::neighbourhood{2}, {2, true, false}}) {
    floats wanted(x.size());
    for (int target = 0; target < rows * cols; ++target) {
      for (int source = 0; source < rows * cols; ++source) {
        const auto offset = [&](int apart, int length) {
          return square.wraps ? (apart + length + 2) % length : apart + 2;
        };
        const int down = offset(source / cols - target / cols, rows);
        const int across = offset(source % cols - target % cols, cols);
        if (std::min(down, across) >= 0 && std::max(down, across) < 5 &&
            (square.has_centre || source != target)) {
          wanted[target] = std::fma(x[source], kernel[down * 5 + across], wanted[target]);
        }
      }
    }
    for (const char* name : {"", "kernel"}) {
      network net = two_grids(x, cols, x.size(), cols);
      net.connect({.source{},
                   .target = targets,
                   .input = "in",
                   .pattern = square,
                   .weights = list_of(kernel),
                   .shared_as = name});
      CHECK(same_bits(inputs_everywhere(net), wanted));
    }
  }
}

TEST_CASE("shared weights give the bits of stored ones in every regular pattern") {
  constexpr std::size_t size = 120;
  floats x = random_floats(size, 3);
  x[17] = std::numeric_limits<float>::infinity();  // Only a hole that is really left out hides it.
  const slice part = slice::whole(size).part({0, 1}, {20, 110, 2});
  const auto compare = [&](const pattern::any& wiring, const value_source& stored,
                           const value_source& shared, const std::optional<slice>& ends) {
    network plain = two_grids(x, 0, size, 0);
    network sharing = plain;
    plain.connect({channel_id{}, targets, "in", wiring, stored, ends, ends, "", true});
    sharing.connect({channel_id{}, targets, "in", wiring, shared, ends, ends, "name"});
    floats found = inputs_everywhere(sharing);
    CHECK(same_bits(found, inputs_everywhere(plain)));
    return found;
  };
  CHECK(std::isfinite(compare(pattern::others{}, 0.3F, 0.3F, {})[17]));
  const listed matrix = list_of(random_floats(size * size, 4));
  CHECK(std::isfinite(compare(pattern::others{}, matrix, matrix, {})[17]));
  compare(pattern::others{}, 0.3F, 0.3F, part);
  const listed line = list_of(random_floats(part.size(), 5));
  compare(pattern::one_to_one{}, line, line, part);
  floats repeated;
  for (const float weight : *line) {
    repeated.insert(repeated.end(), part.size(), weight);
  }
  CHECK(compare(pattern::complete{}, list_of(repeated), line, part)[21] == 0);
}

TEST_CASE("regular wiring with one weight takes no memory for its connections") {
  network net;
  const layer_id cells = net.add({"cells", "linear", 1'000'000, {}, {{"y", 1.0F}}});
  net.connect({net.output(cells, "y"), cells, "in", pattern::others{}, 0.5F});
  const network_size size = measure(net, {}, builtin_types());
  CHECK(size.connections == 999'999e6);
  CHECK(size.memory_bytes < 1e8);
  host running(net, {}, builtin_types(), 1);
  running.micro_step(everyone(1, {mode::serial}));
  CHECK(read(running, cells, "y")[0] == 499'999.5F);
  CHECK(read(running, cells, "in.weights").empty());
}

TEST_CASE("sites feed sites by sum product max min and distance") {
  network net = two_grids({2, -3, 4, 1, 5, 9}, 2, 1, 0);
  net.at(targets).sites = {{"both", "product", "in", 10},
                           {"most", "max", "both"},
                           {"least", "min", "both", 0.5F},
                           {"apart", "distance", "in", -1},
                           {"unused", "max", "in"}};
  const auto join = [&](std::size_t row, const char* site, floats weights) {
    net.connect({channel_id{}, targets, site, pattern::complete{}, list_of(std::move(weights)),
                 net.at(sources).shape().part({row, row + 1}, {0, 2})});
  };
  join(0, "most", {1, -1});
  join(1, "least", {1, 8});
  join(2, "apart", {2, 5});
  join(0, "in", {100, 0});
  // 200 + 10 (3 x 0.5 x 4) - 5
  CHECK(inputs_everywhere(net) == floats{255});
  for_each(both_grains(), [&](const rig& each) {
    host running(net, each.hardware, builtin_types(), 1, each.options);
    CHECK(read(running, targets, "both") == floats{6});
  });
  net.at(targets).sites.push_back({"stray", "sum", "bath"});
  check_holds(message_of([&] { measure(net, {}, builtin_types()); }), {"did you mean 'both'?"});
}

TEST_CASE("a guard waits for the sources of every site in its tree") {
  const registry types = test_types();
  network net;
  const layer_id early = net.add({"early", "adder", 2});
  const layer_id late = net.add({"late", "relay", 2});
  const layer_id gate = net.add(
      {.name = "gate", .unit_type = "relay", .size = 5, .sites = {{"branch", "max", "in"}}});
  net.connect({net.output(early, "y"), late, "in"});
  net.connect({net.output(early, "y"), gate, "in"});
  net.connect({net.output(late, "y"), gate, "branch"});
  for_each(both_grains(), [&](const rig& each) {
    host running(net, each.hardware, types, 1, each.options);
    running.repeat(everyone(3), 2);
    CHECK(read(running, gate, "y") == floats(5, 0));
    running.repeat(everyone(3), 1);
    CHECK(read(running, gate, "y") == floats(5, 4));
  });
}

TEST_CASE("copies of a net have dotted names and their own weights unless those are shared") {
  network part = two_grids({1, 2, 3}, 0, 2, 0);
  part.add({"tied", "linear", 2});
  part.connect({channel_id{}, targets, "in", pattern::complete{}, uniform{0, 1}});
  part.connect({.source{},
                .target = layer_id{2},
                .input = "in",
                .weights = uniform{0, 1},
                .shared_as = "tie"});
  network pair;
  pair.add("left", part);
  pair.add("right", part);
  network whole;
  whole.add("brain", pair);
  host net(whole, {make_ring(2)}, builtin_types(), 1);
  net.repeat(update_all(whole), 1);
  const auto y = [&](const char* name) { return read(net, whole.layer_named(name), "y"); };
  CHECK(y("brain.left.out") != y("brain.right.out"));
  CHECK(y("brain.left.tied") == y("brain.right.tied"));
  CHECK(y("brain.left.tied")[0] != y("brain.left.tied")[1]);
  check_holds(message_of([&] { y("brain.lift.out"); }), {"did you mean 'brain.left.out'?"});
}

TEST_CASE(
    "a matrix that is read in 16 bits gives the bits of its floats and follows every change") {
  constexpr std::size_t size = 400;
  floats weights = random_floats(size * size, 6);
  for (float& weight : weights) {
    weight = std::round(weight * 30000) + 0.0F;
  }
  network net = two_grids(random_floats(size, 7), 0, size, 0);
  net.connect({channel_id{}, targets, "in", pattern::others{}, list_of(weights)});
  for (const simd_target& simd : simd_targets()) {
    host running(net, {}, builtin_types(), 1, {.simd = simd});
    floats own = read(running, targets, "in.weights");
    for (const float last : {1.0F, 2.0F, 0.5F, 40000.0F}) {
      own.back() = last;
      running.assign(targets, "in.weights", field_values::of(own, size - 1));
      const floats from_floats = read(running, targets, "in");
      CHECK(same_bits(read(running, targets, "in"), from_floats));
    }
  }
}

}  // namespace
}  // namespace ganglion::test::structure_test
