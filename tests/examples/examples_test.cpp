// Every example runs. The digests were recorded on one machine, and must hold on all.

#include <map>

#include "helpers/program.hpp"

namespace ganglion::test::examples_test {
namespace {

struct transcript {
  std::string options;  ///< To shorten it.
  std::string digest;
  nlohmann::json results;
};

const std::map<std::string, transcript> transcripts{
    {"bam-table", {"", "d6f55dc05289e62d", {}}},
    {"bounds", {"", "69198678b9e33cfc", {{"state", "fixpoint"}}}},
    {"brunel", {"--set run.duration=20", "6230a5a5f027a5a0", {{"spikes", 6189}}}},
    {"competition", {"--set run.duration=2000", "d10562d967044dce", {{"spikes", 20044}}}},
    {"cuba", {"--set run.duration=200", "ffec8bfded3c1686", {{"spikes", 4475}}}},
    {"encoder", {"", "38cd7226cf3c30af", {{"accuracy", 1.0}}}},
    {"fashion-classifier", {"--set run.steps=20", "31dd74e0a001c4d7", {}}},
    {"fashion-convolution", {"--set run.steps=20", "ded7710628333925", {}}},
    {"fashion-map",
     {"--set run.steps=200 --set model.rows=4 --set model.cols=4", "6560bc25fc157714", {}}},
    {"four-colours", {"", "004991a239d7ca0b", {{"conflicts", 0}, {"vertices", 13}}}},
    {"fruit-classifier", {"", "02dbc79049bb5cf0", {}}},
    {"fruit-map", {"", "3162799f245c141e", {}}},
    {"inclusive-or", {"", "d885ce47962ae689", {{"converged", true}, {"iterations", 307}}}},
    {"lateness", {"--set run.duration=20", "1e5c561af05a9fe2", {{"late_spikes", 0}}}},
    {"nettalk", {"", "2fcff65851821143", {{"virtual_processors", 503}, {"vp_ratio", 2}}}},
    {"observed", {"", "da889c42e6360baa", {}}},
    {"out-of-step", {"", "35caf1e0da21c07b", {{"converged", true}, {"max_lead", 4}}}},
    {"parabola", {"", "15b0fc86bcd2e4c9", {}}},
    {"recall", {"--set model.iterations=5", "03362aee75421ab6", {}}},
    {"regions", {"", "69567aadcc2a8764", {{"state", "fixpoint"}}}},
    {"repair", {"", "764c69698d5bf3b0", {{"restored", 0.9}, {"state", "fixpoint"}}}},
    {"retina", {"", "dade4294a52b1304", {{"settled_after", 3}}}},
    {"slots", {"", "87d1894f0bd00765", {{"converged", true}}}},
    {"tiring", {"", "c94b5b9b943f478e", {{"state", "moving"}}}},
    {"topologies", {"", "1ba4895f0e1713db", {}}},
    {"xor", {"", "f67d00595848453c", {}}},
    {"xor-memory", {"", "1f16243ca9ffeb7d", {{"iterations", 443}, {"restored", 1.0}}}},
};

TEST_CASE("each example experiment gives its recorded bits") {
  shell("cp -r $examples examples");  // Observers write beside their experiment.
  for (const auto& file : std::filesystem::directory_iterator(GANGLION_SOURCE "/examples")) {
    if (file.path().extension() == ".toml") {
      INFO(file.path());
      const transcript& wanted = transcripts.at(file.path().stem());
      const auto result = shell("ganglion run --json --out example examples/" +
                                file.path().filename().string() + " " + wanted.options)
                              .json();
      CHECK(result["digest"] == wanted.digest);
      for (const auto& entry : wanted.results.items()) {
        CHECK(result["results"][entry.key()] == entry.value());
      }
    }
  }
}

// The tests of the command run the other two.
TEST_CASE("the example sweeps give a point for each combination") {
  const auto points = [](const std::string& example) {
    return shell("ganglion sweep --json $examples/" + example).json()["points"].size();
  };
  const auto table = shell("ganglion sweep --json $examples/bam-table.toml --set model.batch=500")
                         .json()["points"];
  REQUIRE(table.size() == 20);
  for (const std::size_t cube :
       {4, 5, 6, 7, 12, 13, 14, 15}) {  // Its rival comes four points later.
    CHECK(table[cube + 4]["result"]["traffic"]["simulated_seconds"] <
          table[cube]["result"]["traffic"]["simulated_seconds"]);
  }
  CHECK(points("out-of-step.toml") == 10);
  CHECK(points("slots.toml") == 6);
}

TEST_CASE("the study of bounds runs and its relaxation ends in one state under any") {
  const finished_program done =
      shell("GANGLION=" GANGLION_PROGRAM
            " python3 -B $examples/studies/bounds.py --set seed=1 --out study");
  CHECK(done.status == 0);
  check_holds(done.out, {"hopfield: ", "stragglers  4", "1 of 1     0\n"});
  const std::string relaxation = "ganglion run --json $examples/studies/relaxation.toml ";
  check_holds(done.out, {shell(relaxation + "--set run.mode=synchronous").json()["digest"]});
  CHECK(read_report("study/colouring/report.html")["kind"] == "sweep");
}

TEST_CASE("the study of speed-up rises and then falls") {
  const auto points =
      shell(
          "ganglion sweep --json $examples/studies/speed-up.toml --set model.iterations=2 --vary "
          "machine.dimension=0,4,9 --vary machine.cost.preset=red-storm")
          .json()["points"];
  const auto seconds = [&](std::size_t point) {
    return points.at(point)["result"]["traffic"]["simulated_seconds"].get<double>();
  };
  CHECK(seconds(1) < seconds(0));
  CHECK(seconds(1) < seconds(2));
}

TEST_CASE("each example has its line in the list") {
  const std::string list = read_file(GANGLION_SOURCE "/examples/README.md");
  for (const auto& file : std::filesystem::directory_iterator(GANGLION_SOURCE "/examples")) {
    if (file.path().stem() != "README" && file.path().stem() != "CMakeLists") {
      check_holds(list, {file.path().filename()});
    }
  }
}

TEST_CASE("the examples of messages do what they say") {
  shell(
      "cp -r $examples/plugin messaging && mkdir -p messaging/build && "
      "cp " GANGLION_EXAMPLE_PROGRAMS "/libmessaging.so messaging/build");
  const auto run = [](const std::string& arguments) {
    return shell("ganglion run --json messaging/" + arguments).json();
  };
  const auto last_line = [](const std::string& file) {
    return shell("tail -n 1 messaging/build/" + file + " | tr -d '\\r'").out;
  };
  const auto ring = run("token-ring.toml")["traffic"];
  CHECK(ring["packets"] == 64);
  CHECK(ring["hops"] == 64);
  CHECK(run("farm.toml")["results"]["state"] == "fixpoint");
  CHECK(last_line("farm.csv").ends_with(",100,482\n"));

  const int plain_hops = run("auction.toml --set machine.controller=forward")["traffic"]["hops"];
  const std::string all_bids = last_line("auction.csv");
  const int fewest_hops = run("auction.toml --set machine.controller.keep=1")["traffic"]["hops"];
  const int hops = run("auction.toml")["traffic"]["hops"];
  CHECK(fewest_hops < hops);
  CHECK(hops < plain_hops / 2);
  CHECK(all_bids.ends_with(",4864\n"));
  CHECK(last_line("auction.csv").starts_with(all_bids.substr(0, all_bids.rfind(','))));
}

TEST_CASE("the example programs print their transcripts") {
  CHECK(shell(GANGLION_EXAMPLE_PROGRAMS "/growing_net").out ==
        "4 clusters: members 1 2 3 4\n2 clusters: members 1 2\n");
  check_holds(shell(GANGLION_EXAMPLE_PROGRAMS "/leaky_net").out, {"digest 3ed7c0727154300c"});
  CHECK(shell("check_leaky").out == "0 faults\n");
}

}  // namespace
}  // namespace ganglion::test::examples_test
