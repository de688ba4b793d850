#include "helpers/program.hpp"

namespace ganglion::test::sweep_test {
namespace {

finished_program sweep(const std::string& arguments) {
  write_file("net.toml", R"(model.kind = "network"
run.steps = 2
layer = [{ name = "a", unit = "tanh", size = 8, initial = { uniform = [-1, 1] } }]
connect = [{ from = "a", to = "a", pattern = "complete" }]
)");
  return shell("ganglion sweep net.toml " + arguments);
}

TEST_CASE("a sweep runs every combination, and each point is the run that it names") {
  const auto points = sweep("--vary machine.pes=1,4 --vary seed=3..5 --json").json()["points"];
  REQUIRE(points.size() == 6);
  CHECK(points[4]["values"] == nlohmann::json{{"machine.pes", 4}, {"seed", 4}});
  const auto alone = shell("ganglion run net.toml --set machine.pes=4 --set seed=4 --json").json();
  CHECK(points[4]["result"]["digest"] == alone["digest"]);
  CHECK(points[4]["result"]["traffic"] == alone["traffic"]);
  CHECK(points[3]["result"]["digest"] != alone["digest"]);
}

TEST_CASE("values may be lists, tables and quoted text, and topologies take their own sizes") {
  const auto points =
      sweep(R"(--vary 'connect.1.weight={ normal = [0, 1] }, 2' --vary 'run.mode="serial"' )"
            "--vary machine.topology=ring,hypercube --vary machine.pes=3 --set machine.dimension=2 "
            "--json")
          .json()["points"];
  REQUIRE(points.size() == 4);
  CHECK(points[0]["values"]["connect.1.weight"]["normal"] == nlohmann::json{0, 1});
  CHECK(points[2]["result"]["actors"]["pes"] == 3);
  CHECK(points[3]["result"]["actors"]["pes"] == 4);
}

TEST_CASE("a failed point loses no other, and users' text stays text") {
  const auto done =
      sweep("--vary 'layer.a.unit=tanh,=<b>,linear' --show traffic.hops,digest --out swept");
  CHECK(done.status == 1);
  check_holds(done.err, {"1 of 3 points failed", "--vary: layer.a.unit"});
  check_holds(done.out, {"layer.a.unit  hops  digest", "\nlinear        0 "});
  check_holds(read_file(scratch_path("swept/sweep.csv")),
              {"\r\n\"'=<b>\",", "\r\n\"linear\",\"network\",1,"});
  const auto saved = nlohmann::json::parse(read_file(scratch_path("swept/sweep.json")));
  CHECK(saved["points"][1].contains("error"));
  CHECK(saved["points"][2]["result"]["steps"] == 2);
  const auto report = read_report("swept/report.html");
  CHECK(report["axes"][0]["labels"][1] == "=<b>");
  CHECK(report["shown"][0] == "traffic.hops");
  CHECK(report["points"][1]["error"] == saved["points"][1]["error"]);
  CHECK(read_file(scratch_path("swept/report.html")).find("=<b>") == std::string::npos);
}

TEST_CASE("a sweep that is interrupted keeps the points that it has") {
  sweep("--help");
  // SIGTERM goes by way of another thread, so the point could end before that is heard.
  const auto done = shell(
      "mkfifo gate.csv; ganglion sweep net.toml --vary layer.a.initial=1,gate.csv,2 --out cut & "
      "exec 3>gate.csv; kill -INT $!; echo 1,1,1,1,1,1,1,1 >&3; exec 3>&-; wait $!");
  CHECK(done.status == 130);
  check_holds(done.err, {"stopped after 1 of 3 points"});
  CHECK(nlohmann::json::parse(read_file(scratch_path("cut/sweep.json")))["points"].size() == 1);
}

TEST_CASE("a sweep that cannot run is bad input") {
  const auto refused = [](const std::string& arguments, const std::vector<std::string>& parts) {
    const auto done = sweep(arguments);
    CHECK(done.status == 2);
    CHECK(done.out.empty());
    check_holds(done.err, parts);
  };
  refused("", {"nothing is varied"});
  refused("--vary seed", {"--vary", "no '='"});
  refused("--vary sed=1,2", {"did you mean 'seed'"});
  refused("--vary seed=1,,2", {"empty"});
  refused("--vary seed=5..1", {"range is empty"});
  refused("--vary seed=1 --vary seed=2", {"varied twice"});
  refused("--vary run.steps=1,2 --vary 'run={steps=3}'", {"would overwrite 'run.steps'"});
  refused("--vary seed=1..9000000000000000000", {"10,000 points"});
  refused("--vary seed=1..101 --vary run.steps=1..100", {"10,000 points"});
  refused("--set 'sweep.vary=[{key=\"seed\", value=[1]}]'", {"did you mean 'values'"});
  check_holds(sweep("--vary seed=1 --show hops").err, {"did you mean 'traffic.hops'"});
}

TEST_CASE("the examples plot convergence against the bound, and time against the topology") {
  const auto bounds = shell("ganglion sweep $examples/bounds.toml --json --out bounds").json();
  CHECK(bounds["points"].size() == 6 * 20);
  CHECK(shell("ganglion sweep $examples/bounds.toml --set seed=4 --json").json()["planned"] == 6);
  check_holds(read_report("bounds/report.html")["shown"].dump(), {"results.settled_after"});
  const auto machines =
      shell("ganglion sweep $examples/topologies.toml --set run.steps=1 --json --out machines")
          .json();
  CHECK(machines["points"][14]["values"]["topology"] == "EH(3,2)");
  CHECK(machines["points"][14]["result"]["digest"] == machines["points"][0]["result"]["digest"]);
  const auto report = read_report("machines/report.html");
  CHECK(report["shown"][0] == "traffic.simulated_seconds");
  CHECK(report["points"][14]["choices"] == nlohmann::json{4, 2});
}

}  // namespace
}  // namespace ganglion::test::sweep_test
