#include "nil/ucl/code_generator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nil/code/maths_functions.hpp"
#include "nil/ucl/processor.hpp"
#include "nil/ucl/routines.hpp"

namespace ganglion::nil::ucl {

namespace {

constexpr std::string_view service_routine = R"(; A packet's value goes to the input of its channel.
  load channel | add channel | add =inputs | store pointer | load mantissa | storei pointer
  load pointer | add =1 | store pointer | load exponent | storei pointer | store wait
)";

constexpr std::string_view sending_routine = R"(; Sends each output that was assigned.
finish: load =0
finish_next: store t | sub output_count | jumpz finish_end
  load t | add =assigned | store pointer | loadi pointer | jumpz finish_step | load =0 | storei pointer
  load t | add t | add =outputs | call fetch | store exponent | load om | store mantissa
  load t | store send
finish_step: load t | add =1 | jump finish_next
finish_end: store wait
)";

std::size_t words_per_element(const form::variable& owner) {
  return owner.type == form::number_type::real ? 2 : 1;
}

/// The newest int stays in the accumulator and the newest real in F, until something else needs it.
class process_generator {
public:
  process_generator(const form::function& whole, std::size_t index, std::string& out,
                    std::set<std::string>& temporaries)
      : whole_(&whole),
        number_(index + 1),
        out_(&out),
        temporaries_(&temporaries),
        homes_(whole.processes[index].slots) {}

  void write() {
    const auto& operations = whole_->processes[number_ - 1].operations;
    for (at_ = 0; at_ < operations.size(); ++at_) {
      const form::operation& next = operations[at_];
      place_ = next.place;
      *out_ += fmt::format("  .at {}\n", place_);
      next.what < action::when ? compute(next) : steer(next);
    }
    emit("jump finish");
  }

private:
  using action = form::action;
  using operand = form::operand;

  void emit(std::string_view statements) { *out_ += fmt::format("  {}\n", statements); }
  std::string label(std::size_t operation) const {
    return fmt::format("p{}_{}", number_, operation);
  }
  void land() { *out_ += label(at_) + ":\n"; }

  std::string temporary(std::string name) { return *temporaries_->insert(std::move(name)).first; }

  void spill_integer() {
    if (const auto slot = std::exchange(in_accumulator_, std::nullopt)) {
      emit("store " + (homes_[*slot] = temporary(fmt::format("t{}", *slot))));
    }
  }

  void spill_all() {
    spill_integer();
    if (const auto slot = std::exchange(in_f_, std::nullopt)) {
      emit("fstore " + (homes_[*slot] = temporary(fmt::format("t{}", *slot))));
    }
  }

  bool is_held(const operand& value) const {
    return value.is == operand::kind::result &&
           (value.is_real() ? in_f_ : in_accumulator_) == value.at;
  }

  std::string element(std::size_t variable, std::size_t index) const {
    const std::size_t distance = (index - 1) * words_per_element(whole_->variables[variable]);
    return variable_label(variable) + (distance > 0 ? fmt::format("+{}", distance) : "");
  }

  /// Where it is in memory, after putting it there if need be.
  std::string address_of(const operand& value) {
    if (value.is == operand::kind::element) {
      return element(value.at, value.index);
    }
    if (value.is == operand::kind::result) {
      if (is_held(value)) {
        value.is_real() ? spill_all() : spill_integer();
      }
      return homes_[value.at];
    }
    if (value.is_real()) {
      return fmt::format("#{}", static_cast<float>(value.number));
    }
    if (!std::in_range<word>(static_cast<std::int64_t>(value.number))) {
      whole_->origin->refuse(
          place_, fmt::format("{} overflows a word of the PE, which holds -32,768 to 32,767",
                              value.number));
    }
    return fmt::format("={}", value.number);
  }

  /// Brings it into the accumulator or F, where the caller uses it up.
  void fetch(const operand& value) {
    if (is_held(value)) {
      (value.is_real() ? in_f_ : in_accumulator_).reset();
      return spill_integer();
    }
    value.is_real() ? spill_all() : spill_integer();
    emit((value.is_real() ? "fload " : "load ") + address_of(value));
  }

  /// The same, with nothing else left in either.
  void fetch_alone(const operand& value) {
    if (in_f_ && !(value.is_real() && is_held(value))) {
      spill_all();
    }
    fetch(value);
  }

  void fetch_as_real(const operand& value) {
    fetch_alone(value);
    if (!value.is_real()) {
      emit("call float");
    }
  }

  void combine_integers(const operand& left, std::string_view mnemonic, const operand& right) {
    const std::string second = address_of(right);
    fetch(left);
    emit(fmt::format("{} {}", mnemonic, second));
  }

  void combine_reals(const operand& left, std::string_view routine, const operand& right) {
    if (!right.is_real()) {
      fetch_as_real(right);
      emit("fstore " + temporary("widened"));
    }
    const std::string second = right.is_real() ? address_of(right) : "widened";
    fetch_as_real(left);
    emit(fmt::format("{} {}", routine, second));
  }

  void set_other(const operand& value) {
    fetch(value);
    emit("store other");
  }

  void arithmetic(const form::operation& next) {
    constexpr std::array of_integers{"add", "sub", "mult", "div"};
    constexpr std::array of_reals{"fadd", "fsub", "fmul", "fdiv"};
    const auto which = static_cast<std::size_t>(next.what) - static_cast<std::size_t>(action::add);
    const bool swaps =
        (next.what == action::add || next.what == action::multiply) && is_held(next.operands[1]);
    const operand& left = next.operands[swaps ? 1 : 0];
    const operand& right = next.operands[swaps ? 0 : 1];
    next.result.is_real() ? combine_reals(left, of_reals.at(which), right)
                          : combine_integers(left, of_integers.at(which), right);
  }

  void compare(const form::operation& next) {
    const bool swaps = next.what == action::greater || next.what == action::less_or_equal;
    const operand& left = next.operands[swaps ? 1 : 0];
    const operand& right = next.operands[swaps ? 0 : 1];
    if (left.is_real() || right.is_real()) {
      combine_reals(left, "fsub", right);
      emit("load fm");
    } else {
      combine_integers(left, "sub", right);
    }
    const bool is_opposite = next.what == action::less_or_equal ||
                             next.what == action::greater_or_equal || next.what == action::unequal;
    emit(fmt::format("call {}{}", next.what >= action::equal ? "is_zero" : "is_negative",
                     is_opposite ? " | xor =1" : ""));
  }

  void call(const form::operation& next) {
    const maths_function& function = maths_functions.at(next.subject);
    const operand& first = next.operands[0];
    if (next.result.is_real() && function.arity == 2) {
      combine_reals(first, fmt::format("f{}", function.name), next.operands[1]);
    } else if (next.result.is_real() || first.is_real()) {
      fetch_as_real(first);
      emit(fmt::format("call {}{}", next.result.is_real() ? "f" : "", function.name));
    } else {
      if (function.arity == 2) {
        set_other(next.operands[1]);
      }
      fetch(first);
      // An int is its own floor, ceiling and nearest.
      if (function.result != maths_function::gives::integer) {
        emit(fmt::format("call {}", function.name));
      }
    }
  }

  void fetch_within(const operand& index, const operand& length) {
    set_other(length);
    fetch(index);
    emit("call within");
  }

  void flatten(std::span<const operand> of) {
    fetch_within(of[1], of[3]);
    emit("store place");
    fetch_within(of[0], of[2]);
    emit(fmt::format("sub =1 | mult {} | add place", address_of(of[3])));
  }

  /// Checks the index of a load or a store. Returns it if it is a constant, and else leaves it in
  /// the accumulator.
  std::optional<std::size_t> find_index(const form::operation& next, bool is_checked) {
    const operand& index = next.operands[0];
    if (index.is != operand::kind::constant) {
      is_checked ? fetch_within(index, next.operands.back()) : fetch(index);
      return std::nullopt;
    }
    if (is_checked) {
      combine_integers(next.operands.back(), "sub", index);
      emit(index.number < 1 ? "jump bad_index" : "jumpn bad_index");
    }
    return std::clamp<std::int64_t>(static_cast<std::int64_t>(index.number), 1,
                                    whole_->variables[next.subject].size);
  }

  /// From the index in `place` to the element's address.
  std::string addressing(std::size_t variable) const {
    const std::size_t words = words_per_element(whole_->variables[variable]);
    return fmt::format("{}add ={}-{}", words == 2 ? "add place | " : "", variable_label(variable),
                       words);
  }

  /// Returns whether the value is in the accumulator or F, and not left where it lies.
  bool load(const form::operation& next) {
    if (next.result.is_real() && next.operands[0].is != operand::kind::constant) {
      // F is about to be needed, and saving it would take the accumulator.
      if (in_f_) {
        spill_all();
      }
    }
    if (const auto index = find_index(next, next.operands.size() == 2)) {
      homes_[next.result.at] = element(next.subject, *index);
      return false;
    }
    emit(fmt::format("store place | {} | {}", addressing(next.subject),
                     next.result.is_real() ? "call fload" : "store place | loadi place"));
    return true;
  }

  void store(const form::operation& next) {
    const form::variable& owner = whole_->variables[next.subject];
    const operand& value = next.operands[1];
    const auto index = find_index(next, next.operands.size() == 3);
    const bool is_output = owner.role == role::output;
    const std::size_t flag = is_output ? owner.first - first_output() : 0;
    if (index) {
      fetch(value);
      emit((value.is_real() ? "fstore " : "store ") + element(next.subject, *index));
      if (is_output) {
        emit(fmt::format("load =1 | store assigned+{}", flag + *index - 1));
      }
      return;
    }
    emit(is_output
             ? fmt::format("store place | add =assigned+{} | sub =1 | store other | load =1 | "
                           "storei other | load place",
                           flag)
             : "store place");
    emit(addressing(next.subject) + " | store place");
    fetch(value);
    emit(value.is_real() ? "load place | call fstore" : "storei place");
  }

  std::uint32_t first_output() const {
    return std::ranges::find(whole_->variables, role::output, &form::variable::role)->first;
  }

  void compute(const form::operation& next) {
    switch (next.what) {
      case action::store:
        return store(next);
      case action::load:
        if (!load(next)) {
          return;
        }
        break;
      case action::convert:
        fetch_alone(next.operands[0]);
        emit(next.result.is_real() ? "call float" : "call fix");
        break;
      case action::negate:
        fetch(next.operands[0]);
        emit(next.result.is_real() ? "call fneg" : "mult =-1");
        break;
      case action::call:
        call(next);
        break;
      case action::chance:
        combine_reals(next.operands[0], "fchance", next.operands[1]);
        break;
      case action::flatten:
        flatten(next.operands);
        break;
      default:
        next.what >= action::less ? compare(next) : arithmetic(next);
    }
    (next.result.is_real() ? in_f_ : in_accumulator_) = next.result.at;
  }

  void steer(const form::operation& next) {
    if (!next.operands.empty()) {
      fetch_alone(next.operands.back());
    }
    switch (next.what) {
      case action::when:
      case action::leave_unless:
      case action::and_then:
        return emit("jumpz " + label(next.subject));
      case action::or_else:
        emit(fmt::format("jumpz {} | jump {}", label(at_), label(next.subject)));
        return land();
      case action::otherwise:
      case action::again:
        emit("jump " + label(next.subject));
        return land();
      case action::both:
      case action::either:
        // The left side that jumps here is in the accumulator, and is the answer.
        land();
        emit("call is_zero | xor =1");
        in_accumulator_ = next.result.at;
        return;
      default:
        return land();
    }
  }

  const form::function* whole_;
  std::size_t number_;
  std::string* out_;
  std::set<std::string>* temporaries_;
  std::vector<std::string> homes_;  ///< By slot: the address of a result that is in memory.
  std::optional<std::uint32_t> in_accumulator_;
  std::optional<std::uint32_t> in_f_;
  std::size_t at_ = 0;
  offset place_ = 0;
};

std::string lay_out_variables(const form::function& whole) {
  std::string text;
  for (const role use : {role::input, role::output, role::weight}) {
    text += use == role::input ? "inputs:\n" : use == role::output ? "outputs:\n" : "";
    for (std::size_t index = 0; index < whole.variables.size(); ++index) {
      const form::variable& each = whole.variables[index];
      if (each.role == use || (use == role::weight && each.role > role::output)) {
        text += fmt::format("{}: .space {}  ; {}\n", variable_label(index),
                            each.size * words_per_element(each), each.name);
      }
    }
  }
  return text + fmt::format("assigned: .space {0}\noutput_count: .word {0}\n", whole.outputs);
}

}  // namespace

std::string variable_label(std::size_t index) {
  return fmt::format("v{}", index + 1);
}

std::string process_label(std::size_t index) {
  return fmt::format("process{}", index + 1);
}

std::string write_assembly(const form::function& whole) {
  std::string text = fmt::format("; {}\n{}", whole.name, service_routine);
  std::set<std::string> temporaries;
  for (std::size_t index = 0; index < whole.processes.size(); ++index) {
    text += fmt::format("\n{}:\n", process_label(index));
    process_generator(whole, index, text, temporaries).write();
  }
  text += fmt::format("\n  .at none\n{}\n", sending_routine);
  text += routines_for(text) + "\n" + lay_out_variables(whole);
  for (const std::string& name : temporaries) {
    text += name + ": .space 2\n";
  }
  return text;
}

}  // namespace ganglion::nil::ucl
