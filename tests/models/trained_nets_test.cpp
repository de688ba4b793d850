// Runs that are made longer, and weights from elsewhere.

#include "helpers/experiments.hpp"
#include "helpers/program.hpp"

namespace ganglion::test::trained_nets_test {
namespace {

constexpr auto classifier = R"(model = { kind = "backprop", hidden = [4], batch = 3, decay = 0.9 }
data = { train = [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0], [2, 1, 0], [1, 2, 1], [3, 3, 0], [2, 0, 1]], label = 3, holdout = 0.1 })";

constexpr auto ring = R"(model.kind = "network"
layer = [{ name = "a", unit = "linear", size = 5, initial = [1, 0, 0, 0, 0] }]
connect = [{ from = "a[4, 0:4]", to = "a", pattern = "one-to-one" }])";

outcome grown(const std::string& toml, overrides changes, const std::string& shorter,
              const std::string& longer, std::optional<std::uint64_t> stop = {}) {
  const std::filesystem::path file = scratch_path("grown.ckpt");
  remove(file);
  changes.push_back(shorter);
  run(toml, changes, {}, {.file = file, .stop_after = stop});
  changes.back() = longer;
  return run(toml, changes, {}, {.resume = file});
}

void check_growth(const std::string& toml, const overrides& changes, const std::string& key,
                  const std::vector<int>& shorter, int longer) {
  overrides whole = changes;
  whole.push_back(key + "=" + std::to_string(longer));
  const outcome wanted = run(toml, whole);
  for (const int length : shorter) {
    for (const auto stop : {std::optional<std::uint64_t>(), std::optional<std::uint64_t>(1)}) {
      INFO(toml, key, "=", length, stop ? ", stopped" : "");
      const outcome found =
          grown(toml, changes, key + "=" + std::to_string(length), whole.back(), stop);
      CHECK(found.digest == wanted.digest);
      CHECK(found.steps == wanted.steps);
      CHECK(std::ranges::equal(found.findings.results, wanted.findings.results, {}, &finding::value,
                               &finding::value));
    }
  }
}

TEST_CASE("a run that is made longer ends as one that was as long from the start") {
  check_growth(classifier, {}, "model.epochs", {0, 1, 2}, 4);
  check_growth(classifier, {}, "run.steps", {1, 2, 3, 4}, 8);
  check_growth(ring, {}, "run.steps", {0, 3, 6}, 12);
  check_growth(ring, {"run.until=fixpoint"}, "run.steps", {3, 5, 6}, 12);
  check_growth(ring, {"run.mode=random-serial", "layer.a.unit=stochastic"}, "run.steps", {2}, 7);
  check_growth(ring, {"run.clock=simulated", "machine={pes=2,cost={latency=1}}"}, "run.steps", {1},
               7);
  check_growth("model = { kind = 'som', iterations = 9 }\ndata.train = [[0, 1], [2, 3], [5, 1]]",
               {}, "run.steps", {0, 4}, 9);
  const std::string patterns =
      "data = { train = { random = [9, 16] }, test = { random = [3, 16] } }\n";
  check_growth(patterns + "model.kind = 'hopfield'", {}, "run.steps", {0, 1, 2}, 9);
  check_growth(patterns + "model = { kind = 'bam', inputs = 8 }", {}, "run.steps", {0, 1}, 9);
  check_growth(read_file(GANGLION_SOURCE "/examples/inclusive-or.toml"), {}, "model.iterations",
               {0, 2}, 4);
  check_growth(R"(model.kind = "spiking"
layer = [{ name = "a", unit = "izhikevich", size = 9, background = { rate = 3000, weight = 3 } }]
connect = [{ from = "a", to = "a", delay = 2, weight = 0.5, plasticity.rule = "stdp" }])",
               {}, "run.duration", {0, 11}, 20);
}

TEST_CASE("a run cannot be made shorter, or longer if its schedule depends on its length") {
  const auto check = [](const std::string& toml, const overrides& changes, const std::string& from,
                        const std::string& to) {
    check_holds(message_of([&] { grown(toml, changes, from, to); }),
                {"another experiment", "may only grow"});
  };
  check(classifier, {}, "model.epochs=3", "model.epochs=2");
  check("model.kind = 'som'\ndata.train = [[0, 1]]", {}, "run.steps=3", "run.steps=4");
  check(ring, {"run.mode=bounded", "run.bound=3"}, "run.steps=3", "run.steps=4");
}

TEST_CASE("a training of format 1 goes on for more epochs") {
  shell("cp " GANGLION_SOURCE "/tests/checkpoints/prices* .");
  const auto before = shell("ganglion run --json prices.toml --resume prices-1.ckpt").json();
  const std::string more = " --set model.epochs=" +
                           std::to_string(before["experiment"]["model"]["epochs"].get<int>() + 2);
  CHECK(shell("ganglion run --json prices.toml --resume prices-1.ckpt" + more).json()["steps"] >
        before["steps"]);
}

TEST_CASE("weights that a run has written give the same answers as first weights") {
  write_file("learn.toml", classifier);
  const auto trained =
      shell("ganglion run --json learn.toml --set data.scale=standard --out learnt").json();
  const std::string again =
      R"(ganglion run --json learn.toml --set model='{kind="backprop",epochs=0,init=["learnt/weights_1.npy","learnt/weights_2.npy"]}')";
  check_refused(again, {"init", "scale"});
  CHECK(shell(again + " --set data.scale=standard --checkpoint in.ckpt").json()["results"] ==
        trained["results"]);
  check_refused(again + " --set data.scale=none --set model.hidden=[5]",
                {"table 1 is 3 x 4", "3 x 5"});
  check_refused(again + " --set data.scale=none --set model.hidden=[]", {"2 tables"});

  write_file("new.csv", "0,1\n5,5\n");
  const auto applied =
      shell("ganglion apply --json in.ckpt new.csv --set machine='{pes=1,cost={operation=1}}'")
          .json();
  CHECK(applied["rows"][1]["row"] == 2);
  CHECK(applied["traffic"]["operations"] >= 2 * (3 * 4 + 5 * 2));
}

TEST_CASE("the rows that were held out are numbered as in their file") {
  write_file("gaps.csv", "x,y\n0,0\n,1\n2,2\n,3\n4,4\n5,5\n,6\n7,7\n");
  const outcome found =
      run(R"(model = { kind = "backprop", epochs = 0, init = [[[1], [0]]], output = "linear" }
data = { train = "gaps.csv", label = "y", missing = "drop", holdout = 0.6, scale = "none" })");
  const std::vector<std::int64_t>& rows = found.array("test_rows").integers;
  CHECK(rows.size() == 3);
  CHECK(std::ranges::equal(rows, found.values("outputs"),
                           [](auto row, float x) { return static_cast<float>(row) == x; }));
}

}  // namespace
}  // namespace ganglion::test::trained_nets_test
