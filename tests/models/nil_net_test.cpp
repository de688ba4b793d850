// NIL's nodes on the runtime: guards, edits, saving, and functions as layers.

#include <atomic>
#include <sstream>

#include "models/nil_helpers.hpp"

namespace ganglion::test::nil_net_test {
namespace {

/// It gives the bounded and asynchronous modes the simulated clock.
constexpr auto slow_ring = "machine={pes=3, cost={update=1e-6, latency=5e-6, jitter=1}}";

/// Checks that the lines are the same in every mode, and the digest on every machine.
lines printed_everywhere(const std::string& network, const std::string& commands) {
  const std::string toml = nil_experiment(network, commands);
  lines first = run_everywhere(toml).result<lines>("output");
  for (const std::string run_table :
       {"mode = 'synchronous'", "mode = 'random-serial'", "mode = 'asynchronous'",
        "mode = 'bounded', bound = 1, clock = 'free'"}) {
    INFO(run_table);
    CHECK(run(toml, {"machine.pes=3", "run={" + run_table + "}"}).result<lines>("output") == first);
  }
  for (const std::string run_table :
       {"mode = 'asynchronous'", "mode = 'bounded', bound = 0", "mode = 'bounded', bound = 3"}) {
    INFO(run_table);
    CHECK(run(toml, {slow_ring, "run={" + run_table + "}"}).result<lines>("output") == first);
  }
  return first;
}

std::vector<float> numbers_in(const lines& printed) {
  std::vector<float> numbers;
  for (const std::string& line : printed) {
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      if (word.find('.') != std::string::npos) {
        numbers.push_back(std::stof(word));
      }
    }
  }
  return numbers;
}

TEST_CASE("the examples give the figures of Bavan's thesis on a ring and an extended hypercube") {
  const std::map<std::string, std::vector<double>> figures{
      {"hopfield", {0,    1.21,  -2.88, -0.96, 1.13, 1, 0, -1, 1,  -1, -2.85, -0.94, 0,
                    1.02, -0.89, -1,    1,     1,    0, 1, 1,  -1, -1, 1,     0}},
      {"xor",
       {0.151414, 0.831594, 0.830358, 0.193722, 5.596046, 5.521795, -2.134852, -3.271263, 7.620885,
        -3.245167, -2.529501}},
      {"dynamic", {10, 7, 9, 7}}};
  for (const auto& [name, wanted] : figures) {
    for (const std::string machine :
         {"pes = 3", "topology = 'extended-hypercube', k = 1, levels = 2"}) {
      const outcome found = run(
          fmt::format(
              "model = {{ kind = 'nil', program = '{}/examples/nil/{}.nil' }}\nmachine = {{ {} }}",
              GANGLION_SOURCE, name, machine),
          {}, {.threads = 1});
      check_close(numbers_in(found.result<lines>("output")), wanted, 2e-6);
      CHECK(found.traffic.hops > 0);
    }
  }
}

TEST_CASE("each form of range guards just its own links and uses just those up") {
  const std::string network = R"(
    pick([v[1..6]], [s] : [0]) -> ([which, count])
    fun pick(x[n], s[m] ival: fired[m]) -> (y[2])
    int next;
    { x[1] => { y[1] := 1; next := 6; }
      x[2..3, 5..n - 1] => { y[1] := 2; }
      x[next + 1..next - 1], x[4], s[m] => { y[1] := 3; }
      x[6..next] => { y[1] := 4; fired[1] := fired[1] + x[6]; y[2] := fired[1]; } })";
  CHECK(printed_everywhere(network, R"(
          int k;
          input v[2] = 0, v[5] = 0, v[4] = 0, v[6] = 7; run_net; output which;
          input v[3] = 0; get k = which; output k;
          input s = 0; get k = which; output k;
          input v[6] = 8, v[1] = 0; get k = count; output k, " ", which;
          input v[3] = 0, s = 0; run_net; output which, " ", count;)") ==
        lines{"0.000000", "2", "3", "8 4.000000", "4.000000 8.000000"});
}

TEST_CASE("a link takes the newest of several writers and of the host") {
  CHECK(printed_everywhere("sum(a) -> (m) relay(b) -> (m) sum([m, m]) -> (out)", R"(
          int k;
          input a = 1; get k = out; output k;
          input b = 2; get k = out; output k;
          input m = 9; input m = 3; get k = out; output k;
          delete m(nde[2]); input b = 9; run_net; input a = 4; get k = out; output k;)") ==
        lines{"2", "4", "6", "8"});
}

TEST_CASE("vectors may have two dimensions") {
  CHECK(printed_by(R"(f([a, b; c, d] : [1, 2; 3, 4; 5, 6]) -> (y)
                      fun f(x[r, c] ival: w[3, c]) -> (y[1]) { x => { y[1] := x[r:1] * w[3:c]; } })",
                   "input a = 0, b = 0, c = 10, d = 0; run_net; output y;") == lines{"60.000000"});
}

TEST_CASE("nodes and links come and go while the net runs") {
  CHECK(printed_everywhere("linear([a] : [2], [0]) -> (b) sum(b) -> (total)", R"(
          int i, k;
          add rep[3] linear([a, extra[j]] : [j, 100], [0]) -> (c[j]);
          do (i < 3) -> i := i + 1; join c[i](nde[2], x); input extra[i] = 0; od
          input a = 1; get k = total; output k;
          rmv nde[4]; delete extra[1](,nde[3]); ldconst nde[5].bias[1] = 0.5;
          input a = 1, extra[3] = 1; get k = total; output k;
          get k = c[2]; output k;
          join a(nde[2].x[3]); join b(nde[1], x); delete b(,nde[1]); delete c[3](nde[5]);
          input a = 10; get k = total; output k;
          output readst nde[2];)") ==
        lines{"8", "106", "0", "40", "nde[2]  sum",
              "  x = 20.000000 (b), 10.000000 (c[1]), 10.000000 (a), 0.000000 (-)",
              "  y = 40.000000 (total)"});
  check_holds(failure_of("f(a) -> (b) fun f(x[n]) -> (y[1]) real x[2]; { x => { skip; } }",
                         "join c(nde[1], x);\njoin d(nde[1], x);"),
              {"test.nil:5", "full at 2 elements"});
}

TEST_CASE("run_net sweeps twice in the order of the statements and stop holds the net") {
  const std::string backward = "sum(c) -> (d) relay(b) -> (c) sum(a) -> (b)";
  recorder trace;
  const std::string commands =
      "input a = 1; run_net; output c, d; stop; run_net; output d; go; run_net; output d;";
  const outcome found =
      run(nil_experiment(backward, commands), {"machine.pes=2"}, trace.attached_to({}));
  CHECK(found.result<lines>("output") == lines{"1.0000000.000000", "0.000000", "1.000000"});
  CHECK(trace.fires == std::vector<fire_event>{{2, unit_id{2}, 1, layer_id{2}},
                                               {4, unit_id{1}, 1, layer_id{1}},
                                               {6, unit_id{0}, 1, layer_id{0}}});
  check_holds(found.notes.at(0), {"test.nil:4", "stopped"});
  CHECK(printed_by(backward, commands, {"run.mode=synchronous"}).at(0) == "1.0000001.000000");
}

TEST_CASE("readst keeps a node's values until the next and getwt is always current") {
  CHECK(printed_by("delta(x, t, r : [0], [0], [0.5]) -> (y)", R"(
          real w;
          readst all; input x = 1, t = 1, nobody = 1; run_net;
          getwt w = nde[1].w[1]; output nde[1].w[1], " ", w;
          readst nde[1]; output nde[1].w[1], " ", nde[1].target[1];)") ==
        lines{"0.000000 0.500000", "0.500000 1.000000"});
}

TEST_CASE("the library's functions do what their names say") {
  CHECK(printed_by(
            R"(logistic([a, b] : [1, 1], [-7]) -> (y[1]) threshold([a, b] : [1, -1], [-1]) -> (y[2])
                      distance([a, b] : [0, 0]) -> (y[3]) winner([b, a, a]) -> (y[4]))",
            "input a = 3, b = 4; run_net; output y[1], ' ', y[2], ' ', y[3], ' ', y[4];") ==
        lines{"0.500000 1.000000 5.000000 2.000000"});
}

TEST_CASE("a deadlock names the link and what the guards lack") {
  const std::string network = "sum([a, b]) -> (c) delta(c, wanted, ask : [0], [0], [0]) -> (out)";
  for (const std::string mode : {"serial", "asynchronous"}) {
    check_holds(
        failure_of(network, "real z; input a = 1, ask = 1; get z = out;", {"run.mode=" + mode}),
        {"test.nil:4:39: deadlock", "the link out",
         "node 2 (delta) lacks c for x, recall, or c, wanted for x, target",
         "node 1 (sum) lacks b for x"});
  }
  check_holds(failure_of("relay(a) -> (a) sum([a, q]) -> (c)", "real z; input a = 1; get z = c;"),
              {"deadlock", "lacks q for x"});
  CHECK(printed_by("count(a) -> (a, b) sum(b) -> (c) fun count(x[1]) -> (y[1], done[1])"
                   "{ x => { y[1] := x[1] + 1; if (x[1] = 300) -> done[1] := 7; fi } }",
                   "int k; input a = 0; get k = c; output k;") == lines{"7"});
  check_holds(failure_of(network, "real z; get z = uot;"), {"no node writes uot"});
  check_holds(failure_of(network, "real z; stop; get z = out;"), {"deadlock", "stopped"});
}

const std::string dice =
    "die( : [0]) -> (throw) sum(throw) -> (seen)\n"
    "fun die(ival: total[1]) -> (y[1]) { => { y[1] := floor(rnd[1-7]); total[1] := total[1] + "
    "y[1]; } }";

TEST_CASE("save and load carry an edited net to another program and machine") {
  const std::string play =
      "input bonus = 100; run_net; output seen, ' ', nde[1].total[1], ' ', twice;";
  const lines first =
      printed_by(dice,
                 "run_net; add sum([throw, throw]) -> (twice); join bonus(nde[2], x);"
                 "run_net; save \"net.ckpt\";" +
                     play + "load -1 net.ckpt;" + play);
  CHECK(first.at(0) == first.at(1));
  CHECK(printed_by(dice, "add sum(a) -> (twice); load \"net.ckpt\";" + play,
                   {"machine={pes=3, grain='unit'}"})
            .at(0) == first.at(0));
  CHECK(read_checkpoint(scratch_path("net.ckpt")).net.steps == 4);
  check_holds(failure_of("sum(a) -> (b)", "load \"net.ckpt\";"),
              {"test.nil:4", "same link statements"});
  check_holds(failure_of(dice, "save \"test.nil\";"), {"something else is there"});
}

TEST_CASE("a NIL program resumes after any step and from within a loop") {
  write_file("rows.txt", "1 2 3 4");
  const std::string toml = nil_experiment("rep[2] sum(v[i]) -> (v[i + 1])", R"(
    int i, k; real z;
    do (not eof("rows.txt")) ->
      read "rows.txt", 1, z;
      input v[1] = z + rnd[0-1];
      get z = v[3];
      i := i + 1; add sum(v[3]) -> (tap[i]);
      k := 0; do (k < 5000) -> k := k + 1; od
      run_net; output z;
    od)");
  const auto file = scratch_path("nil.ckpt");
  for (const overrides& changes : {overrides{"run.mode=serial"}, overrides{"run.mode=asynchronous"},
                                   overrides{"run.mode=asynchronous", slow_ring}}) {
    const outcome whole = run(toml, changes);
    const auto check_resumes = [&] {
      const outcome resumed = run(toml, changes, {}, {.resume = file});
      CHECK(resumed.digest == whole.digest);
      CHECK(resumed.result<lines>("output") == whole.result<lines>("output"));
    };
    std::size_t pauses = 0;
    for (std::uint64_t step = 0; step <= whole.steps; ++step) {
      INFO(changes.back(), ", ", step);
      run(toml, changes, {}, {.file = file, .stop_after = step});
      check_resumes();
      std::uint64_t asked = 0;
      message_of<interrupted>([&] {
        run(toml, changes, {.should_stop = [&] { return ++asked > step; }}, {.file = file});
      });
      const auto place = read_checkpoint(file).place;
      pauses += place && place->steps == 0 ? 1 : 0;
      check_resumes();
    }
    CHECK(pauses > 0);
  }
}

TEST_CASE("a wish to stop ends an endless loop of the host or a node or the net") {
  const std::string spinning = "f(a) -> (b) fun f(x[1]) -> (y[1]) { x => { do (1) -> skip; od } }";
  for (const auto& [network, commands] :
       {std::pair<std::string, std::string>{dice, "do (1) -> skip; od"},
        {spinning, "input a = 1; run_net;"},
        {dice, "run_net;"}}) {
    std::atomic<int> asked = 0;
    const std::string toml = nil_experiment(network, commands);
    CHECK_THROWS_AS(
        run(toml, {"run.mode=synchronous"}, {.should_stop = [&] { return ++asked > 20; }}),
        interrupted);
  }
  CHECK(run(nil_experiment(dice, "run_net;"), {"run={mode='synchronous', steps=9}"}).steps == 9);
}

TEST_CASE("a layer whose type is a NIL function equals the built-in type everywhere") {
  write_file("neurons.nil", R"(
    fun squash(x[n] ival: threshold[1]) -> (y[1]) { x[1..n] => { y[1] := sigmoid(x[1] - threshold[1]); } }
    fun gate(x[1], open[1]) -> (y[1]) { x, open => { y[1] := x[1]; } })");
  const std::string toml = R"(
    model.kind = 'network'
    run.steps = 4
    layer = [{ name = 'a', unit = 'sigmoid', size = 20, initial = { uniform = [0, 1] }, threshold = { normal = [0, 1] } }]
    connect = [{ from = 'a', to = 'a', weight = { uniform = [-1, 1] } }])";
  const overrides in_nil{"layer.a.unit=nil", "layer.a.program=neurons.nil",
                         "layer.a.function=squash"};
  CHECK(same_bits(run_everywhere(toml, in_nil).values("outputs"), run(toml).values("outputs")));

  const auto with = [&](const std::string& change) {
    overrides changes = in_nil;
    changes.push_back(change);
    return changes;
  };
  check_holds(refusal(toml, with("layer.a.function=squish")), {"did you mean 'squash'?"});
  check_holds(refusal(toml, with("layer.a.treshold=1")), {"did you mean 'threshold'?"});
  check_holds(message_of<run_error>([&] {
                run(toml, with("layer.a={ name = 'a', unit = 'nil', size = 2, program = "
                               "'neurons.nil', function = 'gate' }"));
              }),
              {"deadlock", "a fresh 'open'"});
}

}  // namespace
}  // namespace ganglion::test::nil_net_test
