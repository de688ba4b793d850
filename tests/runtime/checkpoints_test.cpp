#include <ganglion/random.hpp>

#include "runtime/test_units.hpp"

namespace ganglion::test::checkpoints_test {
namespace {

struct pedigree {
  std::uint8_t generation;
  double luck;
};

/// Has state of its own type, pending inputs, and changes the net. It has no code for checkpoints.
struct sprout : unit_type {
  using unit_type::unit_type;

  weighted_sum in{this, "in"};
  output<float> y{this, "y"};
  state<pedigree> past{this, "past"};
  noise luck{this};
  editor net{this};

  void define() override {
    process("idle").run([this](unit u) { past[u].luck += luck.normal(u); });
    process("grow").when_fresh(in).run([this](unit u) {
      y[u] = in[u] / 2 + luck.uniform(u);
      if (++past[u].generation == 2) {
        const unit_ref child = net.add(u, net.self(u).layer, {{"y", -0.0F}});
        net.connect(u, {net.self(u), child}, luck.normal(u, 1));
        net.disconnect(u, {{net.self(u).layer, 0}, net.self(u)});
      } else if (past[u].generation == 4) {
        net.remove(u, net.self(u));
      }
    });
  }
};

/// Neither has this. Its run has several calls, and changes the net between them.
class garden final : public model {
public:
  explicit garden(model_setup& setup) : peeks_(setup.table("model").flag("peeks", "")) {}

  network describe() override {
    network net;
    net.add({"bed", "sprout", 4});
    net.connect({net.output(bed, "y"), bed, "in", pattern::others{}, uniform{-1, 1}});
    return net;
  }

  void run(host& net) override {
    for (std::uint32_t round = 0; round < 3; ++round) {
      net.repeat(update_all(net.net(), {mode::bounded, 2}), 4);
      net.shake(peeks_ ? read(net, bed, "y").front() * 0 : 0.5F);
      net.edit({edit::add{bed}});
    }
  }

  findings evaluate(host& /*net*/) override { return {}; }

private:
  static constexpr layer_id bed{0};

  bool peeks_;
};

registry garden_types() {
  registry types = builtin_types();
  types.units.add<sprout>("sprout", "");
  types.models.add<garden>("garden", "");
  return types;
}

experiment_result tend(const registry& types, const overrides& changes,
                       const checkpoint_options& saving = {}) {
  return experiment(parse_toml("model.kind = 'garden'", changes), types).run({}, saving);
}

const std::string small_map =
    "model = { kind = 'som', rows = 2, cols = 3, iterations = 20, order = 'given' }\n"
    "data = { train = 'rows.csv', label = 'kind' }";
const std::string rows = "x,y,kind\n1,2,a\n3,4,b\n5,7,a\n";

std::string save_small_map() {
  write_file("rows.csv", rows);
  run(small_map, {}, {}, {.file = scratch_path("map.ckpt"), .stop_after = 7});
  return read_file(scratch_path("map.ckpt"));
}

std::string refusal_to_resume(const overrides& changes = {}) {
  return message_of([&] { run(small_map, changes, {}, {.resume = scratch_path("map.ckpt")}); });
}

TEST_CASE("new types of unit and model resume with no code for it and with their edits") {
  const registry types = garden_types();
  const experiment_result whole = tend(types, {});
  const auto file = scratch_path("garden.ckpt");
  for (std::uint64_t step = 0; step <= 12; ++step) {
    INFO(step);
    tend(types, {"machine={ pes = 3, grain = 'unit' }"}, {.file = file, .stop_after = step});
    CHECK(tend(types, {"machine.pes=2"}, {.resume = file}).digest == whole.digest);
  }
  const auto edits = read_checkpoint(file).net.edits;
  for (std::size_t kind = 0; kind < std::variant_size_v<edit::any>; ++kind) {
    CHECK(std::ranges::count(edits, kind, &edit::any::index) > 0);
  }
}

TEST_CASE("a model that reads the net on its way is refused rather than resumed wrongly") {
  const registry types = garden_types();
  const auto file = scratch_path("garden.ckpt");
  const overrides peeks{"model.peeks=true"};
  tend(types, peeks, {.file = file, .stop_after = 3});
  CHECK(tend(types, peeks, {.resume = file}).digest == tend(types, peeks).digest);
  tend(types, peeks, {.file = file, .stop_after = 5});
  check_holds(message_of([&] { tend(types, peeks, {.resume = file}); }),
              {"garden.ckpt", "remember its own place"});
}

TEST_CASE("a resumed run repeats no update and misses none") {
  const std::string toml = R"(
    model.kind = 'network'
    run = { steps = 12, mode = 'bounded', bound = 3 }
    layer = [{ name = 'a', unit = 'stochastic', size = 9 }])";
  recorder whole;
  recorder parts;
  const auto file = scratch_path("net.ckpt");
  run(toml, {}, whole.attached_to({}));
  run(toml, {}, parts.attached_to({}), {.file = file, .stop_after = 5});
  run(toml, {}, parts.attached_to({}), {.resume = file});
  CHECK(parts.fires == whole.fires);
}

TEST_CASE("a checkpoint with any byte changed or missing is refused by name") {
  const std::string good = save_small_map();
  const auto refusal_of = [](const std::string& bytes) {
    return message_of([&] { read_checkpoint(write_file("bad.ckpt", bytes)); });
  };
  for (std::size_t at = 0; at < good.size(); ++at) {
    std::string flipped = good;
    flipped[at] = static_cast<char>(flipped[at] ^ (1 << (at % 8)));
    check_holds(refusal_of(flipped), {"bad.ckpt", "damaged"});
    check_holds(refusal_of(good.substr(0, at)), {"bad.ckpt", "damaged"});
  }
  check_holds(refusal_of(good + '\n'), {"damaged"});
  CHECK(refusal_of(good) == "nothing was thrown");

  const auto resealed = [](std::string bytes) {
    const std::uint64_t sum =
        hash_bytes(std::as_bytes(std::span(bytes).first(bytes.size() - 8)), 0);
    return bytes.replace(bytes.size() - 8, 8, reinterpret_cast<const char*>(&sum), 8);
  };
  check_holds(refusal_of(resealed(std::string(good).replace(8, 1, "\5"))), {"format 5", "newer"});
  check_holds(refusal_of(resealed(std::string(good).replace(good.find("ticks"), 1, "x"))),
              {"ill-formed"});
}

TEST_CASE("a checkpoint that is written over before its weights have been read is refused") {
  const std::string large = R"(model.kind = "network"
run.steps = 2
layer = [{ name = "a", unit = "tanh", size = 800, initial = 0.5 }]
connect = [{ from = "a", to = "a", weight = { normal = [0, 0.1] } }])";
  const auto file = scratch_path("large.ckpt");
  run(large, {}, {}, {.file = file, .stop_after = 1});
  CHECK(run(large, {}, {}, {.resume = file}).digest == run(large).digest);
  experiment resumed(parse_toml(large), builtin_types(), 1, file);
  last_write_time(file, last_write_time(file) + std::chrono::seconds(1));
  check_holds(message_of([&] { resumed.run({}, {.resume = file}); }),
              {"large.ckpt", "changed while it was being read"});
}

TEST_CASE("a checkpoint of another experiment is refused with the difference") {
  save_small_map();
  check_holds(refusal_to_resume({"model.cols=4"}),
              {"map.ckpt", "model.cols was 3 there, and is 4 here"});
  check_holds(refusal_to_resume({"seed=2"}), {"seed was 1"});
  check_holds(refusal_to_resume({"data.scale=unit"}), {"data.scale was not given"});
  check_holds(refusal_to_resume({"model={ kind = 'backprop' }"}), {"model.kind", "'som'"});
  write_file("shuffle", "");  // A word that happens to name a file is still a word.
  check_holds(refusal_to_resume({"model.order=shuffle"}), {"model.order was"});
  write_file("other.csv", rows + "0,0,b\n");
  check_holds(refusal_to_resume({"data.train=other.csv"}), {"map.ckpt", "other data"});
  write_file("moved.csv", "x;y;kind\r\n1;2;a\r\n3;4;b\r\n5;7;a");
  CHECK(refusal_to_resume({"data.train=moved.csv", "seed=1", "run={}"}) == "nothing was thrown");
}

TEST_CASE("what cannot be saved or resumed is refused before the run") {
  save_small_map();
  const auto refusal_of = [](const checkpoint_options& saving) {
    return message_of([&] { run(small_map, {}, {}, saving); });
  };
  check_holds(refusal_of({.file = scratch_path("rows.csv")}), {"rows.csv", "something else"});
  CHECK(read_file(scratch_path("rows.csv")) == rows);
  check_holds(refusal_of({.file = scratch_path("no/such.ckpt")}), {"such.ckpt", "No such file"});
  check_holds(refusal_of({.resume = scratch_path("none.ckpt")}), {"none.ckpt", "No such file"});
  check_holds(refusal_of({.stop_after = 6, .resume = scratch_path("map.ckpt")}), {"after step 7"});
  check_holds(message_of([] {
                run("model.kind = 'network'\nlayer = [{ name = 'a', unit = 'linear', size = 2 }]\n"
                    "run = { mode = 'asynchronous', clock = 'free' }",
                    {}, {}, {.file = scratch_path("free.ckpt")});
              }),
              {"test.toml:3", "run.clock"});
}

}  // namespace
}  // namespace ganglion::test::checkpoints_test
