#include "nil/units/layer_unit.hpp"

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

#include "nil/compiler/library.hpp"
#include "nil/compiler/program.hpp"
#include "nil/units/fields.hpp"
#include "nil/units/process_runner.hpp"

namespace ganglion::nil {

namespace {

void require_single_values(const function& chosen, const setting& name) {
  for (const parameter& vector : chosen.parameters) {
    if (std::ranges::any_of(vector.cells.axes, [](const extent& axis) { return axis.fixed > 1; })) {
      name.refuse(fmt::format("in a layer each vector has one element, but {} has more; split it",
                              excerpt(vector.name)));
    }
  }
  if (chosen.outputs == 0) {
    name.refuse("this function has no output, so a layer cannot use it");
  }
}

function choose_function(parameters& keys) {
  const setting* file =
      keys.optional("program", "that defines the function", "a NIL file", "the library");
  const setting* name =
      keys.optional("function", "whose weights are further keys", "a function's name");
  if (name == nullptr) {
    if (!keys.source().as_table().empty()) {
      keys.refuse("function", "this key is missing; name a NIL function");
    }
    return {.names = {.cells = 1}};
  }
  std::vector<function> all = compile_functions(
      file != nullptr ? make_source(file->as_text(), file->file_contents()) : library());
  std::vector<std::string> names;
  std::ranges::transform(all, std::back_inserter(names), &function::name);
  function& chosen = all[name->as_choice(names)];
  require_single_values(chosen, *name);
  return std::move(chosen);
}

/// Each input vector is a site, whose value is its one element. So the connections get the fast
/// kernels, and a guard is the runtime's own freshness. Each weight vector is a property.
class layer_unit final : public unit_type {
public:
  using unit_type::unit_type;

  void define() override {
    definition().starts_fresh = true;
    for (const parameter& vector : type_.parameters) {
      declare(vector);
    }
    for (std::size_t index = 0; index < type_.processes.size(); ++index) {
      const guarded_process& each = type_.processes[index];
      process(process_name(type_, index));
      process_definition& defined = *definition().processes.back();
      for (const guarded_range& range : each.guard) {
        defined.fresh.push_back(range.input);
      }
      defined.posts.emplace();
      for (const auto& [cell, field] : outputs_) {
        if (each.outputs.contains(cell)) {
          defined.posts->push_back(field.index());
        }
      }
      defined.body = [this, &each](const unit_run& units) {
        for (std::size_t at = 0; at < units.lanes * (units.end - units.first); ++at) {
          fire(each, {units.first + at / units.lanes, at % units.lanes, units.stride});
        }
      };
    }
  }

private:
  template <class Handle>
  using by_cell = std::vector<std::pair<std::uint32_t, Handle>>;

  void declare(const parameter& vector) {
    const std::uint32_t cell = vector.cells.first;
    if (vector.cells.role == role::input) {
      sites_.emplace_back(cell, weighted_sum(this, vector.name));
    } else if (vector.cells.role == role::output) {
      outputs_.emplace_back(cell, output<float>(this, vector.name));
    } else {
      weights_.emplace_back(cell,
                            property(this, vector.name, "the function's weight of that name"));
    }
    for (const extent& axis : vector.cells.axes) {
      if (!axis.name.empty()) {
        dimensions_.push_back(axis.cell);
      }
    }
  }

  void fire(const guarded_process& process, unit u) {
    const std::span<double> memory = memory_[u];
    const auto copy_in = [&](const auto& handles) {
      for (const auto& [cell, handle] : handles) {
        memory[cell] = handle[u];
      }
    };
    // The fields alone hold these, so that a state which comes again has the same hash.
    const auto move_out = [&](const auto& handles) {
      for (const auto& [cell, handle] : handles) {
        handle[u] = static_cast<float>(std::exchange(memory[cell], 0));
      }
    };
    for (const std::uint32_t cell : dimensions_) {
      memory[cell] = 1;
    }
    copy_in(sites_);
    copy_in(weights_);
    copy_in(outputs_);
    runner_.run(process, u, memory);
    move_out(weights_);
    move_out(outputs_);
    std::ranges::fill(memory.first(type_.slots), 0);
  }

  function type_ = choose_function(keys());
  cells_field memory_{this, type_.names.cells};
  by_cell<weighted_sum> sites_;
  by_cell<property> weights_;
  by_cell<output<float>> outputs_;
  std::vector<std::uint32_t> dimensions_;
  process_runner runner_{definition(), type_};
};

}  // namespace

void add_layer_unit(registry& types) {
  types.units.add<layer_unit>("nil", "A neuron that a NIL function defines");
}

}  // namespace ganglion::nil
