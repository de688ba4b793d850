#include <fmt/format.h>

#include "helpers/program.hpp"

namespace ganglion::test::shell_test {
namespace {

finished_program follow(const std::string& file, const std::string& script) {
  write_file("script", script);
  return shell("ganglion shell " + file + " <script");
}

std::string said_by(const std::string& file, const std::string& script) {
  const finished_program done = follow(file, script);
  INFO(done.err);
  REQUIRE(done.status == 0);
  return done.out;
}

std::string chain() {
  return write_file("chain.toml", R"(
    model.kind = "network"
    run = { mode = "serial", steps = 2 }
    layer = [{ name = "in", unit = "input", size = 2, initial = [1, 10] }, { name = "the out", unit = "linear", size = 2 }]
    connect = [{ from = "in", to = "the out", weight = [[1, 2], [3, 4]] }])");
}

TEST_CASE("a run that the shell takes in parts and saves ends with the digest of a whole one") {
  for (const std::string name :
       {"fruit-classifier.toml", "repair.toml", "xor-memory.toml --set model.iterations=3"}) {
    INFO(name);
    const std::string file = "$examples/" + name;
    const std::string digest = shell("ganglion run --json " + file).json()["digest"];
    check_holds(
        said_by(
            file,
            "step\nsave part.ckpt\nshow\ngo\nshow 0\nstop\nload part.ckpt\nrun\nsave end.ckpt\n"),
        {"paused after step 1\n", digest});
    for (const std::string saved : {"part", "end"}) {
      CHECK(shell(fmt::format("ganglion run --json --resume {}.ckpt {}", saved, file))
                .json()["digest"] == digest);
    }
  }
}

TEST_CASE("the shell shows and changes the units of an experiment") {
  const auto after = [](const std::string& commands) {
    return said_by(chain(), commands + "\nshow unit \"the out\"[1]\n");
  };
  check_holds(after("step"), {"the out[1]", "1 update", "y                 42",
                              "site in           sum = 42", "[0] 2", "[1] 4"});
  check_holds(after("micro-step 3"), {"0 updates"});
  check_holds(after("micro-step 4"), {"1 update"});
  check_holds(after("set in[1] 0\nset 3 threshold 0.5\nto fixpoint"),
              {"a fixpoint after 2 steps", "y                 1.5"});
  check_holds(after("clamp 3 7\nrun"), {"clamped", "y                 7", "the run has ended"});
  check_holds(after("clamp \"the out\" 7\nrelease 2\nrelease 3\nrun\nstep"),
              {"4 updates in 1 step", "y                 42"});
  check_holds(after("connect in[0] 3 -5\ndisconnect in[1:] 3\nstep"),
              {"y                 -5", "[0] -5"});
  check_holds(after("step\nreset"), {"y                 0\n"});
  CHECK(after("shake 0") == after("# nothing"));
  CHECK(after("shake") != after(""));
  CHECK(after("# old line ends\rstep\rstep") == after("step\nstep"));
  check_holds(said_by(chain(), "step\r\nshow\r\nshow layer in\r\ndraw in\r\nquit\r\nnonsense"),
              {"the out  linear  2      in.y", "1 to 10, mean 5.5", "··██\n·· 1 to ██ 10"});
  check_holds(shell("cd $examples; ganglion shell <repair.script").out, {"a fixpoint after"});
}

TEST_CASE("the shell steers a NIL program and takes its statements") {
  const std::string file = "$examples/nil/dynamic.nil";
  const std::string feed = "set given[1] 1\ninput given[2] = 2;\n";
  check_holds(said_by(file, "run 1\nshow nde[5]\noutput \"z is \", z\nrun\n"),
              {"paused after step 1", "y = 10.000000 (total)", "z is 10.000000",
               "after 3 edits: 7.000000", "has ended"});
  check_holds(said_by(file, feed + "micro-step\nshow 3\nto fixpoint\ndraw sum\nshow"),
              {"x = 1.000000 (first[1], fresh), 0.000000 (first[2])", "no guard is ready", "····██",
               "nde[5]  sum("});
  check_holds(said_by(file, "connect given[1] nde[5].x\ndisconnect first[2] 4\n" + feed +
                                "step\noutput total"),
              {"5 updates", "5.000000"});
  check_holds(
      said_by(file, "clamp sum\n" + feed +
                        "step\nrelease sum\nsave net.ckpt\nreset\nstep\noutput \"a\", total\n"
                        "load net.ckpt\nstep\noutput \"b\", total\nshake 0.5\nstep"),
      {"2 updates", "0 updates", "a0.000000", "3 updates", "b6.000000", "5 updates"});
}

TEST_CASE("the shell says whether units are connected") {
  check_holds(said_by(chain(),
                      "connected 0 2\nconnected 2 0\ndisconnect in[0] 2\nconnected 0 2\n"
                      "connected in \"the out\"\n"),
              {"yes\nno\n", "no\n3 of 4 pairs\n"});
  check_holds(said_by("$examples/nil/dynamic.nil", "connected 1 3\nconnected nde[1] 5\n"),
              {"yes\nno\n"});
}

TEST_CASE("a round neighbourhood reads the disc around its target") {
  const std::string sheet = write_file("sheet.toml", R"(
    model.kind = "network"
    layer = [{ name = "a", unit = "input", rows = 9, cols = 9, initial = 1 }, { name = "b", unit = "linear", rows = 9, cols = 9 }]
    connect = [{ from = "a", to = "b", pattern = "neighbourhood", radius = 3, round = true }])");
  check_holds(said_by(sheet,
                      "connected a b[40]\nconnected a b[0]\nconnected a[20] b[40]\n"
                      "connected a[11] b[40]\nstep\nshow layer b"),
              {"29 of 81 pairs\n11 of 81 pairs\nyes\nno\n", "11 to 29"});
}

TEST_CASE("a script ends at its first wrong command and names the line") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"setp", "did you mean"},           {"show inn", "did you mean 'in'?"},
      {"set in[2] 1", "reaches outside"}, {"set in y one", "expected a number"},
      {"step -1", "a number of steps"},   {"draw in y 0 0", "too many"},
      {"show layer \"in", "not closed"},  {"connect 3 0", "no site"},
      {"load none.toml", "cannot read"},  {"save chain.toml", "something else"}};
  for (const auto& [command, wanted] : cases) {
    const finished_program done = follow(chain(), "\n" + command + "\nhelp\n");
    CHECK(done.status == 2);
    check_holds(done.err, {"line 2", wanted});
    CHECK(done.out.find("micro-step") == std::string::npos);
  }
  check_holds(follow("", "step").err, {"nothing is loaded"});
  check_holds(follow("$examples/fruit-map.toml", "to fixpoint").err, {"need rows"});
  CHECK(follow("$examples/nil/dynamic.nil", "get z = total;").status == 1);
}

TEST_CASE("on a terminal the shell edits lines and keeps a history and outlives errors") {
  // The up arrow brings back "stpe", whose letters Ctrl-T swaps. Keys wait for their prompt.
  const finished_program done = shell(R"(
    prompts() { until [ $(grep -c 'ganglion>' typescript) -ge $1 ]; do sleep 0.02; done; }
    : >typescript
    { prompts 1; printf 'stpe\r'; prompts 2; printf '\033[A\024\r'; prompts 3; printf 'quit\r'; } |
      HOME=$PWD TERM=xterm script -qefc "ganglion shell )" +
                                      chain() + R"(" typescript)");
  CHECK(done.status == 0);
  check_holds(done.out, {"there is no command 'stpe'", "paused after step 1"});
  check_holds(read_file(scratch_path(".ganglion_history")), {"stpe\nstep\nquit\n"});
}

TEST_CASE("run prints a NIL program's lines alone and check lists its nodes") {
  const std::string file = " $examples/nil/dynamic.nil";
  CHECK(shell("ganglion run" + file).out ==
        "after 0 edits: 10.000000\nafter 1 edits: 7.000000\nafter 2 edits: 9.000000\nafter 3 "
        "edits: 7.000000\n");
  CHECK(shell("ganglion run --json --processes 2" + file).json()["results"]["output"][2] ==
        "after 2 edits: 9.000000");
  check_holds(shell("ganglion check" + file).out,
              {"nde[3]  sum([first[1], first[2]]) -> ([second[1]])"});
}

TEST_CASE("the shell says what was wrong in the user's own terms") {
  check_holds(follow(chain(), "disconnect in[0] 2\ndisconnect in[0] 2\n").err,
              {"line 2", "no connection"});
  check_holds(follow(chain(), "disconnect in[0] 2\ndisconnect in 2\n").err, {"1 of the 2 pairs"});
  check_refused("ganglion shell $examples/repair.script", {"is a script", "< "});
  const std::string fault = follow("$examples/nil/xor.nil", "show 99\n").err;
  check_holds(fault, {"line 1", "99"});
  CHECK(fault.find("readst") == std::string::npos);
  said_by("$examples/nil/xor.nil", "save net.ckpt\n");
  check_refused("ganglion run $examples/nil/xor.nil --resume net.ckpt", {"only a net", "load"});
}

}  // namespace
}  // namespace ganglion::test::shell_test
