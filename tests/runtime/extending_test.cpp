#include <ganglion/actor.hpp>
#include <ganglion/own_topology.hpp>
#include <ganglion/type_check.hpp>

#include "runtime/test_units.hpp"

namespace ganglion::test::extending_test {
namespace {

/// Sends its count of turns in every third.
struct ticker : actor_type {
  using actor_type::actor_type;

  outbox<float> out{this, "out"};
  variable<float> turns{this, "turns"};

  void define() override {
    on_turn([this] {
      if (static_cast<int>(++*turns) % 3 == 0) {
        out.send(*turns);
      }
    });
  }
};

struct listener : actor_type {
  using actor_type::actor_type;

  inbox<float> in{this, "in"};
  variable<float> heard{this, "heard"};
  variable<float> last{this, "last"};

  void define() override {
    on_packet(in, [this](float value) {
      ++*heard;
      *last = value;
    });
  }
};

/// Keeps its count where no checkpoint sees it, and shares it with its block.
struct forgetful : unit_type {
  using unit_type::unit_type;

  float count = 0;
  output<float> y{this, "y"};

  void define() override {
    process("count").run([this](unit u) { y[u] = ++count; });
  }
};

struct sleeper : unit_type {
  using unit_type::unit_type;

  output<float> y{this, "y"};

  void define() override {
    process("never").provided([](unit) { return false; }).run([this](unit u) { y[u] = 1; });
  }
};

/// Throws in the part that its key `where` names.
struct thrower : unit_type {
  using unit_type::unit_type;

  std::string where = keys().text("where", "");
  weighted_sum in{this, "in"};
  output<float> y{this, "y"};

  bool pass(std::string_view part) const {
    return part == where ? throw std::domain_error("ouch") : true;
  }

  void define() override {
    on_create([this](unit) { pass("create"); });
    on_shake([this](unit, float, float) { pass("shake"); });
    process("go").provided([this](unit) { return pass("guard"); }).run([this](unit u) {
      y[u] += where == "keys" ? keys().real("late", "", {}) : 1;
      pass(y[u] == 40 && member(u) == 2 ? "step 40" : "");
    });
  }
};

struct throwing_site : site_type {
  using site_type::site_type;

  void evaluate(std::span<const source_values> /*sources*/, index_range /*units*/,
                lane_table<float> /*values*/) override {
    throw std::domain_error("ouch");
  }
};

struct sized : adder {
  using adder::adder;

  std::size_t size = keys().count("size", "", {.fallback = 1});
};

network throwers(const std::string& where) {
  network net;
  const layer_id cells = net.add({"cells", "thrower", 4, setting::table({{"where", where}})});
  net.connect({net.output(cells, "y"), cells, "in"});
  return net;
}

registry own_types() {
  registry types = test_types();
  types.actors.add<ticker>("ticker", "");
  types.actors.add<listener>("listener", "");
  types.units.add<forgetful>("forgetful", "");
  types.units.add<sleeper>("sleeper", "");
  types.units.add<thrower>("thrower", "");
  types.units.add<sized>("sized", "");
  types.sites.add<throwing_site>("throwing", "");
  types.topologies.add("throwing", "", [](const topology_setup&) -> std::unique_ptr<topology> {
    throw std::domain_error("ouch");
  });
  return types;
}

TEST_CASE("an actor hears each packet that another sends and nothing in between") {
  const registry types = own_types();
  network net;
  const layer_id sender = net.add_actor("sender", "ticker", node_id{0});
  const layer_id receiver = net.add_actor("receiver", "listener", node_id{3});
  net.connect({net.output(sender, "out"), receiver, "in"});
  for (const grain size : {grain::pe, grain::unit}) {
    host running(net, {make_ring(6), placement_rule::block, size}, types, 1);
    running.repeat(update_all(net), 11);
    CHECK(read(running, receiver, "heard") == std::vector{3.0F});
    CHECK(read(running, receiver, "last") == std::vector{9.0F});
    CHECK(std::ranges::count(running.traffic().links, node_id{3}, &link_traffic::to) == 1);
  }
}

TEST_CASE("check_type passes sound types and names what is wrong with others") {
  const registry types = own_types();
  for (const char* sound : {"adder", "stochastic", "ticker", "listener"}) {
    CHECK(check_type(types, sound) == std::vector<std::string>{});
  }
  const std::vector<std::string> faults = check_type(types, "forgetful");
  REQUIRE(faults.size() >= 3);
  check_holds(faults[0], {"after a save and a restore", "`state`"});
  check_holds(faults[2], {"at the unit grain"});
  check_holds(check_type(types, "sleeper").at(0), {"never fires"});
  check_holds(message_of([&] {
                check_type(types, "adder", setting::table({{"gian", 1.0}}));
              }),
              {"did you mean 'gain'?"});
}

TEST_CASE("an exception names the code that threw it") {
  const registry types = own_types();
  const auto failure = [&](const network& net) {
    return message_of<run_error>([&] {
      host running(net, {}, types, 1);
      running.shake(1);
      running.repeat(update_all(net), 1);
    });
  };
  check_holds(failure(throwers("create")),
              {"in layer 'cells', on_create of the type 'thrower'", "ouch"});
  check_holds(failure(throwers("shake")), {"on_shake of the type 'thrower'", "ouch"});
  check_holds(failure(throwers("guard")), {"the guard of the process 'go'", "ouch"});
  check_holds(failure(throwers("keys")), {"the process 'go'", "keys() was called too late"});

  const auto failure_with = [&](const std::string& toml) {
    return message_of<std::runtime_error>(
        [&] { experiment(parse_toml("model.kind = 'network'\n" + toml), types).run(); });
  };
  const std::string layer = "[[layer]]\nname = 'a'\nsize = 2\n";
  check_holds(failure_with(layer + "unit = 'adder'\nsite = [{ name = 'in', type = 'throwing' }]"),
              {"in layer 'a', the site 'in' of the type 'throwing'", "ouch"});
  check_holds(failure_with("machine.topology = 'throwing'\n" + layer + "unit = 'adder'"),
              {"the topology 'throwing'", "ouch"});
  check_holds(failure_with(layer + "unit = 'sized'"), {"parameter 'size'", "rename it"});
}

TEST_CASE("observers hear of every step before the one that fails") {
  const registry types = own_types();
  const network net = throwers("step 40");
  for_each(both_grains(), [&](const rig& where) {
    recorder trace;
    host running(net, where.hardware, types, 1, trace.attached_to(where.options));
    CHECK_THROWS_AS(running.repeat(update_all(net), 1000), run_error);
    running.close_observers();
    CHECK(trace.fires.size() == 4 * 39);
  });
}

TEST_CASE("a machine that is known by its links alone gives the same bits") {
  const registry types = test_types();
  network net;
  const layer_id cells = net.add({"cells", "adder", 11});
  net.connect({net.output(cells, "y"), cells, "in", pattern::complete{}, uniform{-0.3F, 0.3F}});
  const auto digest_on = [&](const machine& hardware) {
    host running(net, hardware, types, 1);
    running.repeat(update_all(net), 5);
    return running.digest();
  };
  const machine star{make_linked("star", 4, {{0, 4}, {1, 4}, {2, 4}, {3, 4}, {3, 3}, {4, 3}})};
  CHECK(star.nodes->node_count() == 5);
  CHECK(digest_on(star) == digest_on({}));
  check_holds(message_of([] { make_linked("halves", 4, {{0, 1}, {2, 3}}); }), {"halves"});
}

}  // namespace
}  // namespace ganglion::test::extending_test
