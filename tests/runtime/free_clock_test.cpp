#include <atomic>
#include <thread>

#include "runtime/test_units.hpp"

namespace ganglion::test::free_clock_test {
namespace {

constexpr layer_id cells{0};

using hindrance = std::function<void(std::uint32_t member, float turns)>;

/// Counts its turns, and has a site for the least count that it sees. A test may hold it up.
struct runner : unit_type {
  runner(const unit_setup& setup, hindrance given) : unit_type(setup), hinder(std::move(given)) {}

  hindrance hinder;
  site oldest{this, "oldest", "min"};
  output<float> turns{this, "turns"};

  void define() override {
    process("run").run([this](unit u) { hinder(member(u), ++turns[u]); });
  }
};

registry with_runner(const hindrance& hinder) {
  registry types = test_types();
  types.units.add("runner", "", [hinder](const unit_setup& setup) {
    return std::make_unique<runner>(setup, hinder);
  });
  return types;
}

network runners(std::size_t count) {
  network net;
  net.add({"cells", "runner", count});
  net.connect({net.output(cells, "turns"), cells, "oldest"});
  return net;
}

plan freely(std::uint32_t bound) {
  return everyone(1, {bound > 0 ? mode::bounded : mode::asynchronous, bound, clock_kind::free});
}

TEST_CASE("under the free clock the trace keeps the bound while one PE is slow") {
  const registry types = with_runner([](std::uint32_t member, float) {
    if (member == 5) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  });
  for (const std::uint32_t bound : {1, 4}) {
    for_each(all_rigs(), types, [&](const rig& each) {
      recorder trace;
      host net(runners(12), each.hardware, types, 1, trace.attached_to(each.options));
      CHECK(net.repeat(freely(bound), 40) == 40);
      CHECK(trace.fires.size() == 12 * 40);
      CHECK(trace.lead_max(12) <= bound);
      CHECK(trace.lead_max(12) == net.lead_max());
      CHECK_FALSE(net.is_reproducible());
      // Every latch holds the last values, and the seeded clock goes on from there.
      CHECK(read(net, cells, "oldest") == std::vector<float>(12, 40));
      net.repeat(everyone(1), 2);
      net.repeat(freely(bound), 3);
      CHECK(read(net, cells, "oldest") == std::vector<float>(12, 45));
    });
  }
}

TEST_CASE("fast units use all the room that the bound gives them and no more") {
  for (const grain size : {grain::pe, grain::unit}) {
    // Unit 1 does not end its first turn until unit 0 has had five.
    std::atomic<float> fast_turns = 0;
    std::atomic<float> most_while_held = 0;
    const registry types = with_runner([&](std::uint32_t member, float turns) {
      if (member == 0) {
        fast_turns = turns;
        fast_turns.notify_all();
      }
      for (float seen = fast_turns; member == 1 && turns == 1 && seen < 5; seen = fast_turns) {
        fast_turns.wait(seen);
      }
      if (member == 1 && turns == 1) {
        most_while_held = fast_turns.load();
      }
    });
    // At the unit grain, two units of one PE run apart.
    host net(runners(2), {make_ring(size == grain::pe ? 2 : 1), placement_rule::block, size}, types,
             1, {.threads = 2});
    net.repeat(freely(5), 50);
    CHECK(most_while_held == 5);
    CHECK(net.lead_max() >= 4);
    CHECK(net.lead_max() <= 5);
  }
}

TEST_CASE("a PE that is stuck neither stops the others nor gets a queue of their postings") {
  constexpr float steps = 20000;
  std::atomic<bool> slow_is_stuck = false;
  std::atomic<bool> fast_is_done = false;
  const registry types = with_runner([&](std::uint32_t member, float turns) {
    if (member == 0 && turns == 1) {
      slow_is_stuck.wait(false);
    } else if (member == 0 && turns == steps) {
      fast_is_done = true;
      fast_is_done.notify_all();
    } else if (member == 1 && turns == 1) {
      slow_is_stuck = true;
      slow_is_stuck.notify_all();
      fast_is_done.wait(false);
    } else if (member == 1 && turns < 100) {
      // Leads go by Lamport time, so it stays slow until the last posting has had time to come.
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  });
  host net(runners(2), {make_ring(2)}, types, 1, {.threads = 2});
  net.repeat(freely(0), static_cast<std::uint64_t>(steps));
  const link_traffic to_slow = net.traffic().links.front();
  CHECK(to_slow.to == node_id{1});
  CHECK(to_slow.packets < 2000);
  CHECK(net.lead_max() > 18000);
  CHECK(read(net, cells, "oldest") == std::vector<float>(2, steps));
}

TEST_CASE("guards see fresh values under the free clock") {
  const registry types = test_types();
  network chain;
  const layer_id source = chain.add({"source", "adder", 3});
  const layer_id follower = chain.add({"follower", "relay", 3});
  chain.connect({chain.output(source, "y"), source, "in", pattern::one_to_one{}});
  chain.connect({chain.output(source, "y"), follower, "in"});
  for_each(all_rigs(), types, [&](const rig& each) {
    host net(chain, each.hardware, types, 1, each.options);
    net.repeat(everyone(2, {mode::bounded, 2, clock_kind::free}), 30);
    CHECK(std::ranges::min(read<std::uint64_t>(net, follower, ":fired")) > 0);
    CHECK(std::ranges::max(read<std::uint64_t>(net, follower, ":fired")) < 30);
  });
}

TEST_CASE("a free run can be interrupted and refuses what would need a barrier") {
  const registry types = with_runner([](std::uint32_t, float) {});
  for_each(both_grains(), [&](const rig& each) {
    run_options options = each.options;
    options.should_stop = [asked = 0]() mutable { return ++asked > 20; };
    host net(runners(7), each.hardware, types, 1, options);
    plan watched = freely(2);
    watched.until = [] { return false; };
    check_holds(message_of([&] { net.repeat(watched, 1); }), {"free clock", "between steps"});
    check_holds(message_of([&] {
                  net.repeat(everyone(1, {mode::serial, 0, clock_kind::free}), 1);
                }),
                {"bounded"});
    check_holds(message_of<interrupted>([&] { net.repeat(freely(2), UINT64_MAX / 2); }),
                {"stopped after"});
    CHECK(std::ranges::max(read(net, cells, "turns")) -
              std::ranges::min(read(net, cells, "turns")) <=
          2);
  });
}

}  // namespace
}  // namespace ganglion::test::free_clock_test
