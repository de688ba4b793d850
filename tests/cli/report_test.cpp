#include "helpers/program.hpp"

namespace ganglion::test::report_test {
namespace {

using nlohmann::json;

json report_of(const std::string& arguments) {
  shell("ganglion run " + arguments + " --json --out out").json();
  return read_report("out/report.html");
}

json figure_in(const json& report, const std::string& title) {
  const json& all = report["figures"];
  const auto found = std::find_if(all.begin(), all.end(),
                                  [&](const json& each) { return each["title"] == title; });
  REQUIRE(found != all.end());
  return *found;
}

TEST_CASE("a map's report carries its figures and its machine") {
  const json report =
      report_of("$examples/fruit-map.toml --set model.iterations=50 --set 'data.image=[2, 2]'");
  CHECK(figure_in(report, "Prototypes")["kind"] == "pictures");
  CHECK(figure_in(report, "U-matrix")["hexagonal"] == true);
  check_holds(figure_in(report, "Labels")["names"].dump(), {"lemon"});
  CHECK(report["machine"]["x"].size() == 12);
  CHECK(report["machine"]["wires"].size() == 24);
  int units = 0;
  for (const json& holding : report["net"]["holdings"]) {
    units += holding[2].get<int>();
  }
  CHECK(units == report["result"]["actors"]["units"]);
}

TEST_CASE("a classifier's report carries its curves and its confusion matrix") {
  write_file("c.toml", R"(model = { kind = "backprop", hidden = [], epochs = 50 }
data = { train = [[-1, "a"], [1, "b"]], test = [[-1, "a"], [-2, "a"], [-3, "a"], [-1, "b"], [-2, "b"]], label = 2 })");
  const json report = report_of("c.toml");
  CHECK(report["score"] == "accuracy");
  CHECK(figure_in(report, "Learning curve")["series"][1]["name"] == "test rows");
  CHECK(figure_in(report, "Confusion matrix")["counts"] == json{3, 0, 2, 0});
  CHECK(figure_in(report_of("$examples/parabola.toml --set model.epochs=3"), "Fit")["scatter"] ==
        true);
}

TEST_CASE("a report's first link is the result's busiest, and its PEs' staleness the result's") {
  const json report = report_of(
      "$examples/topologies.toml --set machine.placement=random --set run.mode=bounded --set "
      "run.bound=4 --set machine.pes=8 --set 'machine.cost.slowdown=[1, 1, 1, 3, 1, 1, 1, 1]'");
  const json& result = report["result"];
  CHECK(report["traffic"]["links"][0][0] == result["traffic"]["busiest_link"]["from"]);
  CHECK(report["traffic"]["links"][0][1] == result["traffic"]["busiest_link"]["to"]);
  const auto greatest = [&](const char* key) {
    return std::ranges::max(report["leads"][key].get<std::vector<double>>());
  };
  CHECK(greatest("max_staleness") == result["results"]["staleness"]["max"]);
  CHECK(greatest("mean_staleness") > result["results"]["staleness"]["mean"]);
  CHECK(greatest("greatest") == result["results"]["max_lead"]);
}

TEST_CASE("users' text stays text in a report, and its command runs it again") {
  write_file("<i>.csv", "</script><!--,kind\n1,<b onclick='x'>\n2,a&amp;b\n");
  for (const std::string kind : {"som", "backprop"}) {
    write_file("<u> $'.toml",
               "model.kind = '" + kind + "'\ndata = { train = '<i>.csv', label = 'kind' }");
    const json report = report_of(R"('<u> $'\''.toml')");
    check_holds(report.dump(), {"<b onclick='x'>", "a&amp;b", "<u> $'.toml"});
    CHECK(read_file(scratch_path("out/report.html")).find("<b onclick") == std::string::npos);
    CHECK(shell(report["command"]).json()["digest"] == report["result"]["digest"]);
  }
}

TEST_CASE("names stay text in a table and in a graph") {
  write_file("names.csv", "\"=1+1\",\"<b>\"\"x\"\"\"\n\"<b>\"\"x\"\"\",\"a, b\"\n");
  write_file("names.toml", "model = { kind = 'colouring', graph = 'names.csv', colours = 2 }");
  shell("ganglion run names.toml --json --out names").json();
  check_holds(read_file(scratch_path("names/colours.csv")),
              {"\"vertex\",\"colour\"\r\n\"'=1+1\",", "\n\"<b>\"\"x\"\"\",", "\n\"a, b\","});
  check_holds(read_file(scratch_path("names/colours.npy")), {"i4"});
  CHECK(read_report("names/report.html")["figures"][0]["names"][1] == "<b>\"x\"");
  CHECK(read_file(scratch_path("names/report.html")).find("<b>") == std::string::npos);
}

}  // namespace
}  // namespace ganglion::test::report_test
