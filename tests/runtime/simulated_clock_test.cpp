#include <fmt/format.h>

#include <ganglion/control.hpp>

#include "helpers/program.hpp"
#include "runtime/test_units.hpp"

namespace ganglion::test::simulated_clock_test {
namespace {

/// A counter on PE 0, and on PE 1 a unit that copies it. An update takes a second.
constexpr auto counter_and_copy = R"(model.kind = "network"
run = { steps = 20, mode = "asynchronous" }
layer = [{ name = "count", unit = "linear", size = 1, threshold = -1 }, { name = "copy", unit = "linear", size = 1 }]
connect = [{ from = "count", to = "count" }, { from = "count", to = "copy" }]
machine = { pes = 2, placement = [0, 1], cost = { operation = 1 } }
)";

constexpr auto sparse = R"(model.kind = "network"
run = { steps = 30, mode = "bounded", bound = 3 }
layer = [{ name = "a", unit = "tanh", size = 40, initial = { uniform = [-1, 1] } }]
connect = [{ from = "a", to = "a", pattern = "random", fan_in = 4, weight = { normal = [0, 1] } }]
[machine]
topology = "torus"
rows = 3
cols = 3
cost = { operation = 1e-6, startup = 2e-6, latency = 1e-5, bandwidth = 1e7, jitter = 0.7, relay = true, buffer = 2 }
)";

constexpr timing bounded_by(std::uint32_t bound) {
  return {mode::bounded, bound, clock_kind::simulated};
}

constexpr timing unbounded{mode::asynchronous, 0, clock_kind::simulated};

/// The same net for the library. Layer 1 is of the type `reader`.
struct two_pes {
  explicit two_pes(const costs& prices, const std::string& reader = "adder",
                   run_options options = {})
      : net(describe(reader), {.nodes = make_ring(2), .costs = prices}, types, 1,
            std::move(options)) {}

  static network describe(const std::string& reader) {
    network made;
    made.add({.name = "count", .unit_type = "adder", .size = 1, .node = node_id{0}});
    made.add({.name = "reader", .unit_type = reader, .size = 1, .node = node_id{1}});
    made.connect({made.output(count, "y"), count, "in"});
    made.connect({made.output(count, "y"), copy, "in"});
    return made;
  }

  std::uint64_t fired(layer_id layer) { return read<std::uint64_t>(net, layer, ":fired").front(); }

  static constexpr layer_id count{0};
  static constexpr layer_id copy{1};
  registry types = test_types();
  host net;
};

TEST_CASE("a slow link makes values stale by the amount worked out for it") {
  // The copy's update s starts at s - 1, and the counter's j-th value arrives at j + 3.5. So the
  // first five updates read the first output, and then each is 4 behind.
  const outcome found = run(counter_and_copy, {"machine.cost.latency=3.5"});
  CHECK(found.values("outputs") == std::vector<float>{20, 15});
  CHECK(found.traffic.cost->seconds == 23.5);
  CHECK(found.staleness->max == 4);
  CHECK(found.staleness->mean == (0 + 1 + 2 + 3 + 16 * 4) / 20.0);
  CHECK(found.result<std::int64_t>("max_lead") == 0);
  CHECK(found.is_reproducible);
  // What arrives at the very moment is read.
  CHECK(run(counter_and_copy, {"machine.cost.latency=3"}).values("outputs")[1] == 16);
  // At 20 s the counter has ended 20 updates and the copy 10.
  const outcome uneven = run(counter_and_copy, {"machine.cost.slowdown=[1, 2]"});
  CHECK(uneven.result<std::int64_t>("max_lead") == 10);
  CHECK(uneven.staleness->max == 0);
}

TEST_CASE("packets keep the bound in the time worked out for them") {
  // Word of an update takes 3.5 s, so k updates begin in every 4.5 s. The last value then arrives.
  for (const auto& [bound, seconds] :
       {std::pair{1, 20 * 4.5}, {2, 10 * 4.5 + 1}, {4, 5 * 4.5 + 3}, {5, 23.5}}) {
    const outcome found = run(counter_and_copy, {"machine.cost.latency=3.5", "run.mode=bounded",
                                                 fmt::format("run.bound={}", bound)});
    CHECK(found.traffic.cost->seconds == seconds);
    CHECK(found.traffic.packets == 20 + 2 * (20 - bound));
  }
  // Under bound 0 only the copy waits, and nothing else is sent.
  const outcome exact = run(counter_and_copy, {"machine.cost.latency=3.5", "run.mode=synchronous",
                                               "run.clock=simulated"});
  CHECK(exact.values("outputs") == std::vector<float>{20, 19});
  CHECK(exact.traffic.cost->seconds == 23.5);
  CHECK(exact.traffic.packets == 20);
}

TEST_CASE("a full buffer holds its sender back") {
  // Each value holds the one room for 3.5 s, and the counter goes on when the last has found it.
  const outcome found =
      run(counter_and_copy, {"machine.cost.latency=3.5", "machine.cost.buffer=1"});
  CHECK(found.traffic.cost->seconds == 1 + 20 * 3.5);
  CHECK(found.values("outputs")[1] == 5);
}

TEST_CASE("the simulated clock depends on neither threads nor grain nor instruction set") {
  for (const std::string machine :
       {"seed=1", "machine.placement=random", "machine.failed_pes=[4]"}) {
    recorder first;
    const outcome wanted = run(sparse, {machine}, first.attached_to({.threads = 1}));
    CHECK(wanted.traffic.addressed == wanted.traffic.delivered);
    CHECK(wanted.traffic.packets == wanted.traffic.cost->packets);
    CHECK(std::ranges::is_sorted(first.hops, {}, &hop_event::time));
    CHECK(std::ranges::is_sorted(first.fires, {}, &fire_event::time));
    std::vector<run_options> ways{{.threads = 3}, {.delivery_seed = 1}};
    for (const simd_target& simd : simd_targets()) {
      ways.push_back({.simd = simd});
    }
    for (const run_options& options : ways) {
      for (const std::string grain : {"machine.grain=pe", "machine.grain=unit"}) {
        recorder seen;
        const outcome found = run(sparse, {machine, grain}, seen.attached_to(options));
        CHECK(found.digest == wanted.digest);
        CHECK(found.traffic.cost->seconds == wanted.traffic.cost->seconds);
        CHECK(seen.fires == first.fires);
        CHECK(seen.hops == first.hops);
      }
    }
  }
  CHECK(run(sparse, {"machine={cost.operation=1}"}, {.threads = 1}).actors.pes == 4);
}

TEST_CASE("slot routing carries a packet in the next time quantum") {
  // A slot takes 20 bytes / 8. The j-th value leaves at j, and arrives at the second multiple
  // of 2.5 from then on. By 19 s that holds of those up to the 15th.
  const outcome found =
      run(counter_and_copy, {"machine={topology='grid', rows=1, cols=2, routing='slots', "
                             "placement=[0, 1], cost={operation=1, bandwidth=8}}"});
  CHECK(found.values("outputs")[1] == 15);
  CHECK(found.traffic.hops == 20);
}

/// Keeps both outputs after each step.
struct output_log final : observer {
  std::uint64_t next_look(std::uint64_t earliest) const override { return earliest; }
  void on_look(run_view& run) override {
    CHECK(run.holds_every_unit_at_its_step());
    rows.push_back({run.gather(layer_id{0}, "y").as<float>().front(),
                    run.gather(layer_id{1}, "y").as<float>().front(),
                    static_cast<float>(*run.simulated_time())});
  }

  std::vector<std::array<float, 3>> rows;
};

TEST_CASE("a look sees each unit after its own update and holds no PE back") {
  for (const std::string grain : {"machine.grain=pe", "machine.grain=unit"}) {
    output_log log;
    const outcome found =
        run(counter_and_copy, {"machine.cost.slowdown=[1, 2]", grain}, {.observers = {&log}});
    CHECK(found.traffic.cost->seconds == 40);
    REQUIRE(log.rows.size() == 21);
    for (std::size_t step = 1; step <= 20; ++step) {
      const auto s = static_cast<float>(step);
      CHECK(log.rows[step] == std::array{s, std::min(2 * (s - 1), 20.0F), 2 * s});
    }
  }
}

TEST_CASE("traces and recordings and the timeline carry simulated time") {
  write_file("timed.toml", std::string(counter_and_copy) + R"(observer = [
    { kind = "recorder", file = "timed.csv", fields = ["copy"], every = 10 },
    { kind = "timeline", file = "timed.json" }])");
  const std::string command = "ganglion run timed.toml --json --set machine.cost.latency=3.5 ";
  CHECK(shell(command + "--trace timed.jsonl").json()["results"]["staleness"]["max"] == 4);
  check_holds(read_file(scratch_path("timed.jsonl")), {R"("step": 20, "tick": 19, "time": 20})",
                                                       R"("bytes": 20, "tick": 0, "time": 4.5})"});
  check_holds(read_file(scratch_path("timed.csv")),
              {"step,time,", "0,0,0\r\n10,10,5\r\n20,20,15\r\n"});
  check_holds(read_file(scratch_path("timed.json")),
              {"in simulated time", R"("ts": 19000000.000, "dur": 1000000.000)"});
  // The PEs that were ahead at the checkpoint are recorded as they were, too.
  const std::string uneven = command + "--set machine.cost.slowdown=[1,2] ";
  shell(uneven + "--checkpoint timed.ckpt --stop-after 7").json();
  shell(uneven + "--resume timed.ckpt").json();
  check_holds(read_file(scratch_path("timed.after-7.csv")), {"\n10,20,14\r\n20,40,20\r\n"});
}

TEST_CASE("a fixpoint waits for the values that are on their way") {
  // The first unit is 1 from its first update on, and that takes until 8.5 s to arrive. The copy
  // reads it in its tenth.
  const outcome found =
      run(counter_and_copy,
          {"connect=[{from='count', to='count', weight=0}, {from='count', to='copy'}]",
           "machine.cost.latency=7.5", "run.until=fixpoint"});
  CHECK(found.result<std::string>("state") == "fixpoint");
  CHECK(found.values("outputs") == std::vector<float>{1, 1});
  CHECK(found.steps == 10);
}

TEST_CASE("a PE whose guards starve waits for a value and loses no step by it") {
  for (const timing pace : {bounded_by(1), bounded_by(4), bounded_by(100), unbounded}) {
    two_pes run({.horizontal = {.latency = 50}, .operation = 1}, "relay");
    run.net.repeat(everyone(2, pace), 20);
    // As in the synchronous mode, nothing is fresh in the first step.
    CHECK(run.fired(two_pes::copy) == 19);
    CHECK(read(run.net, two_pes::copy, "y").front() == 19);
  }
}

TEST_CASE("a value is fresh once whatever the host changes meanwhile") {
  // The last values arrive after the reader's last turn, which has a later tick than they have.
  two_pes run({.horizontal = {.latency = 2.5}, .operation = 1, .slowdown = std::vector{1.0, 0.1}},
              "relay");
  run.net.repeat({.phases = {{{two_pes::count}}, {{two_pes::copy}}}, .timing = bounded_by(8)}, 4);
  CHECK(run.fired(two_pes::copy) == 0);
  const plan reading{.phases = {{{two_pes::copy}}}, .timing = bounded_by(8), .may_rest = true};
  for (int round = 0; round < 3; ++round) {
    set_field(run.net, two_pes::count, std::vector{0U}, "y", std::vector{7.0F});
    run.net.edit({edit::connect{{{two_pes::count, 0}, {two_pes::copy, 0}}}});
    run.net.repeat(reading, 3);
    CHECK(run.fired(two_pes::copy) == 1);
  }
}

TEST_CASE("every clock reports a deadlock long before its steps run out") {
  network net;
  const layer_id cells = net.add({"cells", "relay", 4});
  net.connect({net.output(cells, "y"), cells, "in"});
  const registry types = test_types();
  for (const timing pace :
       {bounded_by(0), bounded_by(3), unbounded, timing{mode::bounded, 2, clock_kind::free},
        timing{mode::asynchronous, 0, clock_kind::free}}) {
    for (const std::uint64_t steps : {std::uint64_t{5}, std::uint64_t{1} << 40U}) {
      machine hardware{.nodes = make_ring(2)};
      if (pace.is_simulated()) {
        hardware.costs = {.horizontal = {.latency = 1}, .operation = 1};
      }
      host running(net, hardware, types, 1);
      check_holds(message_of<run_error>([&] { running.repeat(everyone(1, pace), steps); }),
                  {"deadlock", "unit 0 of layer 'cells' waits for a fresh 'in'"});
    }
  }
}

TEST_CASE("the bound can be changed during a run") {
  // Bound 1 for 10 steps of 4.5 s, less the last wait, and then 10 s for the other 10.
  two_pes run({.horizontal = {.latency = 3.5}, .operation = 1});
  plan step = everyone(2, bounded_by(1));
  step.until = [&] {
    if (run.net.steps() == 10) {
      run.net.set_bound(50);
    }
    return false;
  };
  run.net.repeat(step, 20);
  CHECK(run.net.traffic().cost->seconds == 9 * 4.5 + 1 + 10 + 3.5);

  // Whatever the bounds were, every unit has all its updates, and bound 0 ends synchronous.
  for (const clock_kind clock : {clock_kind::seeded, clock_kind::simulated}) {
    two_pes uneven(
        {.horizontal = {.latency = 3.5}, .operation = 1, .slowdown = std::vector{1.0, 3.0}});
    step = everyone(2, {mode::bounded, 6, clock});
    step.until = [&] {
      uneven.net.set_bound(std::array{6U, 0U, 2U, 9U, 0U, 0U, 0U}.at(uneven.net.steps() / 10));
      return false;
    };
    uneven.net.repeat(step, 60);
    CHECK(uneven.fired(two_pes::count) == 60);
    CHECK(uneven.fired(two_pes::copy) == 60);
    CHECK(read(uneven.net, two_pes::copy, "y").front() == 59 + 1);
    CHECK(uneven.net.lead_max() > 1);
    CHECK(uneven.net.lead_max() <= 9);
  }
}

TEST_CASE("the shell changes the bound and the net of a paused run and saves both") {
  write_file("steered.toml", sparse);
  const auto digest_after = [](const std::string& commands) {
    const finished_program done = shell("printf '" + commands + "' | ganglion shell steered.toml");
    CHECK(done.status == 0);
    return done.out.substr(done.out.rfind("digest"), 40);
  };
  CHECK(digest_after("run 7\\nstep\\nshow layer a\\nrun\\n") == digest_after("run\\n"));
  const std::string changes =
      R"(run 7\nbound 0\nrun 2\nset a[3] 0.5\nconnect a[1] a[30]\nrun 5\nbound 5\nstep 2\n)";
  const std::string changed = digest_after(changes + "run\\n");
  CHECK(changed != digest_after("run\\n"));
  CHECK(digest_after(changes + R"(save steered.ckpt\nload steered.ckpt\nrun\n)") == changed);
  check_holds(shell("echo bound | ganglion shell steered.toml").out, {"the bound is 3"});
  check_holds(shell(R"(printf 'bound 1\nrun\n' | ganglion shell steered.toml)").out,
              {"bounded by 1"});
  check_refused("echo bound 2 | ganglion shell steered.toml --set run.mode=asynchronous",
                {"run.mode=bounded"});
}

TEST_CASE("a run goes on from an edit by hand under any bound and from a checkpoint of it") {
  write_file("edited.toml", R"(model.kind = "network"
run = { mode = "bounded", bound = 0, steps = 20 }
layer = [{ name = "a", unit = "linear", size = 4, threshold = -1 }]
connect = [{ from = "a", to = "a", pattern = "one-to-one", weight = 0.5 }]
machine = { pes = 4, cost = { update = 1e-6, latency = 1e-5, slowdown = [1, 1, 1, 10] } })");
  const auto digest_of = [](const std::string& keys, const std::string& commands) {
    const finished_program done = shell(fmt::format(
        R"(printf 'load edited.toml {}\nrun 1\nset a[0] threshold -7\nconnect a[0] a[3] 0.5\n{}run\n' | ganglion shell)",
        keys, commands));
    REQUIRE(done.status == 0);
    return done.out.substr(done.out.rfind("digest"), 40);
  };
  for (const std::string until : {"run.until=steps", "run.until=fixpoint"}) {
    CHECK(digest_of(until, "") == digest_of(until + " run.mode=synchronous", ""));
    for (const std::string bound : {" run.bound=0", " run.bound=2", " run.mode=asynchronous"}) {
      CHECK(digest_of(until + bound, R"(save edited.ckpt\nload edited.ckpt\n)") ==
            digest_of(until + bound, ""));
    }
  }
}

TEST_CASE("statistics have every update and packet by the last step") {
  write_file("counted.toml",
             std::string(counter_and_copy) +
                 R"(observer = [{ kind = "pes", file = "counted.csv", every = 10 }])");
  shell(
      "ganglion run counted.toml --json --set machine.cost.latency=3.5 --set "
      "machine.cost.slowdown=[1,2]")
      .json();
  check_holds(read_file(scratch_path("counted.csv")),
              {"\n10,1,1,10,", "\n20,0,1,20,20,400,0,0,10,20.000000,20.000000",
               "\n20,1,1,20,0,0,20,400,0,40.000000,0.000000"});
}

TEST_CASE("a model that was trained under the simulated clock applies without its machine") {
  const std::string train =
      "ganglion run $examples/fruit-map.toml --json --set model.iterations=50 --checkpoint ";
  shell(train + "plain-map.ckpt").json();
  shell(train + "timed-map.ckpt --set run.clock=simulated --set machine.cost.preset=transputer")
      .json();
  const finished_program applied = shell("ganglion apply timed-map.ckpt $examples/fruit.csv");
  CHECK(applied.status == 0);
  CHECK(applied.out == shell("ganglion apply plain-map.ckpt $examples/fruit.csv").out);
}

/// Adds a unit to its layer in its third update, and reads it.
struct sprouting : adder {
  using adder::adder;

  state<float> age{this, "age"};
  editor edits{this};

  void define() override {
    process("add").run([this](unit u) {
      y[u] = in[u] + 1;
      if (++age[u] == 3 && member(u) < 4) {
        edits.connect(u, {edits.add(u, edits.self(u).layer), edits.self(u)});
      }
    });
  }
};

TEST_CASE("units edit the net when the PEs have met") {
  registry types = test_types();
  types.units.add<sprouting>("sprouting", "");
  network net;
  const layer_id cells = net.add({"cells", "sprouting", 4});
  const auto digest_under = [&](timing pace) {
    host running(
        net,
        {.nodes = make_ring(2),
         .costs =
             costs{.horizontal = {.latency = 2}, .update = 1, .slowdown = std::vector{1.0, 3.0}}},
        types, 1);
    running.repeat(everyone(1, pace), 20);
    const std::vector<float> ages = read(running, cells, "age");
    CHECK(ages.size() == 8);
    CHECK(std::vector(ages.begin(), ages.begin() + 4) == std::vector<float>(4, 20));
    return running.digest();
  };
  // The quick PE asks as it ends its third update, so they meet there under any bound.
  for (const timing pace : {bounded_by(0), bounded_by(3), unbounded}) {
    CHECK(digest_under(pace) == digest_under({}));
  }
}

TEST_CASE("what the simulated clock cannot do is refused with the reason") {
  check_holds(refusal(sparse, {"run.clock=seeded"}), {"run.clock", "simulated"});
  check_holds(refusal(sparse, {"run.clock=simulated", "run.mode=serial"}),
              {"run.clock", "bounded"});
  check_holds(refusal(sparse, {"run.clock=simulated", "machine={pes=2}"}), {"could never advance"});
  check_holds(refusal(sparse, {"run.mode=asynchronous", "machine.cost={latency=1}"}),
              {"could never advance", "operation"});
  check_holds(refusal(sparse, {"machine.workers=['127.0.0.1:1']"}), {"one process"});
  for (const std::string idle :
       {"pes=4, cost.switch_delay=1", "pes=4, cost.vertical.latency=1", "pes=1, cost.startup=1"}) {
    check_holds(refusal(sparse, {"machine={" + idle + "}"}), {"could never advance"});
  }
  CHECK(run(sparse, {"machine.cost={latency=1}"}).staleness);
  CHECK(!run(sparse, {"machine.cost={hop_energy=1}"}).staleness);

  const auto file = scratch_path("other.ckpt");
  run(sparse, {}, {}, {.file = file, .stop_after = 5});
  for (const std::string other :
       {"machine.cost.latency=2e-5", "machine.placement=cyclic", "machine={pes=1}"}) {
    check_holds(message_of([&] { run(sparse, {other}, {}, {.resume = file}); }),
                {"other.ckpt", "simulated clock", "[machine]"});
  }
  CHECK(run(sparse, {"machine.grain=unit"}, {}, {.resume = file}).digest == run(sparse).digest);
}

}  // namespace
}  // namespace ganglion::test::simulated_clock_test
