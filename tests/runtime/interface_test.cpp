// What the unit and site interface promises, at both grains.

#include <ganglion/site.hpp>

#include "runtime/test_units.hpp"

namespace ganglion::test::interface_test {
namespace {

using floats = std::vector<float>;

/// A linear unit with a forward and a backward process.
struct two_way : unit_type {
  using unit_type::unit_type;

  weighted_sum in{this, "in"};
  weighted_sum back{this, "back"};
  output<float> y{this, "y"};
  output<float> error{this, "error"};

  void define() override {
    process("forward").when_fresh(in).posts_only(y).run([this](unit u) { y[u] = in[u]; });
    process("backward")
        .when_fresh(back)
        .posts_only(error)
        .run([this](unit u) { error[u] = back[u]; })
        .then(in.learn(error, 0.5F, 0.0F));
  }
};

TEST_CASE("a batch goes forward and its errors come back over mirrored weights") {
  registry types = test_types();
  types.units.add<two_way>("two-way", "");
  network net;
  const layer_id low = net.add({"low", "two-way", 2});
  const layer_id high = net.add({"high", "two-way", 1});
  const channel_id rows = net.feed<float>("row", 1);
  const channel_id errors = net.feed<float>("error", 1);
  net.connect({rows, low, "in", pattern::complete{}, list_of({1, 2})});
  const projection_id up =
      net.connect({net.output(low, "y"), high, "in", pattern::complete{}, list_of({3, 4})});
  net.connect({errors, high, "back"});
  net.connect({net.output(high, "error"), low, "back", pattern::mirror{up}});
  net.reserve_lanes(2);
  const auto feed = [](channel_id channel, const floats& lanes) {
    return feeder::of<float>(channel, [=](auto, auto to) { std::ranges::copy(lanes, to.begin()); });
  };

  for_each(all_rigs(), types, [&](const rig& where) {
    host running(net, where.hardware, types, 1, where.options);
    running.set_lanes(2);
    running.repeat({.phases = {{{low, "forward"}},
                               {{high, "forward"}},
                               {{high, "backward"}},
                               {{low, "backward"}}},
                    .feeders = {feed(rows, {1, 10}), feed(errors, {2, -1})}},
                   1);
    CHECK(read(running, high, "y") == floats{11, 110});
    CHECK(read(running, low, "error") == floats{6, -3, 8, -4});
    // w -= 0.5 * the mean over the lanes of x * error
    CHECK(read(running, high, "in.weights") == floats{5, 8});
    CHECK(read(running, low, "in.weights") == floats{7, 10});
  });
}

/// Counts down to 0, and then falls silent.
struct countdown : unit_type {
  using unit_type::unit_type;

  output<float> left{this, "left"};

  void define() override {
    process("count").provided([this](unit u) { return left[u] > 0; }).run([this](unit u) {
      left[u] -= 1;
    });
  }
};

TEST_CASE("a guard may depend on data and a silent unit leaves its readers waiting") {
  registry types = test_types();
  types.units.add<countdown>("countdown", "");
  network net;
  const layer_id clocks =
      net.add({"clocks", "countdown", 5, {}, {{"left", list_of({0, 1, 9, 2, 9})}}});
  const layer_id each = net.add({"each", "relay", 5});
  const layer_id all = net.add({"all", "relay", 1});
  net.connect({net.output(clocks, "left"), each, "in", pattern::one_to_one{}});
  net.connect({net.output(clocks, "left"), all, "in"});

  for_each(all_rigs(), types, [&](const rig& where) {
    host running(net, where.hardware, types, 1, where.options);
    running.repeat(everyone(3), 4);
    CHECK(read(running, clocks, "left") == floats{0, 0, 5, 0, 5});
    CHECK(read(running, each, "y") == floats{0, 0, 6, 0, 6});
    CHECK(read<std::uint64_t>(running, each, ":fired") ==
          std::vector<std::uint64_t>{0, 1, 3, 2, 3});
    CHECK(read<std::uint64_t>(running, all, ":fired").front() == 0);
  });
}

TEST_CASE("a tick may hold only some units and each sees only earlier ticks") {
  const registry types = test_types();
  network net;
  const layer_id cells = net.add({"cells", "adder", 4});
  net.connect({net.output(cells, "y"), cells, "in", pattern::others{}});
  for_each(all_rigs(), types, [&](const rig& where) {
    const auto after_a_step = [&](mode order) {
      host running(net, where.hardware, types, 1, where.options);
      running.repeat(everyone(1, {order}), 1);
      return read(running, cells, "y");
    };
    CHECK(after_a_step(mode::synchronous) == floats{1, 1, 1, 1});
    CHECK(after_a_step(mode::serial) == floats{1, 2, 4, 8});
    CHECK(std::ranges::is_permutation(after_a_step(mode::random_serial), floats{1, 2, 4, 8}));
  });
}

struct tally {
  std::uint8_t turns;  // Padding follows.
  double sum;
};

/// Has some of everything that a snapshot must hold.
struct wanderer : unit_type {
  using unit_type::unit_type;

  weighted_sum in{this, "in"};
  output<float> y{this, "y"};
  state<tally> history{this, "history"};
  noise luck{this};

  void define() override {
    process("follow")
        .when_fresh(in)
        .run([this](unit u) { y[u] = maths::tanh(in[u]); })
        .then(in.learn(y, 0.1F, 0.5F));
    process("stray").run([this](unit u) { y[u] += luck.normal(u); });
    process("rest").posts_only().run([this](unit u) {
      history[u] = {static_cast<std::uint8_t>(history[u].turns + 1), history[u].sum + y[u]};
    });
  }
};

TEST_CASE("a run saved through its declared fields resumes on any machine to the bit") {
  registry types = test_types();
  types.units.add<wanderer>("wanderer", "");
  network net;
  const layer_id cells = net.add({"cells", "wanderer", 23});
  net.connect({net.output(cells, "y"), cells, "in", pattern::fan_in{3}, normal{0, 1}});

  host first(net, both_grains().back().hardware, types, 5);
  first.repeat(everyone(1), 7);
  const snapshot saved = first.save();
  const std::uint64_t halfway = first.digest();
  first.repeat(everyone(1), 8);
  CHECK(first.digest() != halfway);
  for_each(all_rigs(), types, [&](const rig& where) {
    host second(net, where.hardware, types, 5, where.options);
    second.restore(saved);
    CHECK(second.digest() == halfway);
    second.repeat(everyone(1), 8);
    CHECK(second.digest() == first.digest());
    CHECK(second.steps() == 15);
  });

  net.add({"more", "adder", 1});
  check_holds(message_of([&] { host(net, {}, types, 5).restore(saved); }), {"another network"});
}

TEST_CASE("a parameter that is declared once is read and checked and open to experiments") {
  const std::string toml = R"(model.kind = "network"
run.steps = 2
connect = [{ from = "a", to = "a" }]
layer = [{ name = "a", unit = "adder", size = 2, gain = 3 }])";
  const registry types = test_types();
  for (const std::string grain : {"pe", "unit"}) {
    experiment trial(parse_toml(toml, {"machine.grain=" + grain}), types);
    CHECK(trial.run().findings.arrays.front().values == floats{7, 7});
  }
  const auto fault = [&](const std::string& change) {
    return message_of([&] { const experiment trial(parse_toml(toml, {change}), types); });
  };
  check_holds(fault("layer.a.gian=2"), {"did you mean 'gain'?"});
  check_holds(fault("layer.a.gain=high"), {"layer.a.gain", "expected a number"});
}

/// The number of its sources whose tally has an even count.
class even_count final : public site_type {
public:
  using site_type::site_type;

  void evaluate(std::span<const source_values> sources, index_range units,
                lane_table<float> values) override {
    for (std::size_t unit = units.first; unit < units.end; ++unit) {
      const connection_row row = setup().bundles[0]->row(unit);
      for (std::size_t j = 0; j < row.count; ++j) {
        values.lane(0)[unit] += sources[0].lane<tally>(0)[row.slot(j)].turns % 2 == 0 ? 1.0F : 0.0F;
      }
    }
  }
};

struct tallier : unit_type {
  using unit_type::unit_type;

  site evens{this, "evens", "even-count", element_of<tally>()};
  output<tally> said{this, "said"};

  void define() override {
    on_create([this](unit u) { said[u].turns = static_cast<std::uint8_t>(member(u)); });
    process("listen").run([this](unit u) { said[u].sum = evens[u]; });
  }
};

TEST_CASE("a site type of one's own can read outputs of any plain type") {
  registry types;
  types.sites.add<even_count>("even-count", "");
  types.units.add<tallier>("tallier", "");
  network net;
  const layer_id cells = net.add({"cells", "tallier", 5});
  net.connect({net.output(cells, "said"), cells, "evens", pattern::others{}});
  check_same_everywhere(types, [&](const rig& where) {
    host running(net, where.hardware, types, 1, where.options);
    running.repeat(everyone(1), 1);
    const auto said = read<tally>(running, cells, "said");
    CHECK(said[0].sum == 2);
    CHECK(said[1].sum == 3);
    return running.digest();
  });
}

}  // namespace
}  // namespace ganglion::test::interface_test
