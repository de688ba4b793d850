// Inputs over time, and units by name.

#include "helpers/experiments.hpp"
#include "helpers/program.hpp"

namespace ganglion::test::series_test {
namespace {

using floats = std::vector<float>;

/// Its output has a digit for each row that it has seen.
constexpr auto digits = R"(model.kind = "network"
run.steps = 6
layer = [{ name = "in", unit = "input", series = [[1, 4], [2, 5], [3, 6]] },
         { name = "seen", unit = "linear", size = 2 }]
connect = [{ from = "in", to = "seen", pattern = "one-to-one" },
           { from = "seen", to = "seen", pattern = "one-to-one", weight = 10 }])";

floats seen(const overrides& changes) {
  const floats all = run(digits, changes).values("outputs");
  return {all.end() - 2, all.end()};
}

TEST_CASE("row s of a series is what its readers see in step s") {
  CHECK(run_everywhere(digits).values("outputs") == floats{3, 6, 123333, 456666});
  CHECK(seen({"layer.in.after=repeat"}) == floats{123123, 456456});
  CHECK(seen({"layer.in.after=zero"}) == floats{123000, 456000});
  CHECK(seen({"run.mode=serial"}) == floats{123333, 456666});
  CHECK(seen({"run.mode=random-serial"}) == floats{123333, 456666});
  CHECK(seen({"layer.in.series=[7, 8]", "layer.in.size=2"}) == floats{788888, 788888});
  write_file("steps.csv", "step,a,b\n5,1,2\n8,3,4\n9,5,6\n");
  CHECK(seen({"layer.in.series=steps.csv", "layer.in.after=zero"}) == floats{111350, 222460});
}

TEST_CASE("a net is at no fixpoint while its series goes on") {
  const outcome found = run(digits, {"layer.in.series=[[1, 1], [1, 1], [1, 1], [1, 1], [2, 2]]",
                                     "connect.2.weight=0", "run.until=fixpoint", "run.steps=50"});
  CHECK(found.values("outputs") == floats{2, 2, 2, 2});
  CHECK(found.steps == 6);
}

TEST_CASE("a series that does not fit its layer is refused") {
  check_holds(refusal(digits, {"layer.in.size=3"}), {"series", "3 rows of 2 values", "3 units"});
  check_holds(refusal(digits, {"layer.in.initial=1"}), {"initial", "series replaces this"});
  check_holds(refusal(digits, {"layer.seen.series=[1]"}), {"unknown key"});
  check_holds(refusal(digits, {R"(layer.in={name="in",unit="input",size=2,after="zero"})"}),
              {"after", "needs the key series"});
}

TEST_CASE("each kind of recording plays back as a series") {
  for (const std::string file : {"in.csv", "in.npy"}) {
    run(digits, {R"(observer=[{kind="recorder",fields=["in"],file=")" + file + R"("}])",
                 "layer.in.after=repeat"});
    CHECK(seen({"layer.in.series=" + file}) == floats{123123, 456456});
    CHECK(run("model.kind = 'som'\nrun.steps = 1\ndata.train = '" + file + "'")
              .array("codebook")
              .shape.back() == 2);
  }
  // So many fields make it an archive.
  std::string layers = R"({name="in",unit="input",series=[[1,4],[2,5]]})";
  std::string fields = R"("in")";
  for (int index = 0; index < 400; ++index) {
    const std::string name = "\"a_long_name_" + std::to_string(index) + '"';
    layers += ",{name=" + name + R"(,unit="input",size=1})";
    fields += ',' + name;
  }
  run("model.kind = 'network'\nrun.steps = 1\nlayer = [" + layers +
      "]\nobserver = [{kind='recorder',file='many.npy',fields=[" + fields + "]}]");
  REQUIRE(read_file(scratch_path("many.npy")).starts_with("PK"));
  CHECK(seen({"layer.in.series=many.npy", "connect.1.from=in[0:2]"}) == floats{122222, 455555});
}

constexpr auto stimulated = R"(model.kind = "spiking"
run.duration = 100
layer = [{ name = "cells", unit = "if_curr_exp", size = 2, i_offset = 0.5 }])";

TEST_CASE("a current acts on every type of neuron as a change of i_offset does") {
  for (const std::string type : {"if_curr_exp", "if_curr_alpha", "if_curr_delta", "if_cond_exp",
                                 "if_cond_alpha", "adex", "izhikevich"}) {
    const auto spikes = [&](const std::string& change) {
      return run(stimulated, {"layer.cells.unit=" + type, change}).result<std::int64_t>("spikes");
    };
    CHECK(spikes("layer.cells.current=[[0.5, -0.5]]") == spikes("layer.cells.i_offset=[1, 0]"));
    CHECK(spikes("layer.cells.current=[[0.5, -0.5]]") > 0);
  }
  run_everywhere(stimulated,
                 {"layer.cells.current=[[1, 2], [0, 3], [2, 0]]", "layer.cells.after=repeat"});
}

TEST_CASE("a row with a time acts in the steps that end after it") {
  const auto spikes = [](const overrides& more) {
    overrides all{"layer.cells.i_offset=0", "layer.cells.tau_refrac=0"};
    all.insert(all.end(), more.begin(), more.end());
    return run(stimulated, all).result<std::int64_t>("spikes");
  };
  // It fires in every step of this current.
  write_file("pulse.csv", "Time (ms),I\n2,1000\n2.5,0\n");
  CHECK(spikes({"layer.cells.current=pulse.csv"}) == 10);
  CHECK(spikes({"layer.cells.current=pulse.csv", "run.duration=2.1"}) == 2);
  CHECK(spikes({"layer.cells.current=[1000, 0]", "layer.cells.times=[2, 2.5]", "run.duration=2"}) ==
        0);
  write_file("seconds.csv", "time_s,I\n0.002,1\n");
  check_holds(refusal(stimulated, {"layer.cells.current=seconds.csv"}), {"'time_s'", "in ms"});
  check_holds(refusal(stimulated, {"layer.cells.current=[1, 2]", "layer.cells.times=[1, 1.01]"}),
              {"row 2", "one step"});
}

TEST_CASE("a poisson layer follows its rates") {
  const std::string sources = R"(model.kind = "spiking"
layer = [{ name = "p", unit = "poisson", size = 100, rates = [0, 100, 0], times = [0, 200, 700] }])";
  CHECK(run(sources, {"run.duration=200"}).result<std::int64_t>("spikes") == 0);
  CHECK(run(sources).result<std::int64_t>("spikes") == doctest::Approx(5000).epsilon(0.05));
  check_holds(refusal(sources, {"layer.p.rates=[0, -1, 0]"}), {"row 2", "at least 0"});
  check_holds(refusal(sources, {"layer.p.rate=3"}), {"rates replaces this"});
}

constexpr auto worm = R"(model.kind = "network"
run.steps = 1
layer = [{ name = "in", unit = "input", size = 2, initial = [1, 2] }, { name = "worm", unit = "relu" }]
connect = [{ from = "in", to = "worm[AVAR, 0]", pattern = "one-to-one" },
           { from = "worm", to = "worm", pattern = "edges", file = [["AVAL", "x, y"], ["AVAR", "=B"]] }])";

TEST_CASE("a list picks units by name or number, in its own order") {
  CHECK(run_everywhere(worm).values("outputs") == floats{1, 2, 2, 0, 1, 0});
  CHECK(run(worm, {"connect.1.to=worm['x, y', -1]"}).values("outputs") == floats{1, 2, 0, 1, 0, 2});
  CHECK(run_everywhere(
            worm, {"connect.1.to=worm[3, 2, 1, 0]", "connect.1.from=in[1, 0]",
                   "connect.1.pattern=complete", "connect.1.weight=[[1, 2, 3, 4], [0, 0, 0, -9]]"})
            .values("outputs") == floats{1, 2, 0, 6, 4, 2});
  CHECK(run(worm, {"connect.1.pattern=edges", "connect.1.file=[[1, 0]]"}).values("outputs") ==
        floats{1, 2, 0, 0, 2, 0});
  check_holds(refusal(worm, {"connect.1.to=worm[AVAR, AVLA]"}), {"'AVLA'", "did you mean 'AVAL'"});
  check_holds(refusal(worm, {"connect.1.to=worm[AVAL, 0]"}), {"'AVAL' is listed twice"});
}

TEST_CASE("a name from elsewhere must be one of the layer's own") {
  const auto from = [](const std::string& name) {
    return overrides{"connect.1.to=worm", "connect.1.pattern=edges",
                     "connect.1.file=[[0, \"" + name + "\"]]"};
  };
  CHECK(run(worm, from("AVAR")).actors.units == 6);
  check_holds(refusal(worm, from("AVARR")), {"row 1", "'AVARR'", "did you mean 'AVAR'"});
}

TEST_CASE("the recorder, the shell and a header use units' names") {
  run(worm,
      {R"(observer=[{kind="recorder",file="named.csv",fields=["worm[AVAR]","worm.y['x, y', 0]"]}])"});
  CHECK(read_file(scratch_path("named.csv")) ==
        "step,\"worm.y[AVAR]\",\"worm.y[x, y]\",\"worm.y[AVAL]\"\r\n0,0,0,0\r\n1,1,0,2\r\n");
  write_file("worm.toml", worm);
  check_holds(
      shell("printf 'set worm[AVAL, AVAR] 5\\nshow unit worm[=B]' | ganglion shell worm.toml").out,
      {"worm[=B]", "[AVAR] 1"});
  const std::string neurons = R"(model.kind = "spiking"
run.duration = 1
layer = [{ name = "worm", unit = "if_curr_delta", tau_refrac = 0, current = "touch.csv" }]
connect = [{ from = "worm", to = "worm", pattern = "edges", file = [["AVAL", "AVAR"], ["AVAR", "AVAL"]] }])";
  write_file("touch.csv", "AVAR\n1000\n");
  const named_table counts = run(neurons).findings.tables.at(0);
  CHECK(counts.rows.at(0).back() == named_table::cell(0));
  CHECK(counts.rows.at(1).back() == named_table::cell(10));
  write_file("touch.csv", "AVRA\n1000\n");
  check_holds(refusal(neurons), {"'AVRA'", "did you mean 'AVAR'"});
}

}  // namespace
}  // namespace ganglion::test::series_test
