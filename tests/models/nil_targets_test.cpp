// NIL's three back ends, against each other and against the host's own interpreter.

#include <fmt/ranges.h>

#include <iterator>
#include <sstream>

#include <ganglion/nil.hpp>

#include "helpers/program.hpp"
#include "models/nil_helpers.hpp"

namespace ganglion::test::nil_targets_test {
namespace {

/// Statements on the ints i and j, the reals a and b, and the array t. Nothing in them can fail.
class statement_writer {
public:
  /// If `is_exact`, every value fits the 14 bits of a UCL real.
  statement_writer(std::uint64_t seed, bool is_exact)
      : random_(seed, "programs"), is_exact_(is_exact) {}

  std::string statements(std::size_t count, int depth) {
    std::string text;
    while (count-- > 0) {
      text += statement(depth) + "\n";
    }
    return text;
  }

private:
  std::size_t below(std::size_t count) {
    return static_cast<std::size_t>(random_.uniform({.moment = draws_++}) *
                                    static_cast<float>(count));
  }

  /// One of `forms`, with a new part for each capital in it.
  std::string expand(const std::vector<std::string_view>& forms, int depth) {
    std::string text;
    for (const char letter : forms.at(below(forms.size()))) {
      switch (letter) {
        case 'L':
          text +=
              expand({"a", "b", "i", "j", "2", "0.75", "-1.5", "t[2]", "t[abs(mod(i, 3)) + 1]"}, 0);
          break;
        case 'I':
          text += integer(depth - 1);
          break;
        case 'R':
          text += number(depth - 1);
          break;
        case 'C':
          text += truth(depth - 1);
          break;
        case 'S':
          text += statements(1 + below(2), depth - 1);
          break;
        default:
          text += letter;
      }
    }
    return text;
  }

  std::string integer(int depth) {
    return depth <= 0 ? expand({"i", "j", "3", "-2"}, 0)
                      : expand({"(I + I)", "(I - I)", "(j * I)", "(I / 3)", "-(I)", "abs(I)",
                                "min(I, I)", "floor(R)", "round(L)", "ceil(L)", "(C)"},
                               depth);
  }

  std::string number(int depth) {
    if (depth <= 0) {
      return expand({"L"}, 0);
    }
    if (is_exact_ || below(2) == 0) {
      return expand({"(R + R)", "(R - R)", "(L * L)", "-(R)", "abs(R)", "max(R, R)", "I"}, depth);
    }
    return expand({"tanh(R)", "sigmoid(R)", "sqrt(abs(R))", "exp(sin(R))", "log(2 + cos(R))",
                   "(R / (1.5 + abs(R)))", "pow(abs(L), 1.5)", "mod(R, 0.7)", "(L * R)"},
                  depth);
  }

  std::string truth(int depth) {
    return depth <= 0 ? expand({"L < L", "L = L", "I >= I", "L <> L"}, 0)
                      : expand({"R > R", "I <= R", "(C) and (C)", "(C) or (C)", "not (C)",
                                "(C) xor (C)", "a and (C)", "(C) or j"},
                               depth);
  }

  std::string statement(int depth) {
    if (depth > 0 && below(2) == 0) {
      const std::string counted =
          fmt::format("k{0} := mod(I, 4); do (k{0} > 0) -> S k{0} := k{0} - 1; od", depth);
      return expand({"if (C) -> S fi", "if (C) -> S ->-> S fi",
                     "if (C) -> S ->-> (C) -> S ->-> S fi", counted},
                    depth);
    }
    const std::string value = is_exact_ ? "mod(floor(4 * R), 32) / 4.0;" : "mod(R, 8.0);";
    return expand({"i := mod(I, 8);", "j := mod(R, 8);", "a := " + value, "b := " + value,
                   "t[abs(mod(I, 3)) + 1] := " + value},
                  3);
  }

  randomness random_;
  bool is_exact_;
  std::uint64_t draws_ = 0;
};

/// Nine nodes run each body on inputs of their own, and then the host runs it too. Each prints.
std::string nodes_beside_host(const std::vector<std::string>& bodies) {
  constexpr auto variables = "int i, j, k1, k2; real a, b, t[3];";
  constexpr auto start = "a := x[1]; b := x[2]; i := a; j := b; t[1] := 1; t[2] := a; t[3] := b;";
  constexpr auto finish = "y[1] := a + t[1]; y[2] := b + t[2] - t[3]; y[3] := 8 * i + j;";
  constexpr auto inputs = "x[1] := (n - 5) * 1.25; x[2] := mod(n * 5, 9) / 2.0 - 1;";
  std::string processes;
  std::string commands = fmt::format("{} int n; real x[2], y[3];", variables);
  for (std::size_t index = 1; index <= bodies.size(); ++index) {
    const std::string body = fmt::format("{}\n{}{}", start, bodies[index - 1], finish);
    processes += fmt::format("start[{}] => {{ {} }}\n", index, body);
    commands += fmt::format(R"(
      n := 1; do (n <= 9) -> {0} input p[n] = x[1], q[n] = x[2]; n := n + 1; od
      input s[{1}] = 1;
      n := 1;
      do (n <= 9) ->
        {0} {2} output y[1], " ", y[2], " ", y[3];
        get y[1] = r[n:1], y[2] = r[n:2], y[3] = r[n:3]; output y[1], " ", y[2], " ", y[3];
        n := n + 1;
      od)",
                            inputs, index, body);
  }
  return nil_experiment(
      fmt::format("rep[n = 9] f([p[n], q[n]], [s[1..{0}]]) -> ([r[n:1], r[n:2], r[n:3]])\n"
                  "fun f(x[2], start[{0}]) -> (y[3]) {1} {{ {2} }}",
                  bodies.size(), variables, processes),
      commands);
}

/// Returns the digest.
std::uint64_t check_nodes_agree_with_host(const std::string& toml, const std::string& target,
                                          const std::string& mode = "synchronous") {
  const outcome found = run(toml, {"model.target=" + target, "run.mode=" + mode, "machine.pes=1"});
  const auto printed = found.result<lines>("output");
  REQUIRE(printed.size() >= 18);
  for (std::size_t line = 0; line < printed.size(); line += 2) {
    INFO(target, ", body ", line / 18 + 1, ", node ", line / 2 % 9 + 1);
    REQUIRE(printed[line] == printed[line + 1]);
  }
  return found.digest;
}

/// Native code is then kept in the scratch folder.
void use_scratch_cache() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no run has begun
  setenv("XDG_CACHE_HOME", scratch_path("cache").c_str(), 1);
}

TEST_CASE("a constant index past a lone node's inputs is a fault only where it is reached") {
  const auto program = [](const std::string& condition) {
    return "begin f([a] : [2]) -> (b) fun f(x[n] ival: w[n]) -> (y[1]) { x => { w[1] := w[1] * "
           "x[1]; "
           "if (" +
           condition +
           ") -> y[1] := x[2]; ->-> y[1] := w[1]; fi } } "
           "begin real y; input a = 3; get y = b; output y; end end";
  };
  write_file("guarded.nil", program("n > 1"));
  check_holds(shell("ganglion run guarded.nil").out, {"6.0"});
  write_file("unguarded.nil", program("n > 0"));
  check_refused("ganglion run unguarded.nil", {"the index 2 lies outside x[1..1]"}, 1);
}

TEST_CASE("random programs give the host's values on the interpreter and as native code") {
  use_scratch_cache();
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    INFO("seed ", seed);
    statement_writer writer(seed, false);
    std::vector<std::string> bodies(20);
    std::ranges::generate(bodies, [&] { return writer.statements(4, 2); });
    const std::string toml = nodes_beside_host(bodies);
    const std::uint64_t digest = check_nodes_agree_with_host(toml, "interpreter");
    check_nodes_agree_with_host(toml, "interpreter", "serial");  // One node at a time.
    if (seed == 1) {                                             // Compiling takes seconds.
      CHECK(check_nodes_agree_with_host(toml, "native") == digest);
    }
  }
}

TEST_CASE("random programs whose values fit give the host's values on the UCL PE") {
  std::size_t fitted = 0;
  for (std::uint64_t seed = 1; seed <= 150; ++seed) {
    const std::string body = statement_writer(seed, true).statements(2, seed % 2 == 0 ? 1 : 0);
    INFO(body);
    const std::string toml = nodes_beside_host({body});
    if (refusal(toml, {"model.target=ucl"}).find("a PE has 1,024") == std::string::npos) {
      ++fitted;
      check_nodes_agree_with_host(toml, "ucl");
    }
  }
  CHECK(fitted > 100);
}

TEST_CASE("random functions give a layer the host's values on the interpreter and as native code") {
  use_scratch_cache();
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    // Which variables outlast a turn depends on which of these the function starts with.
    const std::string body =
        fmt::format("a := x[1]; {} {} {} y[1] := a + b / 16 + t[2] + 8 * i + j;",
                    seed % 2 == 0 ? "" : "b := -a;", seed % 3 == 0 ? "" : "i := a; j := 1;",
                    statement_writer(seed, false).statements(3, 2));
    INFO(body);
    const std::string variables = "int i, j, k1, k2; real a, b, t[3];";
    write_file("f.nil", fmt::format("fun f(x[1]) -> (y[1]) {} {{ => {{ {} }} }}", variables, body));
    const std::vector<float> inputs{-5.5, -2, 0, 0.75, 3, 7.25};
    const std::string layer = fmt::format(R"(model.kind = "network"
      run.steps = 2
      machine.pes = 1
      layer = [{{ name = "x", unit = "input", size = 6, initial = [{}] }}, {{ name = "f", size = 6, unit = "nil", program = "f.nil", function = "f" }}]
      connect = [{{ from = "x", to = "f", pattern = "one-to-one" }}])",
                                          fmt::join(inputs, ", "));
    const outcome found = run(layer);
    for (std::size_t unit = 0; unit < inputs.size(); ++unit) {
      CHECK(printed_by("relay(p) -> (q)",
                       fmt::format("{0} real x[1], y[1]; x[1] := {1}; {2} {2} output y[1];",
                                   variables, inputs[unit], body)) ==
            lines{fmt::format("{:.6f}", found.values("outputs").at(6 + unit))});
    }
    if (seed == 1) {
      CHECK(run(layer, {"layer.f.target=native"}).digest == found.digest);
    }
  }
}

std::string computing(const std::string& statements) {
  return "f(x) -> (y) fun f(x[1]) -> (y[1]) int i; real t[2]; { x => { " + statements + " } }";
}

TEST_CASE("the UCL PE's functions keep to their stated precision") {
  const std::vector<std::tuple<std::string, double (*)(double), double, double>> cases{
      {"x[1] / 3", [](double x) { return x / 3; }, -100, 100},
      {"exp(x[1])", [](double x) { return std::exp(x); }, -4, 4},
      {"log(x[1])", [](double x) { return std::log(x); }, 0.01, 50},
      {"sqrt(x[1])", [](double x) { return std::sqrt(x); }, 0, 1000},
      {"sin(x[1])", [](double x) { return std::sin(x); }, -4, 4},
      {"cos(x[1])", [](double x) { return std::cos(x); }, -4, 4},
      {"tanh(x[1])", [](double x) { return std::tanh(x); }, -100, 100},
      {"tanh(x[1])", [](double x) { return std::tanh(x); }, -2, 2},
      {"sigmoid(x[1])", [](double x) { return 1 / (1 + std::exp(-x)); }, -9, 9},
      {"pow(x[1], 3)", [](double x) { return x * x * x; }, -3, 3},
      {"mod(x[1], 2.5)", [](double x) { return std::fmod(x, 2.5); }, -9, 9}};
  for (const auto& [expression, exact, low, high] : cases) {
    const double step = (high - low) / 64;
    const lines printed = printed_by(
        computing("y[1] := " + expression + ";"),
        fmt::format(
            "int n; real z; do (n <= 64) -> input x = {:f} + n * {:.9f}; get z = y; output z; "
            "n := n + 1; od",
            low, step),
        {"model.target=ucl"});
    for (std::size_t n = 0; n <= 64; ++n) {
      const double x = low + static_cast<double>(n) * step;
      INFO(expression, " at ", x, " is ", printed.at(n));
      CHECK(std::fabs(std::stod(printed.at(n)) - exact(x)) <=
            2e-3 * std::max(1.0, std::fabs(exact(x))));
    }
  }
}

TEST_CASE("the UCL PE reports what it cannot compute with its place and its node") {
  const std::map<std::string, std::string> faults{
      {"i := 200; i := i * i;", "overflows a word"},
      {"i := x[1] * 20000;", "overflows a word"},
      {"y[1] := x[1] * 1e30; y[1] := y[1] * y[1];", "overflows the PE's reals"},
      {"y[1] := exp(100 * x[1]);", "overflows the PE's reals"},
      {"y[1] := 1 / (x[1] - 2);", "divides by 0"},
      {"y[1] := sqrt(-x[1]);", "no number"},
      {"i := 3; t[i] := 1;", "outside t"}};
  for (const auto& [statements, why] : faults) {
    check_holds(failure_of(computing(statements), "input x = 2; run_net;", {"model.target=ucl"}),
                {"test.nil:2:", why, "in node 1"});
  }
  check_holds(refusal(nil_experiment(computing("i := 40000;"), ""), {"model.target=ucl"}),
              {"test.nil:2:", "40000 overflows"});
  check_holds(refusal(nil_experiment("sum([v[1..600]]) -> (y)", ""), {"model.target=ucl"}),
              {"'sum' takes 1,", "a PE has 1,024"});
}

TEST_CASE("the cycles of UCL PEs are charged as operations on any machine") {
  const std::string toml = nil_experiment("rep[3] linear(v[i] : [2], [1]) -> (v[i + 1])",
                                          "real z; input v[1] = 1; get z = v[4]; output z;");
  const outcome found = run_everywhere(toml, {"model.target=ucl"});
  CHECK(found.result<lines>("output") == lines{"15.000000"});
  const auto joules = [](const std::string& target) {
    return shell(
               "ganglion run test.nil --json --set machine.cost.operation_energy=1 --set "
               "model.target=" +
               target)
        .json()["traffic"]["joules"]
        .get<double>();
  };
  CHECK(joules("ucl") - joules("interpreter") == found.result<std::int64_t>("cycles"));
}

TEST_CASE("native code is compiled once into a private folder and never by a check") {
  nil_experiment(computing("y[1] := 2 * x[1] + floor(rnd[0-9]) - rnd[0-1];"),
                 R"(real z; input x = 2; get z = y; output "*/ system(0); ", z;)");
  const std::string native = " test.nil --set model.target=native";
  const std::string cached = "export XDG_CACHE_HOME=$PWD/own; ";
  CHECK(shell(cached + "CXX=absent ganglion check" + native).status == 0);
  check_refused(cached + "CXX=absent ganglion run" + native, {"needs a C++ compiler", "'absent'"},
                1);
  write_file("counting", "#!/bin/sh\necho >>compilations\nexec c++ \"$@\"\n");
  const std::string twice = cached + "chmod +x counting; CXX=./counting ganglion run" + native;
  const std::string wanted = shell("ganglion run test.nil").out;
  CHECK(shell(twice).out == wanted);
  CHECK(shell(twice + " --processes 2 --set machine.pes=2").out == wanted);
  CHECK(read_file(scratch_path("compilations")) == "\n");
  CHECK(shell("stat -c %a own/ganglion").out == "700\n");
  check_refused("chmod o+w own/ganglion; " + twice, {"others can write"}, 1);
}

TEST_CASE("a program's names stand only in the comments of its translation") {
  const std::string text =
      "fun system(class[1] ival: parts[1]) -> (return[1]) int main; "
      "{ => { main := 2; return[1] := main * class[1] * parts[1]; } }";
  std::istringstream code(translate_nil("a\nb.nil", text, nil_translation::cpp));
  for (std::string line; std::getline(code, line);) {
    for (const char* name : {"system", "class", "main", "b.nil"}) {
      CHECK(line.substr(0, line.find("//")).find(name) == std::string::npos);
    }
  }
  write_file("names.nil", text);
  check_holds(shell("ganglion translate names.nil --to ucl").out, {"; system", "fmul", "words."});
  check_holds(shell("ganglion translate $examples/nil/neurons.nil --to ucl").out,
              {"is left out, since the UCL PE cannot emit spikes", "; tiring", "words."});
  check_refused("ganglion translate absent.nil --to cpp", {"absent.nil"});
}

TEST_CASE("Izhikevich's neuron in NIL is the built-in one") {
  use_scratch_cache();
  const std::string net = R"(
    model.kind = "spiking"
    run = { dt = 0.5, duration = 200 }
    connect = [{ from = "n", to = "n", pattern = "random", fan_in = 10, weight = { uniform = [0, 4] }, delay = { uniform = [1, 5] } }]
    [[layer]]
    name = "n"
    size = 70
    a = 0.02
    b = 0.2
    c = -65
    d = { uniform = [2, 8] }
    i_offset = { uniform = [0, 0.01] }
    v = -70
    u = -14
  )";
  const std::string in_nil = net +
                             "unit = 'nil'\nfunction = 'izhikevich'\nprogram = '" GANGLION_SOURCE
                             "/examples/nil/neurons.nil'\n";
  const auto spikes_of = [](const std::string& toml, const std::string& options = "") {
    write_file("net.toml", toml);
    CHECK(shell("ganglion run net.toml --out spiked " + options).status == 0);
    return read_file(scratch_path("spiked/spikes.npy"));
  };
  const std::string wanted = spikes_of(net + "unit = 'izhikevich'");
  CHECK(wanted.size() > 16 * 200);
  CHECK(spikes_of(in_nil) == wanted);
  CHECK(spikes_of(in_nil, "--set machine.pes=3 --set machine.grain=unit") == wanted);
  CHECK(spikes_of(in_nil + "target = 'native'") == wanted);
  check_holds(refusal(nil_experiment(computing("emit;"), "")), {"test.nil:2:", "emit"});
}

TEST_CASE("a library function can be added while the net runs") {
  CHECK(printed_by("relay(a) -> (b)",
                   "real z; add sum([a, b]) -> (c); input a = 2; get z = c; output z;") ==
        lines{"4.000000"});
}

TEST_CASE("get gives up on a link that the nodes which keep firing cannot write") {
  check_holds(failure_of(R"(two(never) -> (ticks, answer)
                            fun two(x[1]) -> (y[1], z[1]) { => { y[1] := y[1] + 1; } x => { z[1] := 1; } })",
                         "real z; get z = answer;", {"run.steps=100000"}),
              {"answer"});
}

TEST_CASE("steps that are put off give what they give when each is taken at once") {
  const std::string toml = nil_experiment(
      R"(f([a, b] : [0]) -> (c)  f([c, a] : [1]) -> (d)  relay(d) -> (e)
         fun f(x[2] ival: w[1]) -> (y[1]) { x => { w[1] := w[1] / 2 + x[1] * rnd[0-1]; y[1] := w[1] - x[2]; } })",
      R"(int n;
         do (n < 9000) ->
           input a = n;
           if (mod(n, 3) > 0) -> input b = 1; fi
           run_net;
           if (mod(n, 1000) = 1) -> run_net; output d; ldconst nde[1].w[1] = 2; fi
           if (n = 50) -> rmv nde[3]; fi
           if (n = 70) -> add sum([c, late]) -> (g); fi
           if (mod(n, 2000) = 90) -> input late = n; fi
           n := n + 1;
         od)");
  for (const std::string limit : {"seed=1", "run.steps=101"}) {
    const outcome together = run(toml, {"machine.pes=2", limit}, {.threads = 1});
    // A run that may stop at any step puts nothing off.
    const outcome singly =
        run(toml, {"machine.pes=2", limit}, {.threads = 1}, {.stop_after = 1'000'000});
    CHECK(together.digest == singly.digest);
    CHECK(together.steps == singly.steps);
    CHECK(together.traffic.bytes == singly.traffic.bytes);
    CHECK(together.result<lines>("output") == singly.result<lines>("output"));
  }
  check_holds(
      failure_of(computing("t[floor(x[1])] := 1;"), "int k; input x = 3; run_net; k := 1 / k;"),
      {"outside t"});
}

TEST_CASE("a layer's cycles are found with its temporaries and with the variables that it keeps") {
  write_file("layer.nil", R"(
    fun flip(x[1]) -> (y[1]) real t; { => { t := 1 - y[1]; y[1] := t; } }
    fun slow(x[1]) -> (y[1]) int k; { => { k := mod(k + 1, 6); y[1] := k = 0; } })");
  const auto period = [](const std::string& function) {
    return run(fmt::format("model.kind = 'network'\nrun.steps = 40\nlayer = [{{ name = 'a', size = "
                           "3, unit = 'nil', program = 'layer.nil', function = '{}' }}]",
                           function))
        .result<std::int64_t>("period");
  };
  CHECK(period("flip") == 2);
  CHECK(period("slow") == 6);
}

TEST_CASE("after a reset the first outputs of a guarded layer count as fresh again") {
  write_file("count.nil", "fun count(x[1]) -> (y[1]) { x => { y[1] := x[1] + 1; } }");
  write_file("count.toml", R"(
    model.kind = "network"
    layer = [{ name = "a", size = 1, unit = "nil", program = "count.nil", function = "count" }]
    connect = [{ from = "a", to = "a" }])");
  check_holds(shell("printf 'step 5\\nreset\\nstep 3\\nshow 0' | ganglion shell count.toml").out,
              {"y                 3\n"});
}

std::string example(const std::string& name) {
  return "model = { kind = 'nil', program = '" + name + "' }";
}

TEST_CASE(
    "the Kohonen example gives each pattern a cell of its own on the interpreter and the UCL PE") {
  for (const std::string target : {"interpreter", "ucl"}) {
    std::set<std::string> cells;
    for (const std::string& line :
         run(example(GANGLION_SOURCE "/examples/nil/kohonen.nil"), {"model.target=" + target})
             .result<lines>("output")) {
      cells.insert(line.substr(line.find("cell"), 6));
      CHECK(std::stod(line.substr(line.rfind(' '))) < 1e-3);
    }
    CHECK(cells.size() == 3);
  }
}

TEST_CASE("the 3-3-3 example gives the thesis's figures once it has the slip in its wiring") {
  std::string text = read_file(GANGLION_SOURCE "/examples/nil/three-layers.nil");
  text.replace(text.find("h[2], h[3]]"), 11, "h[2], h[1]]");
  std::vector<float> found;
  for (const std::string& line :
       run(example(write_file("slip.nil", text))).result<lines>("output")) {
    std::istringstream words(line.substr(line.find("gives") + 5));
    std::copy(std::istream_iterator<float>(words), {}, std::back_inserter(found));
  }
  check_close(found,
              std::array{0.949730, 0.176193, 0.911751, 0.982998, 0.852229, 0.093310, 0.061869,
                         0.869661, 0.994362},
              1e-5);
}

}  // namespace
}  // namespace ganglion::test::nil_targets_test
