#include <cstring>
#include <sstream>

#include <fmt/format.h>

#include <ganglion/unit.hpp>

#include "helpers/experiments.hpp"
#include "helpers/program.hpp"

namespace ganglion::test::observers_test {
namespace {

/// After step n, both of "count" hold n + 1 and the three of "twice" hold 2 n.
const std::string counters = R"(model.kind = "network"
run.steps = 6
machine.pes = 3
layer = [{ name = "count", unit = "linear", size = 2, initial = 1, threshold = -1 }, { name = "twice", unit = "linear", size = 3 }]
connect = [{ from = "count", to = "count", pattern = "one-to-one" }, { from = "count", to = "twice" }]
)";

overrides observing(const std::string& keys) {
  return {"observer=[{ " + keys + " }]"};
}

/// What an observer with these keys writes.
std::string written(const std::string& keys, const std::string& ending = ".csv") {
  const std::filesystem::path file = scratch_path("observed" + ending);
  remove(file);
  run(counters, observing(keys + ", file = '" + file.string() + "'"));
  return read_file(file);
}

std::vector<nlohmann::json> traced(const std::string& filters) {
  std::istringstream lines(written("kind = 'trace'" + filters, ".jsonl"));
  std::vector<nlohmann::json> events;
  for (std::string line; std::getline(lines, line);) {
    events.push_back(nlohmann::json::parse(line));
  }
  return events;
}

TEST_CASE("the recorder writes the values of several fields in each layout") {
  const std::string keys = "kind = 'recorder', fields = ['count[1]', 'twice[0:2]'], every = 3";
  CHECK(written(keys) ==
        "step,\"count.y[1]\",\"twice.y[0]\",\"twice.y[1]\"\r\n0,1,0,0\r\n3,4,6,6\r\n6,7,12,12\r\n");
  CHECK(written(keys + ", layout = 'long', steps = [1, 3]") ==
        "step,field,unit,index,value\r\n3,\"count.y\",1,0,4\r\n3,\"twice.y\",0,0,6\r\n3,\"twice."
        "y\",1,0,6\r\n");

  const std::string array = written(keys, ".npy");
  check_holds(array, {"'shape': (3,)", R"(("twice.y", '<f4', (2,)))"});
  std::array<float, 3> last{};
  std::memcpy(last.data(), &array[array.size() - sizeof(last)], sizeof(last));
  CHECK(last == std::array<float, 3>{7, 12, 12});
}

TEST_CASE("a filter leaves those events of the whole trace that pass it") {
  const auto all = traced("");
  const auto check_filter = [&](const std::string& filter, const auto& passes) {
    INFO(filter);
    std::vector<nlohmann::json> wanted;
    std::ranges::copy_if(all, std::back_inserter(wanted), passes);
    std::vector<nlohmann::json> found = traced(", " + filter);
    CHECK_FALSE(found.empty());
    CHECK(std::ranges::is_permutation(found, wanted));
  };
  check_filter("events = ['hop']", [](auto& event) { return event["event"] == "hop"; });
  check_filter("events = ['fire'], layers = ['twice']",
               [](auto& event) { return event.value("unit", 0) >= 2; });
  check_filter("events = ['fire'], steps = [2, 3]",
               [](auto& event) { return event.value("step", 0) / 2 == 1; });
  check_filter("events = ['hop'], nodes = [2]", [](auto& event) {
    return event.value("from", 0) == 2 || event.value("to", 0) == 2;
  });
}

TEST_CASE("the statistics add up to the run's traffic") {
  const auto total = [](const std::string& table, std::size_t column) {
    std::istringstream rows(table.substr(table.find('\n') + 1));
    std::uint64_t sum = 0;
    for (std::string row; std::getline(rows, row);) {
      std::istringstream cells(row);
      std::string cell;
      for (std::size_t at = 0; at <= column; ++at) {
        std::getline(cells, cell, ',');
      }
      sum += std::stoull(cell);
    }
    return sum;
  };
  const std::uint64_t hops = run(counters).traffic.hops;
  CHECK(total(written("kind = 'links'"), 3) == hops);
  const std::string pes = written("kind = 'pes'");
  check_holds(pes, {"step,node,units,updates,packets_out,"});
  CHECK(total(pes, 2) == 5);
  CHECK(total(pes, 3) == 5 * 6);
  CHECK(total(pes, 4) == hops);
}

TEST_CASE("the timeline has spans for the chosen PEs alone") {
  const auto timeline = nlohmann::json::parse(written("kind = 'timeline', nodes = [1]", ".json"));
  std::size_t spans = 0;
  for (const auto& event : timeline) {
    if (event["ph"] == "X") {
      ++spans;
      CHECK(event["tid"] == 2);  // Threads count from 1.
      CHECK(event["dur"] >= 0);
    }
  }
  CHECK(spans >= 6);
}

TEST_CASE("observers change no digest and no count of packets in any mode or model") {
  const auto check_unchanged = [](const std::string& toml, const std::string& layer,
                                  overrides changes) {
    const outcome plain = run(toml, changes);
    changes.push_back(
        "observer=[{ kind = 'trace', file = 'all.jsonl', events = ['fire', 'hop', 'curve'] },"
        "{ kind = 'links', file = 'links.csv', every = 2 }, { kind = 'pes', file = 'pes.csv' },"
        "{ kind = 'timeline', file = 'all.json', steps = [2, 4] },"
        "{ kind = 'recorder', file = 'all.npy', every = 3, fields = ['" +
        layer + ".in.weights'] }]");
    const outcome watched = run(toml, changes);
    CHECK(watched.digest == plain.digest);
    CHECK(watched.traffic.packets == plain.traffic.packets);
    CHECK(watched.traffic.hops == plain.traffic.hops);
  };
  for (const std::string mode : {"synchronous", "serial", "asynchronous"}) {
    check_unchanged(counters, "twice", {"run.mode=" + mode});
    check_unchanged(counters, "twice", {"run.mode=" + mode, "machine.grain=unit"});
  }
  check_unchanged(R"(model = { kind = "som", rows = 3, cols = 4, iterations = 50 }
                     data.train = [[0, 1], [1, 0], [1, 1]])",
                  "map", {"machine.pes=4"});
}

TEST_CASE("an observer that does not fit is refused before the run") {
  const auto check_fault = [](const std::string& keys, const std::string& part) {
    check_holds(refusal(counters, observing(keys)), {part});
  };
  check_fault("kind = 'recoder'", "did you mean 'recorder'?");
  check_fault("kind = 'recorder', file = 'a.csv', fields = ['twise']", "did you mean 'twice'?");
  check_fault("kind = 'recorder', file = 'a.csv', fields = ['twice.in.weight']", "weights'?");
  check_fault("kind = 'recorder', file = 'a.csv', fields = ['twice[3]']", "keep it within 0:3");
  check_fault("kind = 'trace', file = 'a', nodes = [3]", "nodes");
  check_fault("kind = 'trace', file = 'a', steps = [4, 2]", "steps");
  check_fault("kind = 'links', file = 'a' }, { kind = 'pes', file = './a'", "another observer");
  check_fault("kind = 'links', file = '" + write_file("data.csv", "1,2\n") + "'",
              "holds something other");
  CHECK(read_file(scratch_path("data.csv")) == "1,2\n");
}

TEST_CASE("a run overwrites only what an observer of the same kind has written") {
  write_file("counters.toml", counters);
  write_file("log.csv", "step,loss\r\n1,2\r\n");
  const std::string command = "ganglion run counters.toml --json ";
  const auto recording = [&](const std::string& file) {
    return command + "--set \"" +
           observing("kind = 'recorder', fields = ['count'], file = '" + file + "'")[0] + "\" ";
  };
  shell(command + "--out arrays").json();
  check_refused(recording("arrays/outputs.npy"), {"holds something other"});
  check_refused(recording("log.csv"), {"holds something other"});
  check_refused(recording("own.csv.gz"), {".csv or .npy"});
  check_refused(recording("own.csv") + "--trace own.csv", {"--trace", "already"});
  check_refused(command + "--trace both --checkpoint both", {"--checkpoint", "already"});
  for (const char* own : {"own.csv", "own.npy", "own.csv", "own.npy"}) {
    CHECK(shell(recording(own)).status == 0);
  }

  shell(command + "--trace parts.jsonl --stop-after 2 --checkpoint two.ckpt").json();
  shell(command + "--trace parts.jsonl --resume two.ckpt").json();
  check_holds(read_file(scratch_path("parts.jsonl")), {R"("step": 1,)"});
  check_holds(read_file(scratch_path("parts.after-2.jsonl")), {R"("step": 3,)"});
}

TEST_CASE("a run of no steps has a record of its start") {
  run(R"(model = { kind = "backprop", epochs = 0, hidden = [1] }
         data = { train = [[0], [1]], train_labels = [0, 1] })",
      observing("kind = 'recorder', fields = ['output[0]'], file = '" +
                scratch_path("start.csv").string() + "'"));
  CHECK(read_file(scratch_path("start.csv")) == "step,\"output.y[0]\"\r\n0,0\r\n");
}

TEST_CASE("a full disk is an error for every kind") {
  write_file("counters.toml", counters);
  for (const std::string kind :
       {"'trace'", "'links'", "'pes'", "'timeline'", "'recorder', fields = ['count']"}) {
    check_refused("ganglion run counters.toml --set \"" +
                      observing("file = '/dev/full', kind = " + kind)[0] + "\"",
                  {"/dev/full", "No space left"}, 1);
  }
}

TEST_CASE("after Ctrl-C the files are whole and a resumed run leaves them alone") {
  write_file(
      "endless.toml",
      counters + R"(observer = [{ kind = "recorder", fields = ["count[0]"], file = "count.csv" },
    { kind = "timeline", steps = [1, 3], file = "times.json" }])");
  const std::string endless = "ganglion run endless.toml --json --set run.steps=16000000 ";
  // A shell starts its background jobs deaf to SIGINT, unless `env` undoes that.
  CHECK(shell("env --default-signal " + endless +
              "--checkpoint endless.ckpt & "
              "until [ -s count.csv ] && [ $(wc -l <count.csv) -gt 5 ]; do sleep 0.02; done; kill "
              "-INT $!; wait $!")
            .status == 130);
  const std::string before = read_file(scratch_path("count.csv"));
  CHECK(nlohmann::json::accept(read_file(scratch_path("times.json"))));

  const auto steps = std::ranges::count(before, '\n') - 2;
  const auto resumed =
      shell(endless + "--resume endless.ckpt --stop-after " + std::to_string(steps + 1)).json();
  CHECK(resumed["resumed_after"] == steps);
  CHECK(read_file(scratch_path("count.csv")) == before);
  check_holds(read_file(scratch_path("count.after-" + std::to_string(steps) + ".csv")),
              {std::to_string(steps + 1) + "," + std::to_string(steps + 2)});
}

struct large_counter : unit_type {
  using unit_type::unit_type;

  output<float> y{this, "y"};
  state<std::uint64_t> count{this, "count"};

  void define() override {
    process("count").run([this](unit u) {
      count[u] += (std::uint64_t{1} << 60U) + 1;
      if (++y[u] > 9) {
        throw std::runtime_error("too far");
      }
    });
  }
};

/// Runs two of those on two PEs, and gives the message that the run fails with.
std::string count_under(const std::string& observers) {
  registry types = builtin_types();
  types.units.add<large_counter>("counter", "");
  return message_of<run_error>([&] {
    experiment(parse_toml("model.kind = 'network'\nmachine.pes = 2\nlayer = [{ name = 'c', unit = "
                          "'counter', size = 2 }]\n"
                          "observer = [" +
                          observers + "]"),
               types)
        .run();
  });
}

TEST_CASE("the recorder keeps every bit of a 64-bit number") {
  count_under(
      "{ kind = 'recorder', fields = ['c.count'], file = 'n.csv' }, { kind = 'recorder', fields = "
      "['c.count'], file = 'n.npy' }");
  check_holds(read_file(scratch_path("n.csv")),
              {"\r\n1,1152921504606846977,1152921504606846977\r\n"});
  const std::uint64_t ninth = 9 * ((std::uint64_t{1} << 60U) + 1);
  check_holds(read_file(scratch_path("n.npy")),
              {"\"c.count\", '<u8'", std::string(reinterpret_cast<const char*>(&ninth), 8)});
}

TEST_CASE("a run whose PE fails leaves statistics of an earlier step") {
  check_holds(count_under("{ kind = 'pes', file = 'failed.csv' }"), {"too far"});
  std::istringstream lines(read_file(scratch_path("failed.csv")));
  lines.ignore(1000, '\n');
  for (int pe = 0; pe < 2; ++pe) {
    std::array<int, 4> cells{};  // The step, the node, its units and their updates.
    for (int& cell : cells) {
      (lines >> cell).ignore();
    }
    lines.ignore(1000, '\n');
    CHECK(cells[0] > 0);
    CHECK(cells == std::array{cells[0], pe, 1, cells[0]});
  }
}

TEST_CASE("a recording of more fields than NumPy takes in a header becomes its archive") {
  std::string text = "model.kind = 'network'\nrun.steps = 2\n";
  std::string fields;
  for (int layer = 0; layer < 400; ++layer) {
    text += fmt::format("[[layer]]\nname = 'layer{0}'\nunit = 'input'\nsize = 2\ninitial = {0}\n",
                        layer);
    fields += fmt::format("'layer{}', ", layer);
  }
  for (int time = 0; time < 2; ++time) {
    run(text, observing("kind = 'recorder', file = 'many.npy', fields = [" + fields + "]"));
  }
  const std::string file = read_file(scratch_path("many.npy"));
  const std::vector<float> last(6, 399);
  CHECK(file.starts_with("PK\3\4"));
  check_holds(file, {"step.npy", "layer399.y.npy", "(3, 2,)",
                     std::string(reinterpret_cast<const char*>(last.data()), 24)});
}

TEST_CASE("an observer that reads a field as another type is named with the field") {
  struct misreader : observer {
    void on_start(run_view& run) override { run.gather(layer_id{0}, "y").as<double>(); }
  } reader;
  check_holds(message_of([&] { run(counters, {}, {.observers = {&reader}}); }),
              {"misreader", "'count.y'", "float", "double"});
}

}  // namespace
}  // namespace ganglion::test::observers_test
