#include <numeric>

#include <ganglion/control.hpp>

#include "runtime/scripted_actor.hpp"

namespace ganglion::test::messages_test {
namespace {

using notes = std::vector<std::uint64_t>;
constexpr layer_id first{0};

void pass_token(scripted_actor& a) {
  const auto pass = [&a](int hops) { a.send(a.peers[(a.number() + 1) % a.peers.size()], hops); };
  a.on_start([&a, pass] { a.number() == 0 ? pass(1) : void(); });
  a.on_message<int>([&a, pass](int hops) {
    a.note(a.tick());
    pass(hops + 1);
  });
}

machine timed_ring(std::size_t pes, costs prices) {
  return {.nodes = make_ring(pes), .costs = std::move(prices)};
}

/// The message with which a run of these actors ends.
std::string failure_of(const scripted_actor::script& script, setting keys = {}) {
  const registry types = with_actors({{"a", script}, {"deaf", [](scripted_actor&) {}}});
  network net = layer_of("a", 3, std::move(keys));
  net.add({"other", "deaf", 1});
  return message_of<run_error>(
      [&] { host(net, {make_ring(3)}, types, 1).repeat({{{{first}}}}, 9); });
}

TEST_CASE("a message is heard once in the next tick, and silence is no traffic") {
  const registry types = with_actors({{"a", pass_token}});
  for (const grain fineness : {grain::pe, grain::unit}) {
    recorder seen;
    host net(layer_of("a", 8), {make_ring(8), placement_rule::block, fineness}, types, 1,
             seen.attached_to({}));
    net.repeat(update_all(net.net()), 10);
    CHECK(notes_of(net) == notes{8, 109, 2, 3, 4, 5, 6, 7});
    const traffic used = net.traffic();
    CHECK(std::tuple(used.packets, used.hops, used.bytes) == std::tuple(10, 10, 10 * (16 + 4)));
    REQUIRE(seen.hops.size() == 10);
    CHECK(seen.hops[3].sender == address{first, 3});
    CHECK(seen.fires.size() == 8 + 9);
  }
}

TEST_CASE(
    "a tick's messages come in the order of their senders and then of sending, whatever their "
    "types") {
  const registry types = with_actors(
      {{"a", [](scripted_actor& a) {
          a.on_start([&a] {
            if (a.number() % 2 == 1) {
              a.send(a.peers[2], 1.0F);
              a.send(a.peers[2], 2);
            }
          });
          a.on_message<int>([&a](int value) { a.note(10 * a.sender().member + value); });
          a.on_message<float>(
              [&a](float value) { a.note(10 * a.sender().member + std::lround(value)); });
        }}});
  for_each(all_rigs(), types, [&](const rig& each) {
    host net(layer_of("a", 6), each.hardware, types, 1, each.options);
    net.repeat(update_all(net.net()), 2);
    CHECK(notes_of(net)[2] == 11'12'31'32'51'52);
  });
}

TEST_CASE("a message to several is one packet, which each hears once and can reply to") {
  const registry types = with_actors(
      {{"a", [](scripted_actor& a) {
          a.on_start([&a] {
            if (a.number() == 0) {
              a.send(std::vector{a.peers[3], a.peers[1], a.peers[3]}, 'x');
              a.send(a.peers, 'y');
            }
          });
          a.on_message<char>([&a](char letter) { letter == 'x' ? a.reply(7) : a.note(1); });
          a.on_message<int>([&a](int) { a.note(50 + a.sender().member); });
        }}});
  host net(layer_of("a", 4), {make_grid(1, 4)}, types, 1);
  net.repeat(update_all(net.net()), 1);
  CHECK(net.traffic().packets == 2);
  CHECK(net.traffic().bytes == 3 * (16 + 1 + 8) + 3 * (16 + 1));
  net.repeat(update_all(net.net()), 2);
  CHECK(notes_of(net) == notes{1'51'53, 1, 1, 1});
}

/// Takes one job at a time, and is busy for two steps with each.
struct busy_unit : unit_type {
  using unit_type::unit_type;

  messenger post{this};
  timer done{this, "done"};
  state<std::uint64_t> notes{this, "notes"};
  state<address> client{this, "client"};

  void define() override {
    process("take")
        .when_message<int>([this](unit u, int job) { return !done.is_set(u) && job > 0; })
        .run([this](unit u, const message<int>& job) {
          notes[u] = notes[u] * 100 + job.value;
          client[u] = job.sender;
          done.set(u, 2);
        });
    process("end").when_due(done).run([this](unit u) { post.send(u, client[u], post.waiting(u)); });
  }
};

TEST_CASE("a unit's guard leaves the messages that fail its condition waiting, in their order") {
  registry types = with_actors({{"a", [](scripted_actor& a) {
                                   a.on_start([&a] {
                                     for (const int job : {3, -1, 4, 5}) {
                                       a.send(address{layer_id{1}, 5}, job);
                                     }
                                   });
                                   a.on_message<std::size_t>([&a](std::size_t waiting) {
                                     a.note(10 * waiting + a.tick() % 10);
                                   });
                                 }}});
  types.units.add<busy_unit>("busy", "");
  network described = layer_of("a", 1);
  const layer_id workers = described.add({"workers", "busy", 9});
  for_each(all_rigs(), types, [&](const rig& each) {
    host net(described, each.hardware, types, 1, each.options);
    const relaxation end = relax(net, update_all(described), 100, until::fixpoint);
    CHECK(end.steps == 11);
    CHECK(notes_of(net, workers)[5] == 3'04'05);
    CHECK(notes_of(net) == notes{34'27'10});
  });
}

TEST_CASE("a fixpoint with messages left in a mailbox is noted") {
  const auto notes_with = [](int sent) {
    const registry types =
        with_actors({{"picky", [sent](scripted_actor& a) {
                        a.on_start([&a, sent] { a.send(a.peers[2], sent); });
                        a.on_message<int>([](int) {}, [](int value) { return value > 0; });
                      }}});
    experiment trial(parse_toml(R"(model.kind = "network"
                                   run.until = "fixpoint"
                                   actor = [{ name = "a", type = "picky", count = 3 }])"),
                     types);
    return trial.run({}).findings.notes;
  };
  CHECK(notes_with(1).empty());
  const std::vector<std::string> found = notes_with(0);
  REQUIRE(found.size() == 1);
  CHECK(found.front().starts_with("member 2 of 'a' still has messages"));
}

TEST_CASE("a message that has become acceptable is not overtaken by a newer one") {
  const registry types = with_actors({{"a", [](scripted_actor& a) {
                                         a.on_start([&a] {
                                           a.send(a.own_address(), 1);
                                           a.send(a.own_address(), 'k');
                                           a.send(a.own_address(), 2);
                                         });
                                         a.on_message<int>([&a](int value) { a.note(value); },
                                                           [&a](int) { return *a.count > 0; });
                                         a.on_message<char>([&a](char) { a.note(9); });
                                       }}});
  host net(layer_of("a", 1), {}, types, 1);
  net.repeat(update_all(net.net()), 2);
  CHECK(notes_of(net) == notes{9'01'02});
}

TEST_CASE("messages and timers give the same bits everywhere in every mode, and across a restore") {
  const registry types = with_actors({{"a", gossip}});
  const network described = layer_of("a", 23);
  std::set<std::uint64_t> digests;
  for (std::size_t index = 0; index < mode_names.size(); ++index) {
    const plan step = update_all(described, {static_cast<mode>(index), 2});
    host whole(described, {}, types, 1);
    whole.repeat(step, 5);
    const snapshot half = whole.save();
    whole.repeat(step, 7);
    CHECK(std::ranges::max(read<std::uint64_t>(whole, first, "count")) > 8);
    digests.insert(whole.digest());
    for_each(all_rigs(), types, [&](const rig& each) {
      host net(described, each.hardware, types, 1, each.options);
      net.restore(half);
      net.repeat(step, 7);
      CHECK(net.digest() == whole.digest());
    });
  }
  CHECK(digests.size() == mode_names.size());
}

TEST_CASE("waiting messages and timers move with their actors when a layer is edited") {
  const registry types = with_actors({{"a", gossip}});
  check_same_everywhere(types, [&](const rig& each) {
    host net(layer_of("a", 12), each.hardware, types, 1, each.options);
    net.repeat(update_all(net.net()), 4);
    const field_values before = net.gather(first, ":mailbox");
    net.edit({edit::add{first}, edit::add{first}});
    CHECK_FALSE(before.bytes.empty());
    CHECK(net.gather(first, ":mailbox").bytes == before.bytes);
    net.edit({edit::remove{{first, 3}}});
    net.repeat(update_all(net.net()), 6);
    return net.digest();
  });
}

TEST_CASE("under the free clock no message is lost or doubled") {
  const registry types = with_actors(
      {{"a", [](scripted_actor& a) {
          a.on_turn([&a] { a.send(a.peers[(a.number() + 1 + a.tick()) % a.peers.size()], 1); });
          a.on_message<int>([&a](int) { ++*a.count; });
        }}});
  for_each(all_rigs(), types, [&](const rig& each) {
    host net(layer_of("a", 10), each.hardware, types, 1, each.options);
    net.repeat(update_all(net.net(), {mode::bounded, 3, clock_kind::free}), 30);
    const notes heard = read<std::uint64_t>(net, first, "count");
    const std::size_t waiting = net.gather(first, ":mailbox").bytes.size() / (16 + sizeof(int));
    CHECK(std::reduce(heard.begin(), heard.end()) + waiting == 300);
  });
}

TEST_CASE("messages are priced like any packet") {
  const registry types = with_actors({{"a", pass_token}});
  // Each hop: 1 to update, 2 to start and 20 bytes at 5 a second. All update in the first step.
  const costs prices{.startup = 2, .horizontal = {.bandwidth = 5}, .update = 1};
  for (const timing pace : {timing{}, timing{mode::synchronous, 0, clock_kind::simulated},
                            timing{mode::asynchronous, 0, clock_kind::simulated}}) {
    host net(layer_of("a", 4), timed_ring(4, prices), types, 1);
    net.repeat(update_all(net.net(), pace), 6);
    CHECK(net.traffic().cost.value().seconds == 6 * 7);
    CHECK(net.traffic().hops == 6);
    CHECK(read<std::uint64_t>(net, first, "count") == notes{1, 2, 1, 1});
  }
}

TEST_CASE("under the simulated clock bound 0 gives the synchronous bits, and any bound replays") {
  const registry types = with_actors({{"a", gossip}});
  const network described = layer_of("a", 23);
  const costs prices{.startup = 1, .horizontal = {.latency = 3}, .update = 1, .jitter = 0.5};
  host lockstep(described, {}, types, 1);
  lockstep.repeat(update_all(described), 20);
  for (const std::uint32_t bound : {0, 3}) {
    const plan step = update_all(described, {mode::bounded, bound, clock_kind::simulated});
    machine hardware = timed_ring(5, prices);
    host whole(described, hardware, types, 1);
    whole.repeat(step, 20);
    CHECK((whole.digest() == lockstep.digest()) == (bound == 0));
    hardware.grain = grain::unit;
    host other(described, hardware, types, 1, {.threads = 3});
    other.repeat(step, 20);
    CHECK(other.digest() == whole.digest());
  }
}

TEST_CASE("there is no fixpoint while a PE that is ahead has yet to send its message") {
  const registry types =
      with_actors({{"a", [](scripted_actor& a) {
                      const auto pass = [&a](std::uint64_t word) {
                        a.send(a.peers[scramble(word) % a.peers.size()], word);
                      };
                      a.on_start([&a, pass] { pass(1000 * a.number()); });
                      a.on_message<std::uint64_t>([&a, pass](std::uint64_t word) {
                        ++*a.count;
                        word % 1000 < 3 ? pass(word + 1) : void();
                      });
                    }}});
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    host net(layer_of("a", 3),
             timed_ring(3, {.horizontal = {.latency = 0.1}, .update = 1, .jitter = 1.5}), types,
             seed, {.threads = 1});
    relax(net, update_all(net.net(), {mode::bounded, 3, clock_kind::simulated}), 100,
          until::fixpoint);
    const notes heard = read<std::uint64_t>(net, first, "count");
    CHECK(std::reduce(heard.begin(), heard.end()) == 3 * 4);
  }
}

TEST_CASE("a timer in seconds wakes its actor at that moment") {
  const registry types =
      with_actors({{"a", [](scripted_actor& a) {
                      const scripted_actor::timer beat(&a, "beat");
                      a.on_start([&a, beat] { beat.set_seconds(10 + 15 * a.number()); });
                      a.on_timer(beat, [&a, beat] {
                        a.note(1);
                        *a.count < 3 ? beat.set_seconds(10) : void();
                      });
                    }}});
  for (const mode pace : {mode::synchronous, mode::asynchronous}) {
    recorder seen;
    host net(layer_of("a", 2), timed_ring(2, {.update = 1}), types, 1, seen.attached_to({}));
    CHECK(relax(net, update_all(net.net(), {pace, 0, clock_kind::simulated}), 99, until::fixpoint)
              .course == course::fixpoint);
    std::vector<double> ends;
    std::ranges::transform(seen.fires, std::back_inserter(ends),
                           [](auto& fire) { return fire.time.value(); });
    CHECK(ends == std::vector<double>{1, 1, 11, 21, 26, 31, 36, 46});
  }
}

TEST_CASE("a wrong message ends the run with the names of both ends") {
  const auto sending = [](auto action) {
    return [action](scripted_actor& a) {
      a.on_start([&a, action] { a.number() == 1 ? action(a) : void(); });
      a.on_message<int>([](int) {}, [](int value) { return value > 0; });
    };
  };
  check_holds(failure_of(sending([](auto& a) { a.send(a.peers[3], 1); })),
              {"actor 1 of 'a' sent a message to member 3 of 'a', which has only 3 members"});
  check_holds(failure_of(sending([](auto& a) {
                a.send(address{layer_id{2}, 0}, 1);
              })),
              {"layer 2, but the net has layers 0 to 1"});
  check_holds(failure_of(sending([](auto& a) { a.send(a.peers[2], 1.0); })),
              {"of the type double to actor 2 of 'a', which takes only int"});
  check_holds(failure_of(sending([](auto& a) {
                a.send(address{layer_id{1}, 0}, 1);
              })),
              {"to actor 'other', which takes no messages"});
  check_holds(failure_of(sending([](auto& a) { a.reply(1); })), {"there is no sender here"});
  const auto thrice = sending([](auto& a) {
    for (int count = 0; count < 3; ++count) {
      a.send(a.peers[0], 0);
    }
  });
  check_holds(
      failure_of(thrice, setting::table({{"mailbox", 2}})),
      {"actor 1 of 'a' sent a message to actor 0 of 'a', whose mailbox is full with 2 messages"});
  check_holds(failure_of(thrice, setting::table({{"mailbox", 3}})),
              {"deadlock: no guard was ready in step 2",
               "actor 0 of 'a' waits for a message of the type int that meets its condition, with "
               "3 other messages waiting"});
  check_holds(failure_of([](scripted_actor& a) {
                const scripted_actor::timer late(&a, "late");
                a.on_turn([late] { late.set_seconds(1); });
              }),
              {"set the timer 'late' in seconds", "simulated"});
}

TEST_CASE("all waiting is found under every clock, but not while a timer runs") {
  const registry types =
      with_actors({{"a", [](scripted_actor& a) {
                      a.on_timer(scripted_actor::timer(&a, "once", 6), [&a] { a.note(1); });
                    }}});
  for (const timing pace :
       {timing{}, timing{mode::bounded, 2}, timing{mode::bounded, 2, clock_kind::free},
        timing{mode::synchronous, 0, clock_kind::simulated},
        timing{mode::bounded, 2, clock_kind::simulated}}) {
    INFO(name_of(pace.mode), " ", name_of(pace.clock));
    host net(layer_of("a", 3),
             pace.is_simulated() ? timed_ring(3, {.update = 1}) : machine{make_ring(3)}, types, 1);
    net.repeat(update_all(net.net(), pace), 5);
    CHECK(notes_of(net) == notes{0, 0, 0});
    net.repeat(update_all(net.net(), pace), 1);
    CHECK(notes_of(net) == notes{1, 1, 1});
    check_holds(message_of<run_error>([&] { net.repeat(update_all(net.net(), pace), 20); }),
                {"deadlock", "waits for the timer 'once'"});
  }
}

TEST_CASE("a net with mailboxes takes no batch, and a misspelt layer is refused") {
  struct caller : actor_type {
    using actor_type::actor_type;
    addresses others{this, "others", ""};
    void define() override {
      on_message<int>([](int) {});
    }
  };
  registry types;
  types.actors.add<caller>("caller", "");
  check_holds(message_of([&] {
                measure(layer_of("caller", 1, setting::table({{"others", "caler"}})), {}, types);
              }),
              {"did you mean 'caller'"});
  network batched = layer_of("caller", 1, setting::table({{"others", "caller"}}));
  CHECK(measure(batched, {}, types).units == 1);
  batched.reserve_lanes(2);
  check_holds(message_of([&] { measure(batched, {}, types); }), {"cannot run in batches"});
}

/// Member m speaks in its turn m alone.
struct shy_speaker : actor_type {
  using actor_type::actor_type;

  outbox<float> level{this, "level"};
  outbox<std::int16_t> word{this, "word"};
  variable<std::uint32_t> turns{this, "turns"};

  void define() override {
    on_turn([this] {
      if ((*turns)++ == own_address().member) {
        level.send(static_cast<float>(*turns));
        word.send(static_cast<std::int16_t>(*turns));
      }
    });
  }
};

struct listener : scripted_actor {
  explicit listener(const unit_setup& setup) : scripted_actor(setup, {}) {}

  summing_inbox sum{this, "sum"};
  inbox<std::int16_t> words{this, "words"};
  inbox<std::int16_t> own{this, "own"};

  void define() override {
    on_packet(sum, [this](float value) { note(std::lround(value)); });
    on_packet(words, [this](std::int16_t value) { note(10 * sender().member + value + 50); });
    on_packet(own, [this](std::int16_t value) { note(90 + value); });
  }
};

TEST_CASE("inboxes hear each of several quiet senders, who make no traffic while they are quiet") {
  registry types = builtin_types();
  types.actors.add<shy_speaker>("shy", "");
  types.actors.add<listener>("listener", "");
  network described = layer_of("listener", 3);
  const layer_id shy = described.add({"shy", "shy", 3});
  described.connect({described.output(shy, "level"), first, "sum"});
  described.connect({described.output(shy, "word"), first, "words"});
  described.connect({described.output(shy, "word"), first, "own", pattern::one_to_one{}});
  for_each(all_rigs(), types, [&](const rig& each) {
    host net(described, each.hardware, types, 1, each.options);
    net.repeat(update_all(described), 4);
    const traffic spoken = net.traffic();
    net.repeat(update_all(described), 5);
    net.repeat(update_all(described, {mode::asynchronous, 0, clock_kind::free}), 5);
    CHECK(notes_of(net) == notes{1'51'91'03'62'06'73, 1'51'03'62'92'06'73, 1'51'03'62'06'73'93});
    CHECK(spoken.packets <= 6);
    CHECK(net.traffic().hops == spoken.hops);
  });
}

}  // namespace
}  // namespace ganglion::test::messages_test
