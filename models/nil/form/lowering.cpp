// From the postfix code that the parser writes to the typed form.

#include <algorithm>

#include "nil/code/maths_functions.hpp"
#include "nil/form/form.hpp"

namespace ganglion::nil::form {

namespace {

using enum number_type;
using enum operand::kind;

operand constant_of(double number, number_type type = integer) {
  return {constant, type, 0, 1, type == real ? static_cast<float>(number) : number};
}

/// `what` is among a run of operations that starts at `first`, and so is its like.
action like(op what, op first, action first_like) {
  return static_cast<action>(static_cast<int>(first_like) + static_cast<int>(what) -
                             static_cast<int>(first));
}

class process_lowering {
public:
  process_lowering(const function& whole, std::span<const instruction> code)
      : whole_(&whole), code_(code) {}

  process lower(std::size_t start) {
    std::set<std::size_t> loop_starts;
    for (at_ = start; code_[at_].what != op::halt; ++at_) {
      if (code_[at_].what == op::loop) {
        loop_starts.insert(code_[at_].a);
      }
    }
    for (at_ = start; close_branches(), code_[at_].what != op::halt; ++at_) {
      if (loop_starts.contains(at_)) {
        open(action::repeat, {});
      }
      take(code_[at_]);
    }
    for (operation& next : made_.operations) {
      for (operand& each : next.operands) {
        each.cell =
            each.is == element ? whole_->variables[each.at].first + each.index - 1 : each.at;
      }
    }
    return std::move(made_);
  }

private:
  /// A value that waits on the stack. An index may have a variable, and a length to lie within.
  struct waiting {
    operand value;
    std::uint32_t slots_end;  ///< It and all below it hold no slot from here on.
    std::optional<operand> length;
    std::optional<std::uint32_t> variable;
    offset place = 0;
  };

  struct open_construct {
    std::size_t operation;
    std::size_t end = SIZE_MAX;  ///< The instruction, once a branch knows it.
  };

  std::uint32_t free_slot() const { return stack_.empty() ? 0 : stack_.back().slots_end; }
  void push(operand value) {
    stack_.push_back({value, free_slot() + (value.is == result ? 1 : 0)});
    made_.slots = std::max<std::size_t>(made_.slots, free_slot());
  }
  waiting pop() {
    const waiting last = stack_.back();
    stack_.pop_back();
    return last;
  }
  std::vector<operand> pop_values(std::size_t count) {
    std::vector<operand> values(count);
    std::generate(values.rbegin(), values.rend(), [&] { return pop().value; });
    return values;
  }

  void emit(action what, std::vector<operand> operands, std::size_t subject = 0) {
    made_.operations.push_back({what, std::move(operands), {}, code_[at_].place, subject});
  }
  void compute(action what, std::vector<operand> operands, number_type type,
               std::size_t subject = 0) {
    emit(what, std::move(operands), subject);
    push(made_.operations.back().result = {result, type, free_slot()});
  }

  /// Of a value that is off the stack. Constants and elements hold no slot, so it gets `spare`.
  operand converted(operand value, number_type type, std::uint32_t spare) {
    if (value.type == type) {
      return value;
    }
    if (value.is == constant && (type == real || std::fabs(value.number) < INT32_MAX)) {
      return constant_of(type == real ? value.number : static_cast<std::int32_t>(value.number),
                         type);
    }
    emit(action::convert, {value});
    made_.slots = std::max<std::size_t>(made_.slots, spare + 1);
    return made_.operations.back().result = {result, type, value.is == result ? value.at : spare};
  }

  void arithmetic(action what, number_type type) {
    const std::uint32_t spare = free_slot();
    std::vector<operand> sides = pop_values(2);
    for (operand& side : sides) {
      side = converted(side, type, spare);  // At most one needs it.
    }
    compute(what, std::move(sides), type);
  }

  void compare(action what) {
    std::vector<operand> sides = pop_values(2);
    const bool has_real = sides[0].is_real() || sides[1].is_real();
    for (operand& side : sides) {
      if (has_real && side.is == constant && static_cast<float>(side.number) == side.number) {
        side.type = real;
      }
    }
    compute(what, std::move(sides), integer);
  }

  void compare_with_zero(action what) {
    push(constant_of(0));
    compare(what);
  }

  void make_truth() {
    if (stack_.back().value.is_real()) {
      compare_with_zero(action::unequal);
    }
  }

  operand element_at(std::size_t cell) const {
    const auto owner =
        std::ranges::upper_bound(whole_->variables, cell, {}, &form::variable::first) - 1;
    if (owner->role == role::dimension && whole_->carrier != carrier::node) {
      return constant_of(1);
    }
    return {element, owner->type, static_cast<std::uint32_t>(owner - whole_->variables.begin()),
            static_cast<std::uint32_t>(cell - owner->first + 1)};
  }

  /// The check is left to the load or store, and dropped if it is sure to pass.
  void confine() {
    const waiting length = pop();
    waiting& index = stack_.back();
    if (index.value.is != constant || length.value.is != constant || index.value.number < 1 ||
        index.value.number > length.value.number) {
      index.length = length.value;
      index.slots_end = length.slots_end;
      index.place = code_[at_].place;
    }
  }

  void choose_variable(const instruction& next) {
    // A length that is checked already is never beyond the size.
    if (const op last = code_[at_ - 1].what; last != op::confine && last != op::flatten) {
      push(constant_of(next.b));
      confine();
    }
    stack_.back().variable = element_at(next.a).at;
  }

  waiting pop_address() {
    waiting address = pop();
    if (!address.variable) {
      const operand known = element_at(static_cast<std::size_t>(address.value.number));
      address = {constant_of(known.index), 0, std::nullopt, known.at};
    }
    return address;
  }

  void load() {
    const waiting address = pop_address();
    const std::uint32_t from = address.variable.value();
    const number_type type = whole_->variables[from].type;
    if (address.value.is == constant && !address.length) {
      return push({element, type, from, static_cast<std::uint32_t>(address.value.number)});
    }
    compute(action::load, {address.value}, type, from);
    add_check(address);
  }

  void store() {
    const operand value = pop().value;
    const waiting address = pop_address();
    emit(action::store, {address.value, value}, address.variable.value());
    add_check(address);
  }

  void add_check(const waiting& address) {
    if (address.length) {
      made_.operations.back().operands.push_back(*address.length);
      made_.operations.back().place = address.place;
    }
  }

  void count_spike() {
    const auto count = static_cast<std::uint32_t>(whole_->variables.size() - 1);
    compute(action::add, {{element, real, count}, constant_of(1, real)}, real);
    emit(action::store, {constant_of(1), pop().value}, count);
  }

  void negate() {
    operand value = pop().value;
    if (value.is != constant || value.number == INT32_MIN) {
      return compute(action::negate, {value}, value.type);
    }
    value.number = value.is_real() ? -value.number : 0 - value.number;
    push(value);
  }

  /// The conversion that follows gives the type, and the place.
  void call(action what, std::size_t arity, std::size_t function) {
    ++at_;
    compute(what, pop_values(arity), code_[at_].what == op::to_real ? real : integer, function);
  }

  void open(action what, std::vector<operand> operands) {
    open_.push_back({made_.operations.size()});
    made_.nesting = std::max(made_.nesting, open_.size());
    emit(what, std::move(operands));
  }

  /// Makes the next operation the partner of the one that is open.
  void close() {
    made_.operations[open_.back().operation].subject = made_.operations.size();
    open_.pop_back();
  }

  void close_branches() {
    while (!open_.empty() && open_.back().end == at_) {
      close();
      emit(action::end, {});
    }
  }

  void test(construct part) {
    make_truth();
    if (part == construct::branch || part == construct::loop) {
      return open(part == construct::loop ? action::leave_unless : action::when, {pop().value});
    }
    open(part == construct::conjunction ? action::and_then : action::or_else,
         {stack_.back().value});
  }

  void jump(const instruction& next) {
    if (const auto part = static_cast<construct>(next.b); part != construct::branch) {
      make_truth();
      close();
      compute(part == construct::conjunction ? action::both : action::either, pop_values(2),
              integer);
      ++at_;  // The shortcut's own answer.
      return;
    }
    if (next.a > at_ + 1) {
      close();
      open(action::otherwise, {});
    }
    open_.back().end = next.a;
  }

  /// `and` and `or` test for zero only to get a 0 or a 1, which `both` and `either` give anyway.
  void is_zero() {
    const instruction& next = code_[at_ + 1];
    if (next.what == op::is_zero && code_[at_ + 2].what == op::jump &&
        static_cast<construct>(code_[at_ + 2].b) != construct::branch) {
      ++at_;
    } else if (next.what != op::jump_if_zero ||
               static_cast<construct>(next.b) != construct::disjunction) {
      compare_with_zero(action::equal);
    }
  }

  void take(const instruction& next) {
    switch (next.what) {
      case op::push:
        return push(
            constant_of(next.number, static_cast<type>(next.b) == type::real ? real : integer));
      case op::load:
        return push(element_at(next.a));
      case op::element:
        return choose_variable(next);
      case op::confine:
        return confine();
      case op::flatten:
        return compute(action::flatten, pop_values(4), integer);
      case op::load_at:
        return load();
      case op::store_at:
        return store();
      case op::emit:
        return count_spike();
      case op::to_real:
      case op::to_integer: {
        const operand value = pop().value;
        return push(converted(value, next.what == op::to_real ? real : integer, free_slot()));
      }
      case op::negate:
        return negate();
      case op::is_zero:
        return is_zero();
      case op::maths:
        return call(action::call, maths_functions.at(next.a).arity, next.a);
      case op::chance:
        return call(action::chance, 2, 0);
      case op::jump_if_zero:
        return test(static_cast<construct>(next.b));
      case op::jump:
        return jump(next);
      case op::loop:
        close();
        emit(action::again, {}, open_.back().operation);
        return open_.pop_back();
      default:
        return operate(next.what);
    }
  }

  void operate(op what) {
    if (what >= op::less) {
      compare(like(what, op::less, action::less));
    } else if (what >= op::add_reals) {
      arithmetic(like(what, op::add_reals, action::add), real);
    } else {
      arithmetic(like(what, op::add_integers, action::add), integer);
    }
  }

  const function* whole_;
  std::span<const instruction> code_;
  std::size_t at_ = 0;
  std::vector<waiting> stack_;
  std::vector<open_construct> open_;
  process made_;
};

/// The variables with a cell that some process may read before it has assigned it.
std::set<std::size_t> find_kept(const function& whole) {
  std::set<std::size_t> kept;
  for (const process& each : whole.processes) {
    std::vector<std::set<std::size_t>> assigned(1);  // For certain, by each construct that is open.
    for (const operation& next : each.operations) {
      for (const operand& value : next.operands) {
        if (value.is == element && !assigned.back().contains(value.at) &&
            !(value.index == 1 && whole.variables[value.at].column)) {
          kept.insert(value.at);
        }
      }
      if (next.what == action::load) {
        kept.insert(next.subject);
      } else if (next.what == action::store && !whole.variables[next.subject].is_array) {
        assigned.back().insert(next.subject);
      } else if (next.what == action::when || next.what == action::repeat) {
        assigned.push_back(assigned.back());
      } else if (next.what == action::otherwise) {
        assigned.back() = assigned[assigned.size() - 2];
      } else if (next.what == action::end || next.what == action::again) {
        assigned.pop_back();
      }
    }
  }
  return kept;
}

void find_temporaries(function& whole) {
  const std::set<std::size_t> kept = find_kept(whole);
  whole.keeps_state_in_cells = !kept.empty();
  for (std::size_t index = 0; index < whole.variables.size(); ++index) {
    if (variable& each = whole.variables[index];
        each.role == role::local && !each.is_array && !kept.contains(index)) {
      each.temporary = whole.temporaries++;
    }
  }
}

}  // namespace

function lower(const nil::function& compiled, carrier by) {
  function made{.name = compiled.name,
                .carrier = by,
                .outputs = compiled.outputs,
                .origin = compiled.body.origin,
                .first = compiled.first};
  for (const auto& [name, each] : compiled.names.variables) {
    made.variables.push_back({name, each.type == type::real ? real : integer, each.role, each.first,
                              each.size, !each.axes.empty()});
  }
  std::ranges::sort(made.variables, {}, &variable::first);
  std::map<role, std::size_t> columns;
  for (variable& each : made.variables) {
    if (by != carrier::node && each.role <= role::output) {
      each.column = columns[each.role]++;
    }
  }
  if (by == carrier::neuron) {
    made.variables.push_back({"emit", real, role::spikes, compiled.names.cells, 1, false, 0});
  }
  for (const guarded_process& each : compiled.processes) {
    made.processes.push_back(process_lowering(made, compiled.body.instructions).lower(each.start));
  }
  if (by != carrier::node) {
    find_temporaries(made);
  }
  return made;
}

}  // namespace ganglion::nil::form
