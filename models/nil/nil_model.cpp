#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>
#include <ganglion/nil.hpp>

#include "model_types.hpp"
#include "nil/host/host_interpreter.hpp"
#include "nil/host/saved_nets.hpp"
#include "nil/net/listing.hpp"
#include "nil/units/layer_unit.hpp"
#include "run_table.hpp"

namespace ganglion {

namespace {

std::int64_t count_cycles(host& net) {
  std::uint64_t cycles = 0;
  for (std::size_t layer = 0; layer < net.net().layers().size(); ++layer) {
    const field_values counts = net.gather(id_at<layer_id>(layer), nil::cycles_field);
    for (const std::uint64_t count : counts.as<std::uint64_t>()) {
      cycles += count;
    }
  }
  return static_cast<std::int64_t>(cycles);
}

/// P. Bavan's Network Implementation Language. The link statements become a net, whose units run
/// the compiled functions. The manipulation part is the model's `run`.
class nil_model final : public model, public nil_program {
public:
  explicit nil_model(model_setup& setup)
      : file_(setup.table("model").required("program", "the net, and what to do with it",
                                            "a NIL file")),
        target_(setup.table("model").choice<nil::target>("target", "what runs the nodes",
                                                         {"interpreter", "native", "ucl"})),
        seed_(setup.seed()),
        timing_(setup.read_timing({all_modes(mode::serial), true})),
        steps_max_(read_step_limit(setup, "to end the program after", "no limit")) {}

  network describe() override {
    const std::filesystem::path path = file_->as_file();
    program_ = nil::compile_program(nil::make_source(path, file_->file_contents()), seed_);
    nodes_.emplace(program_);
    interpreter_.emplace(program_, *nodes_, nil::step_driver(*nodes_, timing_, steps_max_),
                         path.parent_path(), seed_);
    return nodes_->list().describe(target_);
  }

  void initialise(host& net) override {
    nodes_->states().attach_to(net);
    nodes_->settle();
  }

  void run(host& net) override { directing(net).run_program(); }

  findings evaluate(host& net) override {
    directing(net);
    findings found{{{"nodes", static_cast<std::int64_t>(net.actors().units)},
                    {"output", interpreter_->printed()}}};
    if (target_ == nil::target::ucl) {
      found.results.push_back({"cycles", count_cycles(net)});
    }
    found.tables.push_back(nil::tabulate_weights(*nodes_));
    found.notes = interpreter_->warnings();
    return found;
  }

  std::optional<plan> relaxation_step() const override { return interpreter_->pace().step(); }
  bool prints_its_result() const override { return true; }
  // The shell's statements use the same interpreter, which goes on from its own program counter.
  bool must_leave_to_pause() const override { return true; }
  std::vector<std::filesystem::path> other_inputs() const override {
    return interpreter_->files().paths();
  }
  void remember(memo& notes) override { interpreter_->remember(notes); }

  std::optional<std::uint64_t> hash_files() const override {
    std::uint64_t hash = 0;
    // Of its tokens, so that comments and line ends may change.
    for (const nil::token& each : nil::tokenise(*program_.origin, 0, UINT32_MAX)) {
      hash = hash_bytes(std::as_bytes(std::span(each.spelling)), hash);
    }
    return hash;
  }

  std::vector<std::string> list_nodes(host* net) override {
    if (net != nullptr) {
      directing(*net);
    }
    return nil::list_nodes(*nodes_);
  }

  std::vector<std::string> execute(host& net, const std::string& name,
                                   std::string_view statements) override {
    const nil::code commands = nil::compile_commands(nil::make_source(name, statements), program_);
    std::vector<std::string> warnings = std::exchange(directing(net).warnings(), {});
    interpreter_->run_commands(commands);
    return std::exchange(interpreter_->warnings(), std::move(warnings));
  }

  std::vector<std::size_t> nodes_of(std::string_view function) override {
    if (!program_.function_named(function)) {
      std::vector<std::string> names;
      std::ranges::transform(program_.functions, std::back_inserter(names), &nil::function::name);
      throw input_error(
          fmt::format("there is no function {}; {}", excerpt(function), suggest(function, names)));
    }
    std::vector<std::size_t> numbers;
    for (std::size_t index = 0; index < nodes_->list().nodes().size(); ++index) {
      if (const nil::node& each = nodes_->list().nodes()[index];
          !each.is_removed && each.type->name == function) {
        numbers.push_back(index + 1);
      }
    }
    return numbers;
  }

  float first_output(host& net, std::size_t node) override {
    directing(net);
    const std::uint32_t index = node_numbered(node);
    const nil::function& type = *nodes_->list().nodes()[index].type;
    return type.outputs > 0 ? static_cast<float>(nodes_->value_in(index, type.slots)) : 0;
  }

  bool is_connected(host& net, std::size_t writer, std::size_t reader) override {
    directing(net);
    nodes_->states().flush();
    const auto& all = nodes_->list().nodes();
    return net.simulation().is_connected(all[node_numbered(writer)].unit,
                                         all[node_numbered(reader)].unit);
  }

  void set_clamp(host& net, std::size_t node, bool is_clamped) override {
    directing(net);
    nodes_->states().to_change(node_numbered(node)).is_clamped() = is_clamped ? 1 : 0;
    nodes_->states().flush();
  }

  void reset(host& net) override {
    directing(net);
    nodes_->reset();
  }

  void shake(host& net, float temperature) override {
    if (temperature < 0) {
      throw input_error("a temperature cannot be negative");
    }
    directing(net);
    const randomness random(seed_, "nil shake");
    for (std::uint32_t index = 0; index < nodes_->list().links().size(); ++index) {
      const auto id = id_at<nil::link_id>(index);
      if (const nil::datum last = nodes_->latest(id); last.moment() > 0) {
        nodes_->input(
            id, last.value + temperature * static_cast<float>(random.normal({index, net.ticks()})));
      }
    }
    nodes_->states().flush();
  }

  void prepare(host& net) override {
    directing(net);
    nodes_->settle();
  }

  std::optional<std::string> save(host& net, const std::filesystem::path& file) override {
    directing(net);
    return as_errors([&] { return nil::save_net(*nodes_, program_, file); });
  }

  void load(host& net, const std::filesystem::path& file) override {
    directing(net);
    as_errors([&] { nil::load_net(*nodes_, program_, file); });
  }

private:
  /// A resumed run is not initialised, and must not be given the first memories.
  nil::host_interpreter& directing(host& net) {
    if (!nodes_->states().is_attached()) {
      nodes_->states().forget();
    }
    nodes_->states().attach_to(net);
    return *interpreter_;
  }

  template <class Action>
  static auto as_errors(Action action) -> decltype(action()) {
    try {
      return action();
    } catch (const nil::fault& found) {
      throw run_error(found.why);
    }
  }

  std::uint32_t node_numbered(std::size_t number) const {
    return as_errors([&] { return nodes_->node_numbered(static_cast<std::int64_t>(number)); });
  }

  const setting* file_;
  nil::target target_;
  std::uint64_t seed_;
  timing timing_;
  std::optional<std::uint64_t> steps_max_;

  nil::program program_;
  std::optional<nil::live_nodes> nodes_;
  std::optional<nil::host_interpreter> interpreter_;
};

}  // namespace

void add_nil_model(registry& types) {
  nil::add_node_types(types);
  nil::add_layer_unit(types);
  types.models.add<nil_model>("nil", "A program in Bavan's Network Implementation Language");
}

}  // namespace ganglion
