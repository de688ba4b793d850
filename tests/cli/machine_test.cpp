#include "helpers/program.hpp"

namespace ganglion::test::machine_test {
namespace {

finished_program describe(const std::string& arguments) {
  write_file("row.toml",
             "machine = { pes = 4, failed_pes = [0], cost = { bandwidth = 10, startup = 1 } }");
  return shell("ganglion machine row.toml " + arguments);
}

TEST_CASE("the machine command prices a route and each pattern") {
  const auto routed = describe("--route 1 3 --bytes 20 --json").json();
  CHECK(routed["route"] == nlohmann::json{1, 2, 3});
  CHECK(routed["traffic"]["simulated_seconds"] == 5);
  CHECK(routed["traffic"]["links"].size() == 2);
  CHECK(routed["traffic"]["busiest_link"]["use"] == 0.4);
  for (const auto& [pattern, hops] : std::map<std::string, int>{
           {"broadcast", 2}, {"multinode-broadcast", 6}, {"total-exchange", 8}, {"reduction", 2}}) {
    CHECK(describe("--bytes 20 --json --pattern " + pattern).json()["traffic"]["hops"] == hops);
  }
  check_holds(describe("--pattern reduction --bytes 20").out,
              {"damaged ring of 4 PEs (1 failed)", "simulated           6 s", "PE 2 to PE 1"});
}

TEST_CASE("the machine command refuses what it cannot price") {
  for (const auto& [arguments, cause] : std::map<std::string, std::string>{
           {"--route 0 1", "PE 0 has failed"},
           {"--bytes 5", "--route or --pattern"},
           {"--pattern broadcast", "--bytes"},
           {"--pattern broadcast --bytes -1", "--bytes"},
           {"--pattern brodcast --bytes 1", "did you mean 'broadcast'"}}) {
    const auto done = describe(arguments);
    CHECK(done.status == 2);
    check_holds(done.err, {cause});
  }
}

TEST_CASE("the machine command lists the paths that a run's report draws") {
  const auto slots = shell("ganglion machine $examples/slots.toml --json").json()["slots"];
  CHECK(slots["paths"].size() == 236);
  CHECK(slots["paths"][0]["nodes"][0] == slots["placement"][0]);
  const auto result =
      shell("ganglion run $examples/slots.toml --set model.iterations=0 --json --out paths").json();
  CHECK(result["slots"]["time_quantum"] == slots["time_quantum"]);
  double hops = 0;
  for (const auto& path : slots["paths"]) {
    hops += static_cast<double>(path["nodes"].size() - 1);
  }
  CHECK(result["slots"]["use"] ==
        hops / (slots["time_quantum"].get<double>() * result["actors"]["pes"].get<double>()));
  const auto report = read_report("paths/report.html");
  CHECK(report["slots"]["paths"].size() == 236);
  CHECK(report["slots"]["paths"][0]["start"] == slots["paths"][0]["start"]);
  CHECK(report["slots"]["paths"][0]["nodes"] == slots["paths"][0]["nodes"]);
  CHECK(report["machine"]["failed"][0] == 227);
}

TEST_CASE("a min-cut run saves a placement that gives the same run again") {
  const std::string command = "ganglion run $examples/topologies.toml --set run.steps=1 --json ";
  const auto cut = shell(command + "--set machine.placement=min-cut --out cut").json();
  CHECK(shell(command + "--set machine.placement=$PWD/cut/placement.csv").json()["traffic"] ==
        cut["traffic"]);
  CHECK(read_report("cut/report.html")["traffic"]["links"].size() ==
        cut["traffic"]["links"].size());
}

}  // namespace
}  // namespace ganglion::test::machine_test
