// What NIL's statements and expressions mean, and how wrong ones are refused.

#include <cmath>

#include <ganglion/nil.hpp>
#include <ganglion/random.hpp>

#include "models/nil_helpers.hpp"

namespace ganglion::test::nil_language_test {
namespace {

const std::string one_node = "sum([a]) -> ([b])";

std::string value_of(const std::string& expression) {
  return printed_by(one_node, "output " + expression + ";").at(0);
}

lines nodes_of(const std::string& network, const overrides& changes = {}) {
  const experiment trial(parse_toml(nil_experiment(network, ""), changes), builtin_types());
  return dynamic_cast<nil_program&>(trial.driver()).list_nodes();
}

std::string refusal_of(const std::string& network, const std::string& commands = "") {
  return refusal(nil_experiment(network, commands));
}

TEST_CASE("NIL computes in ints and 32-bit reals with the usual precedence") {
  CHECK(value_of("1 + 2 * 3 - -4, ' ', 7 / 2, ' ', -7 / 2, ' ', 7 / 2.0") == "11 3 -3 3.500000");
  CHECK(value_of("16777216.0 + 1, ' ', 16777216 + 1") == "16777216.000000 16777217");
  CHECK(value_of("1 < 2 and not 2 <= 1, 1 = 2 or 3 <> 3, 1 > 0 xor 2 >= 2, 0 or 0 or 5") == "1001");
  CHECK(value_of("0 and 1 / 0, 1 or 1 / 0") == "01");
  CHECK(
      value_of("floor(-1.5), ceil(1.2), round(2.5), abs(-4), min(1, 2), max(1, 2.5), mod(7, 4)") ==
      "-223412.5000003");
  CHECK(value_of("1 / 0.0, ' ', sqrt(-1), ' ', 1e2, ' ', .5") == "inf nan 100.000000 0.500000");
  CHECK(value_of(R"("a" = "a", "a" <> "b", 'a' + 1)") == "1198");
}

TEST_CASE("NIL's functions agree with the C library's") {
  const auto check = [](const std::string& call, double wanted) {
    INFO(call);
    CHECK(std::stod(value_of(call)) == doctest::Approx(wanted).epsilon(2e-6));
  };
  for (const double x : {-40.0, -3.0, -0.25, 0.5, 2.0, 9.0}) {
    check(fmt::format("exp({})", x), std::exp(x));
    check(fmt::format("sin({})", x), std::sin(x));
    check(fmt::format("cos({})", x), std::cos(x));
    check(fmt::format("tanh({})", x), std::tanh(x));
    check(fmt::format("sigmoid({})", x), 1 / (1 + std::exp(-x)));
    check(fmt::format("pow({}, 3)", x), x * x * x);
    check(fmt::format("log(abs({}))", x), std::log(std::fabs(x)));
    check(fmt::format("pow(abs({}), -0.5)", x), 1 / std::sqrt(std::fabs(x)));
  }
}

TEST_CASE("NIL has branches and loops and arrays of two subscripts") {
  CHECK(printed_by(one_node, R"(
          int i, j, table[2:3]; real r; string s;
          do (i < 6) -> table[i / 3 + 1 : mod(i, 3) + 1] := i * i; i := i + 1; od
          r := table[2:1]; j := r / 2; s := "is";
          output "half of " r, " ", s, " ", j;
          do (j > 1) ->
            if (j = 4) -> output "four"; ->-> (j = 3) -> skip; ->-> output "less"; fi
            j := j - 1
          od)") == lines{"half of 9.000000 is 4", "four", "less"});
}

TEST_CASE("rep and construct give the nodes that they stand for") {
  CHECK(nodes_of("rep[2] relay([X[I], Y[I]]) -> ([X[I+1], Y[I+1]])") ==
        lines{"nde[1]  relay([X[1], Y[1]]) -> ([X[2], Y[2]])",
              "nde[2]  relay([X[2], Y[2]]) -> ([X[3], Y[3]])"});
  CHECK(nodes_of("rep[r = 2] rep[1] linear(v[r:c..2] : 2 * 0.5, [r * 3]) -> (o[r])") ==
        lines{"nde[1]  linear([v[1:1], v[1:2]] : [0.5, 0.5], [3]) -> ([o[1]])",
              "nde[2]  linear([v[2:1], v[2:2]] : [0.5, 0.5], [6]) -> ([o[2]])"});
  const std::string two = "fun two(x[n], s[m]) -> (y[k]) { x => { skip; } }";
  CHECK(nodes_of("construct([i = 2] two(iv[i], [sig[1]]) -> ([ou[i]])"
                 ":[p = 1] two(ou[i], back[1..2]) -> (sig[p]))" +
                 two) == nodes_of("rep[2] two(iv[i], sig[1]) -> (ou[i]) two([ou[1], ou[2]], "
                                  "[back[1], back[2]]) -> ([sig[1]])" +
                                  two));
}

TEST_CASE("rnd comes from the seed and lies in its range") {
  const std::string network = "rep[2] distance(x[1..50] : 50 * rnd[-2-3]) -> (d[i])";
  CHECK(nodes_of(network) == nodes_of(network));
  CHECK(nodes_of(network) != nodes_of(network, {"seed=2"}));
  const outcome found = run(nil_experiment(network, ""));
  std::set<double> weights;
  for (const auto& row : found.findings.tables.at(0).rows) {
    weights.insert(std::get<double>(row.back()));
  }
  CHECK(weights.size() == 100);
  CHECK(std::clamp(*weights.begin(), -2.0, -1.7) == *weights.begin());
  CHECK(std::clamp(*weights.rbegin(), 2.7, 3.0) == *weights.rbegin());
}

TEST_CASE("read takes ints and reals and characters and strings from where it stopped") {
  write_file("data.txt", "\uFEFF3; 1.5,-2e1\r\nx \"two words\" other.txt\r\n");
  write_file("other.txt", "1 2\n3 oops");
  const std::string start = R"(int n; real r[2]; char c; string s, file;
    read "data.txt", 0, n; read("data.txt", 1, r); read data.txt 2 c; read "data.txt", 3, s, file;)";
  CHECK(
      printed_by(one_node, start + R"(output n, r[1], r[2], c, s, eof("data.txt"), eof(file);)") ==
      lines{"31.500000-20.000000xtwo words10"});
  check_holds(failure_of(one_node, start + "read file, 1, r, r;"),
              {"other.txt:2", "'oops' is no real"});
  write_file("commas.csv", "1;2\n3,5;4\n");
  check_holds(failure_of(one_node, R"(real r[4]; read "commas.csv", 1, r;)"),
              {"commas.csv:2", "decimal comma"});
  check_holds(failure_of(one_node, start + "read data.txt, 0, n;"), {"no more to read"});
  check_holds(failure_of(one_node, R"(int n; read "none", 0, n;)"), {"test.nil:4:", "cannot open"});
}

TEST_CASE("a program as editors save it is the same program") {
  write_file("dos.nil",
             "\uFEFFbegin\r\n\tsum([a]) -> ([b]) // \xE9\r\nbegin\u00A0output \"é\"; z := 1; end "
             "end.\r\n");
  check_holds(refusal("model = { kind = 'nil', program = 'dos.nil' }"),
              {"dos.nil:3:19: 'z' is not declared"});
}

TEST_CASE("an error gives its file and line and column and shows the line") {
  check_holds(
      refusal_of(one_node, "int count;\n  cuont := 1;"),
      {"test.nil:5:3: 'cuont' is not declared; did you mean 'count'?\n    cuont := 1;\n    ^"});
  const auto with_function = [](const std::string& rest) {
    return "f([a, b] : [1]) -> ([c])\nfun f(" + rest;
  };
  const std::vector<std::array<std::string, 3>> cases{
      {"smu([a]) -> ([b])", "", "did you mean 'sum'?"},
      {"sum(a, b) -> (c)", "", "takes 1 input vector, but this gives 2"},
      {"linear([a, b] : [1], [0]) -> (c)", "", "an earlier list has made 'n'"},
      {"sum([a]) -> ([b, c])", "", "'y' takes 1 element"},
      {"rep[2000000000] sum(a[i]) -> (b[i])", "", "up to 1,000,000 nodes"},
      {"sum(a[1..2000000000]) -> (b)", "", "up to 10,000,000"},
      {"rep[2] sum(a[i]) -> (b[j])", "", "'j' is not declared"},
      {"", "", "no node"},
      {with_function("x[n] ival: w[m]) -> (y[m]) { w[1] => { skip; } }"), "", "'w' is none"},
      {with_function("x[n] ival: w[m]) -> (y[m]) { x => { n := 1; } }"), "", "cannot be assigned"},
      {with_function("x[n] ival: w[m]) -> (y[m]) { x => { run_net; } }"), "",
       "the keyword 'run_net'"},
      {with_function("x[n] ival: w[m]) -> (y[m]) real n; { x => { skip; } }"), "", "as an int"},
      {one_node, "real x[2]; x[1.0] := 0;", "must be an int"},
      {one_node, "real x[9999:9999];", "past 10,000,000"},
      {one_node, "int k;\nk := 1\nk := 2;", "test.nil:5:6: expected ';' after this"},
      {one_node, "output “a”;", "straight quotes"},
      {one_node, "/* open", "no end"},
      {one_node, "output 1 + \"a\";", "not a string"},
      {one_node, "add winer([a]) -> ([c])", "there is no function 'winer'"}};
  for (const auto& [network, commands, wanted] : cases) {
    check_holds(refusal_of(network, commands), {"test.nil:", wanted, "^"});
  }
}

TEST_CASE("what goes wrong in a run is an error at its place") {
  check_holds(failure_of(one_node, "int k; real v[3]; k := 4; v[k] := 1;"),
              {"test.nil:4:27", "index 4 lies outside v[1..3]"});
  check_holds(failure_of(one_node, "real v[2:2]; output v[1:3];"), {"1:3 lies outside"});
  check_holds(failure_of(one_node, "int k; k := 2147483647; k := k + 1;"), {"more than an int"});
  check_holds(failure_of(one_node, "output 1 / 0;"), {"by 0"});
  check_holds(failure_of(one_node, "output nde[1].x[2];"), {"outside x[1..1] of node 1"});
  check_holds(failure_of(one_node, "output nde[2].x[1];"), {"no node 2"});
  check_holds(failure_of(one_node, "ldconst nde[1].x[1] = 1;"), {"no weight"});
  check_holds(failure_of(one_node, "rmv nde[1];"), {"last node"});
  check_holds(failure_of(one_node, "delete a(nde[1]);"), {"a(,nde[1])"});
  for (const std::string process : {"x => { y[1] := x[n + 1]; }", "x[1..3] => { skip; }"}) {
    check_holds(failure_of("f([a, b]) -> (c) fun f(x[n]) -> (y[1]) { " + process + " }",
                           "input a = 1, b = 1; run_net;"),
                {"x[1..2]"});
  }
  for (const std::string grain : {"pe", "unit"}) {
    check_holds(failure_of("sum(a) -> (b) f(b) -> (c)\nfun f(x[n]) -> (y[n]) real y[2]; { x => { "
                           "y[n + 2] := 1; } }",
                           "input a = 1; run_net;", {"machine.pes=2", "machine.grain=" + grain}),
                {"test.nil:3:43", "outside y[1..2]", "in node 2"});
  }
}

TEST_CASE("nesting is taken to 1000 levels of any kind and refused past that") {
  const auto nested = [](std::size_t depth, const std::string& open, const std::string& core,
                         const std::string& close) {
    std::string text;
    for (std::size_t part = 0; part <= 2 * depth; ++part) {
      text += part < depth ? open : (part == depth ? core : close);
    }
    return text;
  };
  for (const std::size_t depth : {1000, 1001, 100000}) {
    for (const std::string& commands :
         {"output " + nested(depth, "(", "1", ")"), "output " + nested(depth, "-", "1", ""),
          "output " + nested(depth, "not ", "1", ""), "output " + nested(depth, "abs(", "1", ")"),
          "int v[1]; output " + nested(depth, "v[", "1", "]"),
          nested(depth, "if (1) -> ", "skip;", " fi")}) {
      check_holds(refusal_of(one_node, commands),
                  {depth == 1000 ? "nothing was thrown" : "more than 1,000 deep"});
    }
  }
}

// Under the sanitizers this shows that no text makes the compiler read out of bounds.
TEST_CASE("programs that are mutated by seed compile or are refused with a place") {
  const randomness random(1, "mutations");
  const std::vector<std::string> pieces{
      "(",   ")",  "[",  "]",   "{",        "}",        "->",    "=>",    ":",     ";",
      ",",   "..", "\"", "'",   "/*",       " rep[2] ", " fun ", " rnd[", " end ", " begin ",
      " 0 ", "-",  "9",  " i ", " nde[1].", " ival: ",  " add ", "\xFF"};
  std::uint64_t draws = 0;
  const auto below = [&](std::size_t bound) {
    return random.below(static_cast<std::uint32_t>(bound), {.moment = ++draws});
  };
  std::size_t refused = 0;
  constexpr std::size_t rounds = 3000;
  for (std::size_t round = 0; round < rounds; ++round) {
    const std::array names{"xor", "hopfield", "dynamic"};
    std::string text =
        read_file(fmt::format("{}/examples/nil/{}.nil", GANGLION_SOURCE, names.at(round % 3)));
    for (std::size_t changes = 1 + below(3); changes > 0; --changes) {
      const std::string copied = text.substr(below(text.size()), below(40));
      const std::string inserted =
          below(2) == 0 ? pieces[below(pieces.size())] : copied.substr(0, below(2) * 40);
      const std::size_t at = below(text.size());
      text.replace(at, below(6), inserted);
    }
    write_file("mutant.nil", text);
    const std::string message = refusal("model = { kind = 'nil', program = 'mutant.nil' }");
    if (message != "nothing was thrown") {
      INFO("round ", round);
      check_holds(message, {"mutant.nil:", "^"});
      ++refused;
    }
  }
  CHECK(refused > rounds / 2);
  CHECK(refused < rounds);
}

}  // namespace
}  // namespace ganglion::test::nil_language_test
