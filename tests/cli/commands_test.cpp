#include <sstream>

#include "helpers/program.hpp"

namespace ganglion::test::commands_test {
namespace {

TEST_CASE("run saves what it prints beside its arrays and report") {
  const auto printed =
      shell(
          "ganglion run $examples/xor.toml --json --out new/out --set run.until=fixpoint "
          "--set layer.in.unit=input --set 'layer.in.initial=[1, 0]'")
          .json();
  CHECK(nlohmann::json::parse(read_file(scratch_path("new/out/result.json"))) == printed);
  CHECK(printed["results"]["state"] == "fixpoint");
  CHECK(printed["digest"].get<std::string>().size() == 16);
  CHECK(shell("LC_ALL=C ls -A new/out").out ==
        ".ganglion-files.json\noutputs.npy\nreport.html\nresult.json\n");

  const std::string array = read_file(scratch_path("new/out/outputs.npy"));
  check_holds(array, {"\x93NUMPY\1", "'descr': '<f4'", "'shape': (4,)"});
  const std::array<float, 4> values{1, 0, 0, 1};
  CHECK(array.substr(128) ==
        std::string(reinterpret_cast<const char*>(values.data()), sizeof(values)));
}

TEST_CASE("the trace has a line of JSON for each update and each hop") {
  const auto result =
      shell("ganglion run $examples/xor.toml --set machine.pes=2 --trace t --json").json();
  std::map<std::string, int> events;
  std::istringstream lines(read_file(scratch_path("t")));
  for (std::string line; std::getline(lines, line);) {
    ++events[nlohmann::json::parse(line)["event"]];
  }
  CHECK(events["fire"] == 4 * result["steps"].get<int>());
  CHECK(events["hop"] == result["traffic"]["hops"]);
  CHECK(events["hop"] > 0);
}

TEST_CASE("check gives a net's size without running it") {
  const auto size =
      shell("ganglion check $examples/fruit-map.toml --json --set model.iterations=9000000000000")
          .json();
  CHECK(size["units"] == 80);
  CHECK(size["connections"] == 320);
  CHECK(size["pes"] == 12);
}

TEST_CASE("machine needs only its own table and finds routes by number or address") {
  write_file("m.toml", "[machine]\ntopology = 'extended-hypercube'\nk = 2\nlevels = 2\n");
  const auto described = shell("ganglion machine m.toml --json --route 0 0.3.3").json();
  CHECK(described["controllers"] == 5);
  CHECK(described["links"].size() == 40);
  CHECK(described["route"] == std::vector{0, 16, 20, 19, 15});
  check_refused("ganglion machine m.toml --route 0 21", {"no node '21'", "0 to 20"});
  check_refused("ganglion machine m.toml --set machine.k=9",
                {"m.toml:4: machine.levels", "65,536"});
}

TEST_CASE("setting another topology drops the size of the file's own") {
  const std::string command = "ganglion machine $examples/fruit-map.toml --json --set ";
  CHECK(shell(command + "machine.topology=grid").json()["pes"] == 12);
  CHECK(shell(command + "machine.pes=5 --set machine.topology=ring").json()["pes"] == 5);
  check_refused(command + "machine.pes=5", {"--set: machine.pes", "unknown key"});
}

TEST_CASE("list gives the keys that types declare") {
  check_holds(shell("ganglion list").out,
              {"som", "stochastic", "squared_distance", "extended-hypercube"});
  check_holds(shell("ganglion list som").out, {"[model]", "radius", "[data]", "scale"});
  check_holds(shell("ganglion list stochastic").out, {"temperature", "threshold"});
  check_holds(shell("ganglion list torus").out, {"rows", "placement"});
  check_holds(shell("ganglion list kohonen").out, {"Set by its model"});
  check_refused("ganglion run $examples/xor.toml --set layer.in.unit=kohonen",
                {"only within its model"});
  check_refused("ganglion list machine", {"ganglion list ring"});
  check_refused("ganglion list soom", {"did you mean 'som'?"});
}

TEST_CASE("bad input has status 2 and leaves files as they were") {
  write_file("typo.toml", "[model]\nkind = 'som'\nlatice = 'hexagonal'\n");
  write_file("broken.toml", "seed = 1\n[model\n");
  write_file("kept.csv", "1,2\n");
  check_refused("ganglion run typo.toml --out never --trace kept.csv",
                {"typo.toml:3: model.latice", "did you mean 'lattice'?"});
  check_refused("ganglion run $examples/xor.toml --trace kept.csv", {"holds something other"});
  check_refused("ganglion run $examples/xor.toml --out kept.csv", {"--out", "kept.csv"});
  CHECK(read_file(scratch_path("kept.csv")) == "1,2\n");
  CHECK(!exists(scratch_path("never")));

  check_refused("ganglion run broken.toml", {"broken.toml:2:"});
  check_refused("ganglion run lost.toml", {"lost.toml", "No such file"});
  check_refused("ganglion run .", {"directory"});
  check_refused("ganglion run $examples/xor.toml --set seed", {"KEY=VALUE"});
  check_refused("ganglion run $examples/xor.toml --set 'seed=[1'", {"no TOML value"});
  check_refused("ganglion run $examples/xor.toml --set layer.ni.size=1", {"'ni'", "'in'"});
  check_refused("ganglion run $examples/xor.toml --threads 0", {"--threads"});
  check_refused("ganglion", {"Usage"});
}

TEST_CASE("a failed write has status 1 and leaves the earlier files whole") {
  check_refused("ganglion run $examples/xor.toml --trace /dev/full", {"/dev/full", "No space"}, 1);
  check_refused("ganglion run $examples/xor.toml >/dev/full", {"standard output"}, 1);
  const auto first =
      shell("ganglion run $examples/fruit-map.toml --set model.iterations=9 --json --out kept")
          .json();
  const std::string codebook = read_file(scratch_path("kept/codebook.npy"));
  check_refused(
      "ulimit -f 16; ganglion run $examples/fruit-map.toml --set model.iterations=5 --out kept",
      {"report.html"}, 1);
  CHECK(shell("LC_ALL=C ls -A kept").out ==
        ".ganglion-files.json\ncodebook.npy\nreport.html\nresult.json\nscaling.csv\n");
  CHECK(read_file(scratch_path("kept/codebook.npy")) == codebook);
  CHECK(nlohmann::json::parse(read_file(scratch_path("kept/result.json"))) == first);
}

TEST_CASE("an interrupt ends a run with status 130 and a whole trace") {
  // The signal goes out once the trace shows that the run has begun.
  const finished_program done = shell(
      "mkfifo pipe; ganglion run $examples/xor.toml --set run.until=steps --set "
      "run.steps=9000000000000 --trace pipe & "
      "{ read -r line; kill -INT $!; tail -n 1; } <pipe; wait $!");
  CHECK(done.status == 130);
  check_holds(done.err, {"stopped after"});
  CHECK(nlohmann::json::parse(done.out)["unit"] == 3);
}

TEST_CASE("--out spares the inputs, and takes away the files of the run before") {
  const std::string graph = "source,target\na,b\nb,c\n";
  shell("mkdir own; ganglion run $examples/xor.toml --out own");
  write_file("own/colours.csv", graph);
  write_file("own/e.toml", "model = { kind = 'colouring', graph = 'colours.csv', colours = 2 }");
  check_holds(shell("ganglion run own/e.toml --out own").err, {"colours.out.csv"});
  CHECK_FALSE(exists(scratch_path("own/outputs.npy")));
  CHECK(read_file(scratch_path("own/colours.csv")) == graph);
  check_holds(read_file(scratch_path("own/colours.out.csv")), {R"("vertex","colour")", R"("a",)"});
}

TEST_CASE("a result tells its mode, and what has overflowed") {
  write_file("huge.toml", R"(model = { kind = "som", rows = 2, cols = 2, iterations = 3 }
data.train = [[3e38, -3e38], [-3e38, 3e38]])");
  check_refused("ganglion run huge.toml", {"in step 1,", "layer 'map'", "no longer finite"}, 1);
  const auto bounded =
      shell("ganglion run $examples/xor.toml --json --set run.mode=bounded --set run.bound=3")
          .json();
  CHECK(bounded["run"] == nlohmann::json{{"mode", "bounded"}, {"bound", 3}, {"clock", "seeded"}});
}

TEST_CASE("what editors and Windows do to an experiment is named, with its remedy") {
  for (const auto& [line, remedy] : std::vector<std::pair<std::string, std::string>>{
           {"train = \u201Ca.csv\u201D", "straight quotes"},
           {"# caf\xE9\ntrain = 'a.csv'", "save it as UTF-8"},
           {R"(train = "C:\data\a.csv")", "write / in a path"},
           {R"(train = "C:\Users\a.csv")", "write / in a path"},
           {R"(train = "data\train.csv")", "write / in a path"}}) {
    write_file("edited.toml", "model = { kind = 'som', rows = 2, cols = 2 }\n[data]\n" + line);
    check_refused("ganglion check edited.toml", {"edited.toml", remedy});
  }
}

}  // namespace
}  // namespace ganglion::test::commands_test
