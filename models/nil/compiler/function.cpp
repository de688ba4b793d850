#include "nil/compiler/function.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <ganglion/detail/wording.hpp>

#include "nil/code/interpreter.hpp"
#include "nil/compiler/statement_compiler.hpp"

namespace ganglion::nil {

namespace {

/// For joins, in a vector that has no declared size.
constexpr std::size_t spare_capacity = 16;

struct header_entry {
  token name;
  role use;
  std::vector<token> dimensions;
  bool has_spare_cells = false;
};

class function_reader {
public:
  function_reader(token_reader& tokens, std::span<const std::size_t> lengths)
      : tokens_(&tokens), lengths_(lengths) {}

  function read() {
    made_.first = tokens_->peek().place;
    made_.body.origin = tokens_->text();
    read_header();
    declared_ = read_declarations(*tokens_);
    lay_out();
    tokens_->expect("{");
    do {
      read_process();
    } while (!tokens_->accept("}"));
    made_.end = tokens_->last().place + 1;
    return std::move(made_);
  }

private:
  void read_header() {
    tokens_->expect("fun");
    made_.name = tokens_->take_name("the function's name").spelling;
    tokens_->expect("(");
    if (tokens_->peek().what == token::kind::name) {
      read_vectors(role::input);
    }
    tokens_->accept(",");
    if (tokens_->accept("ival") || tokens_->peek().is(":")) {
      tokens_->expect(":");
      read_vectors(role::weight);
    }
    tokens_->expect(")");
    tokens_->expect("->");
    tokens_->expect("(");
    if (!tokens_->peek().is(")")) {
      read_vectors(role::output);
    }
    tokens_->expect(")");
  }

  void read_vectors(role use) {
    do {
      header_entry& entry =
          header_.emplace_back(header_entry{tokens_->take_name("a vector, such as x[n]"), use});
      tokens_->expect("[");
      do {
        entry.dimensions.push_back(tokens_->peek());
        if (tokens_->peek().what == token::kind::name) {
          tokens_->take();
        } else {
          tokens_->take_count("a dimension's name, or a length");
        }
      } while (entry.dimensions.size() < 2 && (tokens_->accept(",") || tokens_->accept(":")));
      tokens_->expect("]");
    } while (!tokens_->peek(1).is("ival") && tokens_->accept(","));
  }

  /// Takes the declaration of a name in the header out of those that are left.
  std::optional<declaration> take_declaration(const token& name, type wanted, bool is_array) {
    const auto found = std::ranges::find_if(
        declared_, [&](const declaration& one) { return one.name.spelling == name.spelling; });
    if (found == declared_.end()) {
      return std::nullopt;
    }
    if (found->type != wanted || found->axes.empty() == is_array) {
      tokens_->refuse(found->name,
                      fmt::format("the header makes {} {}", excerpt(name.spelling),
                                  is_array ? "a vector, so declare it as an array of reals"
                                           : "a length, so declare it as an int"));
    }
    declaration taken = *found;
    declared_.erase(found);
    return taken;
  }

  std::size_t capacity_of(std::size_t index) {
    header_entry& entry = header_[index];
    const std::size_t longest =
        std::max<std::size_t>(index < lengths_.size() ? lengths_[index] : 0, 1);
    if (const auto declared = take_declaration(entry.name, type::real, true)) {
      return std::max(declared->size(), longest);
    }
    if (entry.dimensions.size() == 1 && entry.dimensions[0].what == token::kind::integer) {
      return std::max(static_cast<std::size_t>(entry.dimensions[0].number), longest);
    }
    entry.has_spare_cells = true;
    return longest + spare_capacity;
  }

  /// Returns how many cells they take.
  std::uint32_t declare_vectors(role use) {
    const std::uint32_t before = made_.names.cells;
    for (std::size_t index = 0; index < header_.size(); ++index) {
      if (header_[index].use == use) {
        made_.names.declare(*tokens_, header_[index].name, {.role = use}, capacity_of(index));
      }
    }
    return made_.names.cells - before;
  }

  extent declare_dimension(const token& dimension) {
    if (dimension.what == token::kind::integer) {
      return {static_cast<std::size_t>(dimension.number)};
    }
    const variable* known = made_.names.find(dimension.spelling);
    if (known == nullptr || known->role != role::dimension) {
      take_declaration(dimension, type::integer, false);
      known = &made_.names.declare(*tokens_, dimension, {type::integer, role::dimension}, 1);
    }
    return {0, std::string(dimension.spelling), known->first};
  }

  void lay_out() {
    made_.slots = declare_vectors(role::input);
    made_.outputs = declare_vectors(role::output);
    made_.names.reserve(made_.outputs);
    declare_vectors(role::weight);
    for (const header_entry& entry : header_) {
      variable& vector = made_.names.variables.find(entry.name.spelling)->second;
      for (const token& dimension : entry.dimensions) {
        vector.axes.push_back(declare_dimension(dimension));
      }
      vector.has_spare_cells = entry.has_spare_cells;
      made_.parameters.push_back({std::string(entry.name.spelling), vector});
    }
    for (const declaration& one : declared_) {
      if (one.type == type::text) {
        tokens_->refuse(one.name, "only the manipulation part has strings");
      }
      made_.names.declare(*tokens_, one.name, {.type = one.type, .axes = one.axes}, one.size());
    }
  }

  std::size_t read_input_name() {
    const token& name = tokens_->take_name("a guard, such as x[1..n]");
    const auto found = std::ranges::find(made_.parameters, name.spelling, &parameter::name);
    if (found == made_.parameters.end() || found->cells.role != role::input) {
      tokens_->refuse(
          name, fmt::format("a guard names input vectors, and {} is none", excerpt(name.spelling)));
    }
    return found - made_.parameters.begin();
  }

  void read_ranges(guarded_process& process, statement_compiler& compiler) {
    const offset place = tokens_->peek().place;
    const std::size_t input = read_input_name();
    if (!tokens_->accept("[")) {
      return process.guard.push_back({input, place});
    }
    do {
      process.guard.push_back({input, place, compiler.here()});
      compiler.whole_number("an index");
      tokens_->accept("..") ? compiler.whole_number("an index")
                            : static_cast<void>(compiler.emit(op::duplicate));
      compiler.emit(op::halt);
    } while (tokens_->accept(","));
    tokens_->expect("]");
  }

  bool is_dimension(std::uint32_t cell) const {
    return std::ranges::any_of(made_.names.variables, [&](const auto& entry) {
      return entry.second.first == cell && entry.second.role == role::dimension;
    });
  }

  void read_process() {
    statement_compiler compiler(*tokens_, made_.names, made_.body);
    guarded_process& process = made_.processes.emplace_back();
    const token& first = tokens_->peek();
    const std::size_t guard_start = compiler.here();
    for (bool goes_on = !first.is("=>"); goes_on; goes_on = tokens_->accept(",")) {
      read_ranges(process, compiler);
    }
    const auto guard_code = std::span(made_.body.instructions).subspan(guard_start);
    if (std::ranges::count(guard_code, op::chance, &instruction::what) > 0) {
      tokens_->refuse(first, "a guard cannot depend on rnd");
    }
    process.has_moving_guard = std::ranges::any_of(guard_code, [&](const instruction& each) {
      return each.what == op::load_at || (each.what == op::load && !is_dimension(each.a));
    });
    for (const token* part = &first; part <= &tokens_->last(); ++part) {
      process.guard_text.append(part->spelling).append(part->is(",") ? " " : "");
    }
    tokens_->expect("=>");
    tokens_->expect("{");
    process.start = compiler.here();
    compiler.statements();
    compiler.emit(op::halt);
    process.outputs = compiler.take_assigned_outputs();
    if (!tokens_->accept("}")) {
      tokens_->expected("a statement or '}'");
    }
    tokens_->accept(";");
  }

  token_reader* tokens_;
  std::span<const std::size_t> lengths_;
  std::vector<header_entry> header_;
  std::vector<declaration> declared_;
  function made_;
};

}  // namespace

std::string function::name_of(std::uint32_t cell) const {
  const parameter& owner = *std::ranges::find_if(parameters, [&](const parameter& each) {
    return cell >= each.cells.first && cell < each.cells.first + each.cells.size;
  });
  return fmt::format("{}[{}]", owner.name, cell - owner.cells.first + 1);
}

std::pair<std::uint32_t, std::uint32_t> function::slots_of(const guarded_range& range,
                                                           std::span<double> memory,
                                                           operands& stack) const {
  const parameter& input = parameters[range.input];
  if (!range.start) {
    return {input.cells.first, input.cells.first + input.cells.size};
  }
  surroundings none;
  interpret(body, *range.start, memory, stack, none);
  const std::int64_t last = stack.pop_whole();
  const std::int64_t lowest = stack.pop_whole();
  if (lowest > last) {
    return {0, 0};
  }
  const std::int64_t length = last_index(input.cells, memory);
  if (lowest < 1 || last > length) {
    body.origin->fail(range.place,
                      describe_bad_index(lowest < 1 ? lowest : last, input.name, length));
  }
  return {input.cells.first + lowest - 1, input.cells.first + last};
}

bool function::uses(op what) const {
  return std::ranges::count(body.instructions, what, &instruction::what) > 0;
}

void require_no_spikes(const function& compiled) {
  const auto& all = compiled.body.instructions;
  if (const auto found = std::ranges::find(all, op::emit, &instruction::what); found != all.end()) {
    compiled.body.origin->refuse(
        found->place,
        R"(a node sends by assigning an output; emit is for a layer of a net whose kind is "spiking")");
  }
}

function compile_function(token_reader& tokens, std::span<const std::size_t> lengths) {
  return function_reader(tokens, lengths).read();
}

}  // namespace ganglion::nil
