#include <atomic>

#include <ganglion/site.hpp>

#include "runtime/test_units.hpp"

namespace ganglion::test::edits_test {
namespace {

using floats = std::vector<float>;
using members = std::vector<std::uint32_t>;
constexpr layer_id first{0};
constexpr layer_id second{1};

network three_to_two(const value_source& weights) {
  network net;
  net.add({"in", "input", 3, {}, {{"y", list_of({1, 10, 100})}}});
  net.add({"out", "linear", 2});
  net.connect({net.output(first, "y"), second, "in", pattern::complete{}, weights});
  net.reserve_lanes(2);
  return net;
}

TEST_CASE("the host adds and removes units and connections and what remains keeps its weights") {
  check_same_everywhere([](const rig& each) {
    host net(three_to_two(uniform{0, 1}), each.hardware, builtin_types(), 1, each.options);
    const auto after = [&](const std::vector<edit::any>& edits) {
      net.edit(edits);
      net.repeat(everyone(2), 1);
      return read(net, second, "y");
    };
    net.assign(second, "in.weights", field_values::of(floats{1, 2, 3, 4, 5, 6}, 3));
    CHECK(after({edit::remove{{first, 1}}}) == floats{301, 604});
    CHECK(after({edit::add{first, {{"y", 1000}}}, edit::add{second, {{"threshold", -7}}},
                 edit::connect{{{first, 3}, {second, 0}}, 2}}) == floats{2301, 604, 7});
    const connection_ends again{{first, 0}, {second, 1}};
    CHECK(after({edit::disconnect{again}, edit::connect{again, 8}, edit::connect{again, 1},
                 edit::connect{{{first, 1}, {second, 2}}}}) == floats{2301, 609, 7});
    CHECK(read(net, second, "in.weights") == floats{1, 3, 2, 6, 8, 1});
    CHECK(after({edit::disconnect{again}, edit::remove{{second, 0}}, edit::remove{{second, 0}}}) ==
          floats{600, 7});
    CHECK(net.net().at(second).members() == members{1, 2});
    CHECK(net.actors().units == 5);
    CHECK(net.steps() == 4);
    return net.digest();
  });
}

TEST_CASE("shared weights and lanes outlast edits and a layer may start or end empty") {
  check_same_everywhere([](const rig& each) {
    network description = three_to_two(2.0F);
    const layer_id later = description.add({"later", "linear", 0});
    const channel_id bias = description.constant(1);
    host net(description, each.hardware, builtin_types(), 1, each.options);
    net.set_lanes(2);
    net.assign(first, "y", field_values::of(floats{1, -1, 10, -10, 100, -100}, 2));
    net.edit({edit::disconnect{{{first, 2}, {second, 0}}}, edit::add{later},
              edit::connect{{{second, 0}, {later, 0}}},
              edit::connect{{.target = {later, 0}, .channel = bias}, 5}});
    net.repeat(everyone(3, {mode::serial}), 1);
    CHECK(read(net, second, "y") == floats{22, -22, 222, -222});
    CHECK(read(net, later, "y") == floats{27, -17});
    net.edit({edit::remove{{second, 0}}, edit::remove{{second, 1}}});
    net.repeat(everyone(3, {mode::bounded, 2}), 3);
    CHECK(read(net, later, "y") == floats{5, 5});
    return net.digest();
  });
}

TEST_CASE("a wrong edit changes nothing") {
  host net(three_to_two(1.0F), {}, builtin_types(), 1);
  const std::uint64_t before = net.digest();
  const auto refusal_of = [&](const edit::any& wrong) {
    return message_of([&] { net.edit({edit::remove{{first, 0}}, wrong}); });
  };
  check_holds(refusal_of(edit::remove{{second, 2}}), {"layer 'out'", "member 2"});
  check_holds(refusal_of(edit::add{layer_id{2}}), {"layer 2"});
  check_holds(refusal_of(edit::add{second, {{"treshold", 1}}}), {"did you mean 'threshold'?"});
  check_holds(refusal_of(edit::connect{{{second, 0}, {first, 1}}}), {"no site"});
  check_holds(refusal_of(edit::connect{{{first, 1}, {second, 1}, "ear"}}), {"no site 'ear'"});
  CHECK(net.digest() == before);
  CHECK(net.repeat(everyone(2), 1) == 1);
}

struct census {
  std::atomic<int> births = 0;
  std::atomic<int> deaths = 0;
};

struct genome {
  std::uint8_t age;
  double vigour;
};

/// Divides and dies by chance. A child listens to its parent, and from its birth to itself. A unit
/// that dies leaves a grave in another layer.
struct cell : unit_type {
  cell(const unit_setup& setup, census& counts) : unit_type(setup), tally(&counts) {}

  census* tally;
  weighted_sum in{this, "in"};
  output<float> y{this, "y"};
  output<genome> genes{this, "genes"};
  noise luck{this};
  editor net{this};

  void define() override {
    on_create([this](unit u) {
      ++tally->births;
      genes[u].vigour = luck.uniform(u);
      net.connect(u, {net.self(u), net.self(u)}, 0.5F);
    });
    on_remove([this](unit u) {
      ++tally->deaths;
      net.add(u, net.layer_named("graves"), {{"y", y[u]}});
    });
    process("live").run([this](unit u) {
      y[u] = in[u] + static_cast<float>(genes[u].vigour);
      if (luck.uniform(u) < 0.3F) {
        net.connect(u, {net.self(u), net.add(u, net.self(u).layer)}, luck.normal(u, 1));
      }
      if (++genes[u].age == 4) {
        net.remove(u, net.self(u));
      }
    });
  }
};

struct colony {
  census counts;
  registry types = test_types();
  network net;

  colony() {
    types.units.add("cell", "", [this](const unit_setup& setup) {
      return std::make_unique<cell>(setup, counts);
    });
    network part;
    part.add({"cells", "cell", 6});
    part.add({"graves", "input", 0});
    net.add("dish", part);
  }
};

TEST_CASE("units that divide and die give the same bits on every machine and run each hook once") {
  for (const timing how : {timing{}, {mode::random_serial}, {mode::bounded, 2}}) {
    colony grown;
    check_same_everywhere(grown.types, [&](const rig& each) {
      grown.counts.births = grown.counts.deaths = 0;
      recorder trace;
      host net(grown.net, each.hardware, grown.types, 2, trace.attached_to(each.options));
      CHECK(net.repeat(everyone(2, how), 7) == 7);
      const layer& cells = net.net().at(first);
      CHECK(cells.size > 12);
      CHECK(grown.counts.births == cells.size);
      CHECK(grown.counts.deaths == cells.removed.size());
      CHECK(net.net().at(second).size == cells.removed.size());
      CHECK(net.traffic().hops == trace.hops.size());
      // Ids are never used again, so each counts its own updates from 1.
      trace.lead_max(cells.size + cells.removed.size());
      return net.digest();
    });
  }
}

TEST_CASE("an edited net resumes on another machine and can be wound back") {
  colony grown;
  host whole(grown.net, {}, grown.types, 2);
  whole.repeat(everyone(2), 5);
  const snapshot saved = whole.save();
  whole.repeat(everyone(2), 3);
  const std::uint64_t wanted = whole.digest();

  host other(grown.net, both_grains()[1].hardware, grown.types, 2);
  for (host* net : {&other, &whole}) {
    net->restore(saved);
    net->repeat(everyone(2), 3);
    CHECK(net->digest() == wanted);
  }
  check_holds(message_of([&] {
                whole.repeat(everyone(2, {mode::bounded, 1, clock_kind::free}), 1);
              }),
              {"edit"});
}

struct breeder : unit_type {
  using unit_type::unit_type;
  editor net{this};

  void define() override {
    on_create([this](unit u) { net.add(u, net.self(u).layer); });
  }
};

TEST_CASE("hooks that never stop asking end the run") {
  registry types;
  types.units.add<breeder>("breeder", "");
  network net;
  net.add({"cells", "breeder", 1});
  check_holds(message_of<run_error>([&] { const host running(net, {}, types, 1); }),
              {"100 rounds"});
}

/// Hears outputs that are no numbers, through a site type of its own.
struct oldest_site : site_type {
  using site_type::site_type;

  void evaluate(std::span<const source_values> sources, index_range units,
                lane_table<float> values) override {
    for (std::size_t unit = units.first; unit < units.end; ++unit) {
      const connection_row row = setup().bundles[0]->row(unit);
      for (std::size_t j = 0; j < row.count; ++j) {
        values.data[unit] =
            std::max<float>(values.data[unit], sources[0].lane<genome>(0)[row.slot(j)].age);
      }
    }
  }
};

struct elder : unit_type {
  using unit_type::unit_type;
  site oldest{this, "oldest", "oldest", element_of<genome>()};
  output<genome> genes{this, "genes"};

  void define() override {
    process("age").run([this](unit u) {
      genes[u] = {static_cast<std::uint8_t>(oldest[u] + static_cast<float>(member(u))), 1};
    });
  }
};

TEST_CASE("an output may be any plain value") {
  registry types;
  types.sites.add<oldest_site>("oldest", "");
  types.units.add<elder>("elder", "");
  network net;
  net.add({"cells", "elder", 5});
  net.connect({net.output(first, "genes"), first, "oldest", pattern::others{}});
  check_same_everywhere(types, [&](const rig& each) {
    host running(net, each.hardware, types, 1, each.options);
    running.repeat(everyone(1), 2);
    CHECK(read(running, first, "oldest") == floats{7, 7, 7, 7, 7});
    CHECK(read<genome>(running, first, "genes")[1].age == 5);
    return running.digest();
  });
}

}  // namespace
}  // namespace ganglion::test::edits_test
