#include "nil/units/node_unit.hpp"

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>
#include <ganglion/site.hpp>

#include "nil/ucl/loaded_function.hpp"

namespace ganglion::nil {

namespace {

constexpr std::size_t floats_per_datum = sizeof(datum) / sizeof(float);

class links_site_type final : public site_type {
public:
  using site_type::site_type;

  void evaluate(std::span<const source_values> sources, index_range units,
                lane_table<float> values) override {
    const std::size_t slots = setup().value_floats / floats_per_datum;
    for (std::size_t index = 0; index < sources.size(); ++index) {
      const bundle& connections = *setup().bundles[index];
      const auto* sent = sources[index].lane<datum>(0);
      const float* const slot_numbers = connections.field(0);
      for (std::size_t unit = units.first; unit < units.end; ++unit) {
        datum* const latest = reinterpret_cast<datum*>(values.data) + unit * slots;
        const connection_row row = connections.row(unit);
        for (std::size_t j = 0; j < row.count; ++j) {
          const datum& heard = sent[row.slot(j)];
          const auto slot = static_cast<std::uint32_t>(slot_numbers[row.position(j)]);
          if (slot < slots && heard.moment() > latest[slot].moment()) {
            latest[slot] = heard;
          }
        }
      }
    }
  }
};

class slots_input : public input {
public:
  slots_input(unit_type* owner, std::size_t slots)
      : input(owner, {.name = links_site,
                      .element = element_of<datum>(),
                      .site_type = "nil-links",
                      .connection_fields = {"weights"},
                      .value_floats = slots * floats_per_datum}),
        slots_(slots) {}

  const datum* operator[](unit u) const {
    return static_cast<const datum*>(definition().data) + u.cell() * slots_;
  }

private:
  std::size_t slots_;
};

function compile_again(parameters& keys) {
  const setting* given = keys.optional("function", "as the nil model passes it", "a table");
  if (given == nullptr) {
    return {};
  }
  parameters parts(*given);
  const auto number = [&](const char* name) {
    return static_cast<offset>(parts.count(name, "", {.min = 0}));
  };
  std::vector<std::size_t> lengths;
  if (const setting* listed = parts.optional("lengths", "", "")) {
    for (const setting& length : listed->as_list()) {
      lengths.push_back(length.as_integer({.min = 0}));
    }
  }
  token_reader tokens(std::make_shared<const source>(
                          source{parts.text("file", ""), parts.text("lines", ""), number("line")}),
                      number("first"), number("end"));
  function compiled = compile_function(tokens, lengths);
  require_no_spikes(compiled);
  return compiled;
}

std::vector<const variable*> vectors_of(const function& type, role use) {
  std::vector<const variable*> found;
  for (const parameter& vector : type.parameters) {
    if (vector.cells.role == use) {
      found.push_back(&vector.cells);
    }
  }
  return found;
}

/// Latches a node's links, tests its guards and sends its outputs, whatever runs its processes.
class node_unit : public unit_type {
public:
  using unit_type::unit_type;

  void define() override {
    definition().draws_random_numbers = type_.uses(op::chance);
    for (std::uint32_t index = 0; index < type_.outputs; ++index) {
      outputs_.emplace_back(this, type_.name_of(type_.slots + index));
    }
    for (std::size_t index = 0; index < type_.processes.size(); ++index) {
      const guarded_process& each = type_.processes[index];
      process(process_name(type_, index)).provided([this, &each](unit u) {
        return naming_the_node(u, [&] { return is_ready(each, u); });
      });
      definition().processes.back()->body = [this, index](const unit_run& units) {
        try {
          fire(index, units);
        } catch (const operation_fault& found) {
          fail_in(unit(found.unit_index, 0, 0), describe(found, *type_.body.origin));
        }
      };
    }
  }

protected:
  virtual void fire(std::size_t process, const unit_run& units) = 0;

  const function& type() const { return type_; }
  const unit_parts& parts() const { return parts_; }

  /// Puts what the links have brought into the cells. `on_used` hears of each slot that the guard
  /// uses up.
  template <class OnUsed>
  void latch(std::size_t process, unit u, OnUsed on_used) {
    const node_memory node = memory_of(u);
    const datum* const sent = links_[u];
    for_each_element(inputs_, node, [&](std::uint32_t slot) { node.take(slot, sent[slot]); });
    for (const guarded_range& range : type_.processes[process].guard) {
      for (auto [slot, end] = naming_the_node(u, [&] { return slots_of(range, node); }); slot < end;
           ++slot) {
        if (std::exchange(node.used(slot), node.held(slot)) < node.held(slot)) {
          on_used(slot);
        }
      }
    }
  }

  /// Posts the outputs that were assigned.
  void send(unit u) {
    const node_memory node = memory_of(u);
    const auto values = node.cells().subspan(type_.slots);
    for (std::uint32_t index = 0; index < type_.outputs; ++index) {
      if (std::exchange(values[type_.outputs + index], 0) != 0) {
        const auto value = static_cast<float>(values[index]);
        outputs_[index][u] = datum::at(moment_of_host(definition().tick) + 1, value);
        check_finite(value, "the output", type_.slots + index, node);
      }
    }
    for_each_element(weights_, node, [&](std::uint32_t cell) {
      check_finite(node.cells()[cell], "the weight", cell, node);
    });
  }

private:
  node_memory memory_of(unit u) const { return {type_, parts_.memory[u]}; }

  std::pair<std::uint32_t, std::uint32_t> slots_of(const guarded_range& range,
                                                   const node_memory& node) {
    const variable& input = type_.parameters[range.input].cells;
    return range.start ? type_.slots_of(range, node.cells(), stack_)
                       : std::pair(input.first, input.first + last_index(input, node.cells()));
  }

  template <class Visit>
  static void for_each_element(const std::vector<const variable*>& vectors, const node_memory& node,
                               Visit visit) {
    for (const variable* vector : vectors) {
      const std::uint32_t end = vector->first + last_index(*vector, node.cells());
      for (std::uint32_t cell = vector->first; cell < end; ++cell) {
        visit(cell);
      }
    }
  }

  [[noreturn]] void fail_in(unit u, std::string_view why) const {
    throw run_error(fmt::format("{}\n  in node {}", why, memory_of(u).number()));
  }

  template <class Action>
  auto naming_the_node(unit u, Action action) -> decltype(action()) {
    try {
      return action();
    } catch (const run_error& error) {
      fail_in(u, error.what());
    }
  }

  /// A slot without a link blocks nothing, but one at least must be fresh.
  bool is_ready(const guarded_process& process, unit u) {
    const node_memory node = memory_of(u);
    const datum* const sent = links_[u];
    bool has_fresh = process.guard.empty();
    for (const guarded_range& range : process.guard) {
      for (auto [slot, end] = slots_of(range, node); slot < end; ++slot) {
        if (node.is_linked(slot) != 0 && !node.is_fresh(slot, sent[slot])) {
          return false;
        }
        has_fresh |= node.is_linked(slot) != 0;
      }
    }
    return has_fresh && node.is_clamped() == 0;
  }

  void check_finite(double value, std::string_view kind, std::uint32_t cell,
                    const node_memory& node) {
    if (!std::isfinite(value)) [[unlikely]] {
      note_not_finite(kind, cell, node);
    }
  }

  void note_not_finite(std::string_view kind, std::uint32_t cell, const node_memory& node) {
    if (definition().not_finite.empty()) {
      definition().not_finite =
          fmt::format("{} {} of node {}", kind, excerpt(type_.name_of(cell)), node.number());
    }
  }

  function type_ = compile_again(keys());
  slots_input links_{this, std::max(type_.slots, 1U)};
  unit_parts parts_{&definition(), {this, node_memory::size_for(type_)}};
  std::vector<output<datum>> outputs_;
  operands stack_;
  std::vector<const variable*> inputs_ = vectors_of(type_, role::input);
  std::vector<const variable*> weights_ = vectors_of(type_, role::weight);
};

template <target Target>
class hosted_node final : public node_unit {
public:
  explicit hosted_node(const unit_setup& setup) : node_unit(setup) {
    if (Target == target::native) {
      definition().on_create = [this](const unit_run&) { bodies_.prepare(); };
    }
  }

private:
  void fire(std::size_t process, const unit_run& units) override {
    for (std::size_t index = units.first; index < units.end; ++index) {
      latch(process, unit(index, 0, 0), [](std::uint32_t) {});
    }
    bodies_.run(process, units);
    for (std::size_t index = units.first; index < units.end; ++index) {
      send(unit(index, 0, 0));
    }
  }

  process_bodies bodies_{type(), form::carrier::node, Target == target::native, parts()};
};

/// A node that has an emulated PE to itself.
class ucl_node final : public node_unit {
public:
  using node_unit::node_unit;

private:
  void fire(std::size_t process, const unit_run& units) override {
    for (std::size_t index = units.first; index < units.end; ++index) {
      const unit u(index, 0, 0);
      std::vector<std::uint32_t> arrived;
      latch(process, u, [&](std::uint32_t slot) { arrived.push_back(slot); });
      std::ranges::sort(arrived);
      try {
        const std::uint64_t cycles = code_.run(process, arrived, parts(), u);
        cycles_[u] += cycles;
        definition().own_operations += cycles;
      } catch (operation_fault& found) {
        found.unit_index = index;
        throw;
      }
      send(u);
    }
  }

  state<std::uint64_t> cycles_{this, cycles_field};
  ucl::loaded_function code_{form::lower(type(), form::carrier::node)};
};

}  // namespace

setting node_parameters(const function& type, std::span<const std::size_t> lengths) {
  const source& whole = *type.body.origin;
  const offset start = whole.start_of_line(type.first);
  const setting parts =
      setting::table({{"file", whole.name},
                      {"lines", whole.text.substr(start, whole.end_of_line(type.end) - start)},
                      {"line", whole.line_number(start)},
                      {"first", type.first - start},
                      {"end", type.end - start},
                      {"lengths", setting::list({lengths.begin(), lengths.end()})}});
  return setting::table({{"function", parts}});
}

void add_node_types(registry& types) {
  types.sites.add<links_site_type>("nil-links", "The latest value on each link into a NIL node");
  types.units.add_part<hosted_node<target::interpreter>>(node_unit_type(target::interpreter),
                                                         "A node of the nil model");
  types.units.add_part<hosted_node<target::native>>(node_unit_type(target::native),
                                                    "One that runs as native code");
  types.units.add_part<ucl_node>(node_unit_type(target::ucl),
                                 "One that runs on an emulated UCL PE");
}

}  // namespace ganglion::nil
