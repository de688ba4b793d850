// With no keys given, a result is right, says what it is, and costs the user no other work.

#include <fmt/format.h>

#include <ganglion/unit.hpp>

#include "helpers/experiments.hpp"
#include "helpers/program.hpp"
#include "input/experiment_file.hpp"

namespace ganglion::test::defaults_test {
namespace {

/// Rows of two inputs far from 0, and a label that `label_of` makes of what lies behind them.
template <class Label>
std::string learning(const std::string& kind, Label label_of) {
  const std::vector<float> x = random_floats(600, 1);
  std::string text = "id,mass,year,answer\n";
  for (std::size_t row = 0; row < 300; ++row) {
    text += fmt::format("{},{},{},{}\n", row, 9000 + 900 * x[2 * row], 2000 + 20 * x[2 * row + 1],
                        label_of(x[2 * row], x[2 * row + 1]));
  }
  write_file("raw.csv", text);
  return fmt::format("model.kind = '{}'\ndata = {{ train = 'raw.csv', label = 'answer' }}\n", kind);
}

double price_of(float a, float b) {
  return std::round(3000 + 200 * a - 75 * b);
}

TEST_CASE("backprop learns raw columns and says what its score is worth") {
  const std::string text =
      learning("backprop", [](float a, float b) { return a > b ? "high" : "low"; });
  const outcome found = run(text);
  CHECK(found.result("accuracy") > 0.9);
  CHECK(found.result("baseline") == doctest::Approx(0.5).epsilon(0.1));
  CHECK(found.findings.shortfalls.empty());
  CHECK(run(text, {"data.scale=none"}).findings.shortfalls.size() == 1);
  CHECK(run(text, {"data.holdout=0.2"}).result<std::string>("scored_on") == "holdout");
  CHECK(run(text, {"data.test=raw.csv"}).result<std::string>("scored_on") == "test rows");
  write_file("raw.toml", text);
  check_holds(shell("ganglion run raw.toml --out raw").out,
              {" on the training rows; baseline 0.5"});
  check_holds(read_report("raw/report.html").dump(),
              {" on the training rows; baseline", R"(["model.epochs","10"])"});
}

TEST_CASE("whole numbers that are amounts are learnt and applied in their own units") {
  for (const std::string kind : {"som", "backprop"}) {
    const outcome found =
        run(learning(kind, price_of), {kind == "som" ? "data.scale=standard" : "model.epochs=30"});
    CHECK(found.result("baseline") == doctest::Approx(123).epsilon(0.1));
    CHECK(found.result("rms_error") < 20);
  }
  write_file("prices.toml", learning("backprop", price_of));
  write_file("new.csv", "year,mass\n2000,9450\n");
  check_holds(shell("ganglion run prices.toml --set model.epochs=30 --checkpoint prices.ckpt").err,
              {"taken for amounts", "label_kind"});
  const std::string answer = shell("ganglion apply prices.ckpt new.csv").out;
  CHECK(std::stod(answer.substr(answer.rfind(',') + 1)) == doctest::Approx(3100).epsilon(0.01));
}

TEST_CASE("whole numbers that recur are classes unless a key says otherwise") {
  const std::string text =
      learning("backprop", [](float a, float) { return std::round(2 * a) + 5; });
  CHECK(run(text).array("outputs").shape[1] == 5);
  CHECK(run(text, {"data.label_kind=amounts"}).array("outputs").shape[1] == 1);
}

TEST_CASE("new rows may keep a column that training ignored") {
  write_file("ids.csv", "71,1,north,0\n72,3,east,1\n73,1,north,0\n");
  write_file(
      "ids.toml",
      "model.kind = 'backprop'\ndata = { train = { path = 'ids.csv' }, label = 4, ignore = [1] }");
  shell("ganglion run ids.toml --json --checkpoint ids.ckpt").json();
  const auto answers = [](const std::string& rows) {
    return shell("ganglion apply ids.ckpt " + write_file("new.csv", rows)).out;
  };
  check_holds(answers("1,north\n3,east\n"), {"\n1,0,", "\n2,1,"});
  CHECK(answers("81,1,north\n82,3,east\n") == answers("1,north\n3,east\n"));
}

TEST_CASE("a goal that was missed does not read like success") {
  const std::string command = "ganglion run $examples/four-colours.toml ";
  check_holds(shell(command + "--set model.colours=2 --set run.steps=50").out,
              {"FELL SHORT", "no proper colouring", "no fixpoint"});
  CHECK_FALSE(shell(command + "--json").json().contains("shortfall"));
}

TEST_CASE(
    "a net that blows up fails in the same step on every machine and saves nothing over the last "
    "good state") {
  const std::string text =
      "model.kind = 'network'\nrun.until = 'fixpoint'\n"
      "layer = [{ name = 'calm', unit = 'tanh', size = 2 }, { name = 'wild', unit = 'linear', size "
      "= 40, initial = 1 }]\n"
      "connect = [{ from = 'wild', to = 'wild', pattern = 'one-to-one', weight = 1e10 }]";
  for_each(all_rigs(), [&](const rig& where) {
    check_holds(message_of<run_error>([&] { run_on(where, text); }),
                {"in step 4,", "layer 'wild'"});
  });
  check_holds(
      message_of<run_error>([&] { run(text, {"run={ mode = 'asynchronous', clock = 'free' }"}); }),
      {"step", "layer 'wild'"});
  message_of<run_error>(
      [&] { run(text, {}, {}, {.file = scratch_path("wild.ckpt"), .every = 1}); });
  CHECK(read_checkpoint(scratch_path("wild.ckpt")).net.steps == 3);
}

TEST_CASE("the settings in a result run the same experiment again") {
  for (const std::string name : {"fruit-map", "fruit-classifier", "parabola", "four-colours",
                                 "retina", "regions", "encoder", "bam-table", "repair"}) {
    INFO(name);
    const auto first =
        shell("ganglion run --json $examples/" + name + ".toml --stop-after 3").json();
    std::function<std::string(const nlohmann::json&)> as_inline = [&](const nlohmann::json& value) {
      if (!value.is_structured()) {
        return value.dump();
      }
      std::string items;
      for (const auto& entry : value.items()) {
        items +=
            fmt::format("{}{}{}", items.empty() ? "" : ", ",
                        value.is_object() ? entry.key() + " = " : "", as_inline(entry.value()));
      }
      return fmt::format("{}{}{}", value.is_object() ? '{' : '[', items,
                         value.is_object() ? '}' : ']');
    };
    std::string text;
    for (const auto& entry : first["experiment"].items()) {
      text += fmt::format("{} = {}\n", entry.key(), as_inline(entry.value()));
    }
    shell("cp $examples/*.csv .");
    const auto again =
        shell("ganglion run --json --stop-after 3 " + write_file("again.toml", text)).json();
    CHECK(again["digest"] == first["digest"]);
    CHECK(again["traffic"] == first["traffic"]);
    CHECK(again["experiment"] == first["experiment"]);
  }
}

TEST_CASE("another experiment's checkpoint is kept and one's own is replaced") {
  const std::string save =
      "ganglion run $examples/xor.toml --checkpoint kept.ckpt --checkpoint-every 1 --set seed=";
  shell(save + "1");
  const std::string first = read_file(scratch_path("kept.ckpt"));
  CHECK(shell(save + "1").err.empty());
  check_holds(shell(save + "2").err, {"kept.ckpt.previous"});
  check_holds(shell(save + "3").err, {"kept.ckpt.previous-2"});
  CHECK(read_file(scratch_path("kept.ckpt.previous")) == first);
  CHECK(shell("ls -A | grep -c kept.ckpt").out == "3\n");
}

TEST_CASE("--out replaces only what a run wrote and nobody has changed") {
  const std::string command =
      "ganglion run $examples/fruit-classifier.toml --set model.epochs=1 --out mine ";
  shell("mkdir mine; echo notes >mine/report.html");
  check_holds(shell(command + "--set 'model.hidden=[2, 2, 2]'").out, {"mine/report.out.html"});
  shell("echo changed >mine/weights_3.npy; echo changed >mine/outputs.npy;" + command +
        "--set 'model.hidden=[]'");
  CHECK(shell("cd mine; LC_ALL=C ls | xargs; cat report.html outputs.npy weights_3.npy").out ==
        "outputs.npy outputs.out.npy report.html report.out.html result.json scaling.csv "
        "test_rows.npy "
        "weights_1.npy weights_3.npy\nnotes\nchanged\nchanged\n");
}

TEST_CASE("a folder of version 0.1 is known by its result") {
  shell(
      "ganglion run $examples/fruit-classifier.toml --set model.epochs=1 --out older; cd older; rm "
      ".ganglion-files.json scaling.csv; "
      "cp outputs.npy mine.npy; cp outputs.npy weights_1_seed1.npy; cp outputs.npy weights_7.npy; "
      "touch -d '1 hour ago' *; echo '{\"model\": \"backprop\", "
      "\"digest\": \"0\"}' >result.json; "
      "touch -d '1 hour' weights_2.npy; cd ..; ganglion run $examples/xor.toml --out older");
  CHECK(shell("LC_ALL=C ls older | xargs").out ==
        "mine.npy outputs.npy report.html result.json test_rows.npy weights_1_seed1.npy "
        "weights_2.npy "
        "weights_7.npy\n");
}

TEST_CASE("even short output that is lost gives status 1") {
  write_file("hello.nil", "begin relay(a) -> (b) begin output \"hello\"; end end");
  for (const std::string command :
       {"run hello.nil", "--version", "list", "check $examples/xor.toml"}) {
    check_refused("ganglion " + command + " >/dev/full", {"standard output"}, 1);
  }
}

TEST_CASE("no library is loaded from the current folder") {
  CHECK(shell("mkdir trap; cd trap; for name in libfmt.so.9 libstdc++.so.6 libz.so.1 "
              "libmetis.so.5; do echo no >$name; done; "
              "ganglion --version")
            .status == 0);
}

TEST_CASE("a key of very many parts is refused and dots elsewhere are not") {
  std::string parts;
  for (int part = 0; part < 50000; ++part) {
    parts += ".a";
  }
  for (const std::string& text :
       {"a" + parts + " = 1", "[a" + parts + "]", "b = { c = '\"', a" + parts + " = 1 }"}) {
    check_refused("ganglion check " + write_file("deep.toml", text), {"deep.toml:1", "32 deep"});
  }
  check_refused("ganglion check $examples/xor.toml --set a" + parts + "=1", {"32 deep"});
  CHECK(parse_toml("# " + parts + "\na = \"\\\"" + parts + "\"\nb = '''\n" + parts + "'''")
            .as_table()
            .size() == 2);
}

struct idle_unit : unit_type {
  using unit_type::unit_type;

  output<float> y{this, "y"};

  void define() override { process("think"); }
};

TEST_CASE("a type that is unknown or does nothing gets a message that helps") {
  registry types = builtin_types();
  types.units.add<idle_unit>("idle", "");
  const std::string text =
      "model.kind = 'network'\nlayer = [{ name = 'a', unit = 'idle', size = 1 }]";
  check_holds(refusal(text), {"no unit type 'idle'", "--plugin"});
  check_holds(message_of([&] { const experiment trial(parse_toml(text), types); }),
              {"'idle'", "'think'", ".run"});
  types.topologies.add("fussy", "", [](const topology_setup&) -> std::unique_ptr<topology> {
    throw std::runtime_error("no");
  });
  const setting changed = frontend::read_experiment(
      {write_file("ring.toml", "machine.pes = 3"), {"machine.topology=grid"}}, types);
  CHECK(changed.find("machine")->as_table().size() == 1);
}

}  // namespace
}  // namespace ganglion::test::defaults_test
