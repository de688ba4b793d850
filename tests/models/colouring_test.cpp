#include <fmt/format.h>

#include "helpers/experiments.hpp"

namespace ganglion::test::colouring_test {
namespace {

/// Squares of a 5x5 board that a queen could move between. They need 5 colours.
std::vector<std::pair<int, int>> queen_moves() {
  std::vector<std::pair<int, int>> edges;
  for (int pair = 0; pair < 25 * 25; ++pair) {
    const int down = std::abs(pair / 25 / 5 - pair % 25 / 5);
    const int across = std::abs(pair / 25 % 5 - pair % 5);
    if (down + across > 0 && (down == 0 || across == 0 || down == across)) {
      edges.emplace_back(pair / 25, pair % 25);
    }
  }
  return edges;
}

std::string colouring_of(const std::string& name, const std::string& text, int colours) {
  write_file(name, text);
  return fmt::format("model = {{ kind = 'colouring', graph = '{}', colours = {} }}", name, colours);
}

std::string queens(int colours) {
  std::string text = "c Each edge is listed twice.\np edge 25 320\n";
  for (const auto& [from, to] : queen_moves()) {
    text += fmt::format("e {} {}\n", from + 1, to + 1);
  }
  return colouring_of("queens.col", text, colours);
}

std::int64_t count_conflicts(const outcome& found) {
  const auto& colours = found.values("colours");
  return std::ranges::count_if(
             queen_moves(),
             [&](auto edge) { return colours[edge.first] == colours[edge.second]; }) /
         2;
}

TEST_CASE("Schmidt's rule rests just when no unit's draw can matter") {
  const std::string path = colouring_of("path.csv", "0,1\n1,2\n2,0\n2,3\n", 3);
  for (const std::string seed : {"seed=1", "seed=2", "seed=3"}) {
    const outcome found = run(path, {"model.rule=schmidt", seed});
    CHECK(found.result<std::string>("state") == "fixpoint");
    CHECK(found.result<std::int64_t>("conflicts") == 0);
  }
  CHECK(run(path, {"model.rule=schmidt", "model.colours=2", "run.steps=200"})
            .result<std::string>("state") != "fixpoint");
  check_holds(refusal(path, {"model.rule=schmidt", "model.temperature=1"}), {"no temperature"});
}

TEST_CASE("the net colours the queens' graph in every mode") {
  for (const std::string mode :
       {"synchronous", "serial", "random-serial", "bounded", "asynchronous"}) {
    const outcome found = run(queens(5), {"run.mode=" + mode, "run.bound=3"});
    CHECK(count_conflicts(found) == 0);
    CHECK(found.result<std::int64_t>("edges") == 160);
    CHECK(found.result<std::string>("state") == "fixpoint");
    CHECK(found.steps < 2000);
  }
}

TEST_CASE("with too few colours it keeps moving and counts its conflicts alike on every machine") {
  const outcome found = run_everywhere(queens(4), {"run.steps=15"});
  CHECK(found.result<std::string>("state") == "moving");
  CHECK(found.result<std::int64_t>("conflicts") == count_conflicts(found));
  CHECK(count_conflicts(found) > 0);
  CHECK(std::ranges::max(found.values("colours")) == 3);
}

TEST_CASE("one graph gives one run however it is written") {
  const std::uint64_t digest =
      run(colouring_of("a.col", "p edge 4 4\ne 1 2\ne 2 3\ne 1 3\ne 3 4\n", 3)).digest;
  const char* const from_windows =
      "\uFEFFc saved on Windows\r\n\r\np\tcol 4  6\r\n e 2 1\r\ne 1 2\r\ne 2 3\r\n"
      "e 4 4\r\ne 3 1\r\ne 3 4";
  for (const std::string text :
       {from_windows, "0,1\n1,2\n0,2\n2,3\n", "from;to\r\np;q\r\nq;r\r\nr;p\r\nr;s\r\ns;r\r\n",
        "from,to,kind\np,q,road\nq,r,rail\np,r,road\nr,s,road\n",
        ",source,target\n0,p,q\n1,q,r\n2,p,r\n3,r,s\n",
        "id,Target,Source\n7,1,0\n8,2,1\n9,2,0\n5,3,2\n",
        "kind,from,to\nroad,p,q\nrail,q,r\nroad,p,r\nroad,r,s\n",
        "Roads of the county,\ntown,next town\np,q\nq,r\np,r\nr,s\n",
        "Roads\n\nEnds,\nfrom,to\np,q\nq,r\np,r\nr,s\n", "0 1 0.5\n1 2 0.25\n0 2 1\n2 3 7\n"}) {
    INFO(text);
    CHECK(run(colouring_of("graph.txt", text, 3)).digest == digest);
  }
  const experiment looped(parse_toml(colouring_of("b.csv", "a,b\nb,b\nb,b\nb,a\n", 2)),
                          builtin_types());
  check_holds(looped.notes().at(0), {"1 self-loop,", "'b'"});
}

TEST_CASE("a damaged DIMACS file is refused by its line") {
  const auto fault = [](const std::string& text) {
    return refusal(colouring_of("bad.col", text, 3));
  };
  check_holds(fault("p edge 3 2\ne 1 2\ne 1 4\n"), {"bad.col:3", "'4' is no vertex", "1 to 3"});
  check_holds(fault("p edge 3 3\ne 1 2\n"), {"after 1 of 3 edges"});
  check_holds(fault("e 1 2\n"), {"bad.col:1", "p edge"});
  check_holds(fault("p edge 3 1\ne 1\n"), {"bad.col:2", "e FROM TO"});
  check_holds(fault(""), {"missing"});
  check_holds(refusal(colouring_of("big.col", "p edge 900000000 0\n", 4000)),
              {"test.toml:1", "fewer colours"});
}

TEST_CASE("what is assumed of an edge list is noted") {
  const auto notes = [](const std::string& text) {
    return experiment(parse_toml(colouring_of("g.csv", text, 2)), builtin_types()).notes();
  };
  check_holds(notes("a,b\nc,d\nd,e\n").at(0), {"g.csv:1", "taken for a header"});
  check_holds(notes("1,2\n2,3\n").at(0), {"from 0", "1 of them"});
  CHECK(notes("source,target\nc,d\nd,e\n").empty());
}

}  // namespace
}  // namespace ganglion::test::colouring_test
