#include "nil/units/layer_unit.hpp"

#include <fmt/format.h>

#include <bit>

#include <ganglion/detail/wording.hpp>

#include "nil/compiler/library.hpp"
#include "nil/compiler/program.hpp"
#include "nil/units/process_bodies.hpp"

namespace ganglion::nil {

namespace {

void require_single_values(const function& chosen, const setting& name) {
  for (const parameter& vector : chosen.parameters) {
    if (std::ranges::any_of(vector.cells.axes, [](const extent& axis) { return axis.fixed > 1; })) {
      name.refuse(fmt::format("in a layer each vector has one element, but {} has more; split it",
                              excerpt(vector.name)));
    }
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
  if (!chosen.uses(op::emit) && chosen.outputs == 0) {
    name->refuse("this function has no output, so a layer cannot use it");
  }
  if (chosen.uses(op::emit) &&
      (chosen.processes.size() > 1 || !chosen.processes[0].guard.empty())) {
    name->refuse("a neuron that emits runs in every step, so give it one process, with no guard");
  }
  return std::move(chosen);
}

bool wants_native_code(const function& chosen, parameters& keys) {
  const variable* namesake = chosen.names.find("target");
  return (namesake == nullptr || namesake->role != role::weight) &&
         keys.choice<target>("target", "what runs the function", {"interpreter", "native"}) ==
             target::native;
}

/// The units of a layer that run a function, whose vectors have one element each. A weight vector
/// is a property.
template <class Base>
class function_layer : public Base {
public:
  function_layer(const unit_setup& setup, function chosen, form::carrier by)
      : Base(setup),
        type_(std::move(chosen)),
        parts_{&setup.definition, {this, type_.names.cells}},
        bodies_(type_, by, wants_native_code(type_, setup.keys), parts_) {
    setup.definition.draws_random_numbers = type_.uses(op::chance);
    setup.definition.fields[parts_.memory.index()]->is_scratch =
        !bodies_.code().keeps_state_in_cells;
    setup.definition.on_create = [this](const unit_run& units) {
      bodies_.prepare();
      detail::sweep([this](unit u) { create(u); }, units);
    };
  }

protected:
  const function& type() const { return type_; }
  unit_parts& parts() { return parts_; }

  void declare_weight(const std::string& name) {
    parts_.weights.emplace_back(this, name, "the function's weight of that name");
  }

  void run(std::size_t process, const unit_run& units) {
    try {
      bodies_.run(process, units);
    } catch (const operation_fault& found) {
      throw run_error(describe(found, *type_.body.origin));
    }
  }

  /// Every length is 1, and every output counts as assigned.
  virtual void create(unit u) {
    for (const auto& [name, cells] : type_.names.variables) {
      if (cells.role == role::dimension || cells.role == role::output) {
        parts_.memory[u][cells.first + (cells.role == role::output ? type_.outputs : 0)] = 1;
      }
    }
  }

private:
  function type_;
  unit_parts parts_;
  process_bodies bodies_;
};

/// Each input vector is a site. So the connections get the fast kernels, and a guard is the
/// runtime's own freshness.
class layer_unit final : public function_layer<unit_type> {
public:
  layer_unit(const unit_setup& setup, function chosen)
      : function_layer(setup, std::move(chosen), form::carrier::layer) {}

  void define() override {
    definition().starts_fresh = true;
    std::map<std::uint32_t, std::size_t> fields_by_cell;
    for (const parameter& vector : type().parameters) {
      if (vector.cells.role == role::input) {
        parts().sites.emplace_back(this, vector.name);
      } else if (vector.cells.role == role::weight) {
        declare_weight(vector.name);
      } else {
        fields_by_cell[vector.cells.first] =
            parts().outputs.emplace_back(this, vector.name).index();
      }
    }
    for (std::size_t index = 0; index < type().processes.size(); ++index) {
      const guarded_process& each = type().processes[index];
      process(process_name(type(), index));
      process_definition& defined = *definition().processes.back();
      std::ranges::transform(each.guard, std::back_inserter(defined.fresh), &guarded_range::input);
      std::ranges::transform(each.outputs, std::back_inserter(defined.posts.emplace()),
                             [&](std::uint32_t cell) { return fields_by_cell.at(cell); });
      defined.body = [this, index](const unit_run& units) { run(index, units); };
    }
  }
};

/// Each input vector takes spikes, and each output vector is a variable.
class spiking_layer_unit final : public function_layer<spiking_type> {
public:
  spiking_layer_unit(const unit_setup& setup, function chosen)
      : function_layer(setup, std::move(chosen), form::carrier::neuron) {}

  void define() override {
    parts().outputs.push_back(spike);
    for (const parameter& vector : type().parameters) {
      if (vector.cells.role != role::input && vector.name == "spike") {
        keys().refuse("function", "'spike' counts what this neuron emits; rename the vector");
      }
      if (vector.cells.role == role::input) {
        parts().spike_inputs.emplace_back(this, vector.name);
      } else if (vector.cells.role == role::output) {
        parts().variables.emplace_back(this, vector.name, "the first value of that output", "", 0);
      } else if (vector.name == "dt") {
        step_length_ = parts().weights.emplace_back(this, vector.name);
      } else {
        declare_weight(vector.name);
      }
    }
    process("step").posts_only();
    definition().processes.back()->body = [this](const unit_run& units) {
      needs_new_constants();
      run(0, units);
      note_emitted(units);
    };
  }

private:
  void create(unit u) override {
    function_layer::create(u);
    if (step_length_) {
      (*step_length_)[u] = static_cast<float>(dt());
    }
  }

  void note_emitted(const unit_run& units) {
    const float* const counts = &spike[unit(0, 0, 0)];
    // Spikes are rare, so most runs of this many have none to look for.
    constexpr std::size_t chunk = 64;
    for (std::size_t first = units.first; first < units.end; first += chunk) {
      const std::size_t end = std::min(first + chunk, units.end);
      std::uint32_t any = 0;
      for (std::size_t index = first; index < end; ++index) {
        any |= std::bit_cast<std::uint32_t>(counts[index]);
      }
      if (any != 0) {
        note_each(counts, first, end);
      }
    }
  }

  void note_each(const float* counts, std::size_t first, std::size_t end) {
    for (std::size_t index = first; index < end; ++index) {
      if (counts[index] > poisson_mean_max) {
        throw run_error(fmt::format("unit {} emits over {} spikes in one step",
                                    member(unit(index, 0, 0)), poisson_mean_max));
      }
      if (counts[index] != 0) {
        note_spikes(index, static_cast<std::uint32_t>(counts[index]));
      }
    }
  }

  std::optional<property> step_length_;
};

}  // namespace

void add_layer_unit(registry& types) {
  types.units.add("nil", "A neuron that a NIL function defines",
                  [](const unit_setup& setup) -> std::unique_ptr<unit_type> {
                    function chosen = choose_function(setup.keys);
                    if (chosen.uses(op::emit)) {
                      return std::make_unique<spiking_layer_unit>(setup, std::move(chosen));
                    }
                    return std::make_unique<layer_unit>(setup, std::move(chosen));
                  });
}

}  // namespace ganglion::nil
