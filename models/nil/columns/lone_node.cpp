#include "nil/columns/lone_node.hpp"

#include <map>

#include "nil/code/maths_functions.hpp"

namespace ganglion::nil {

using form::action;

/// A double holds any int or real. Rounding its sum, product or quotient gives that of floats.
class lone_process::pass {
public:
  pass(const unit_parts& parts, unit node, double* values)
      : parts_(&parts), node_(node), values_(values), cells_(parts.memory[node].data()) {}

  [[gnu::flatten]] void run(std::span<const step> steps) {
    for (auto at = steps.begin(); at != steps.end();) {
      const step& next = *at++;
      const auto jump_if = [&](bool holds) { at = holds ? steps.begin() + next.subject : at; };
      switch (next.what) {
        case action::store:
          store(next);
          break;
        case action::when:
        case action::leave_unless:
        case action::and_then:
          jump_if(number(next, 0) == 0);
          break;
        case action::or_else:
          jump_if(number(next, 0) != 0);
          break;
        case action::again:
          parts_->go_round(rounds_, 1, next.place);
          [[fallthrough]];
        case action::otherwise:
          jump_if(true);
          break;
        case action::add:
          give(next, number(next, 0) + number(next, 1));
          break;
        case action::subtract:
          give(next, number(next, 0) - number(next, 1));
          break;
        case action::multiply:
          give(next, number(next, 0) * number(next, 1));
          break;
        case action::load:
          place_of(next.result) = *element(next, 1);
          break;
        default:
          give(next, compute(next));
      }
    }
  }

private:
  double& place_of(home value) const { return (value.is_cell ? cells_ : values_)[value.index]; }
  double number(const step& next, std::size_t position) const {
    return place_of(next.operands.at(position));
  }

  void give(const step& next, double value) const {
    place_of(next.result) =
        next.is_real ? double{static_cast<float>(value)} : whole(value, next.place);
  }

  std::int32_t integer(const step& next, std::size_t position) const {
    return static_cast<std::int32_t>(number(next, position));
  }

  double* element(const step& next, std::size_t usual) const {
    const std::int32_t index = integer(next, 0);
    if (next.is_checked) {
      within(index, integer(next, usual), next.place);
    }
    return cells_ + next.subject + index - 1;
  }

  void store(const step& next) const {
    double* const stored = element(next, 2);
    *stored = number(next, 1);
    if (next.flag_distance > 0) {
      stored[next.flag_distance] = 1;
    }
  }

  double compute(const step& next) {
    const double x = number(next, 0);
    const double y = number(next, 1);
    const auto truth = [](bool holds) { return holds ? 1.0 : 0.0; };
    switch (next.what) {
      case action::negate:
        return -x;
      case action::divide:
        return next.is_real ? x / y : quotient(x, y, next.place);
      case action::less:
        return truth(x < y);
      case action::less_or_equal:
        return truth(x <= y);
      case action::greater:
        return truth(x > y);
      case action::greater_or_equal:
        return truth(x >= y);
      case action::equal:
        return truth(x == y);
      case action::unequal:
        return truth(x != y);
      case action::both:
        return truth(x != 0 && y != 0);
      case action::either:
        return truth(x != 0 || y != 0);
      case action::call:
        return maths_functions.at(next.subject).of(x, y);
      case action::chance:
        return parts_->chance(x, y, node_, draws_);
      case action::flatten:
        return flatten(integer(next, 0), integer(next, 1), integer(next, 2), integer(next, 3),
                       next.place);
      default:
        return x;
    }
  }

  const unit_parts* parts_;
  unit node_;
  double* values_;
  double* cells_;
  std::uint32_t draws_ = 0;
  std::uint64_t rounds_ = 0;
};

/// Turns operations into steps.
class lone_process::translation {
public:
  /// Constants are added to `values`.
  translation(const form::function& whole, const form::process& code, std::vector<double>& values,
              bool trusts_lengths)
      : whole_(&whole),
        values_(&values),
        lacking_{static_cast<std::uint32_t>(code.slots)},
        trusts_lengths_(trusts_lengths) {
    std::vector<std::uint32_t> first_steps;  // By operation.
    for (const form::operation& next : code.operations) {
      first_steps.push_back(static_cast<std::uint32_t>(steps.size()));
      add(next);
      last_result_ = next.result;
    }
    first_steps.push_back(static_cast<std::uint32_t>(steps.size()));
    for (step& each : steps) {
      if (each.what >= action::when && each.what <= action::or_else) {
        // A right side that is passed over ends at its partner. All else goes on after its own.
        each.subject = first_steps[each.subject + (each.what >= action::and_then ? 0 : 1)];
      }
    }
  }

  std::vector<step> steps;
  std::map<std::uint32_t, double> least_lengths;

private:
  using kind = form::operand::kind;

  home home_of(const form::operand& value) {
    if (value.is == kind::constant) {
      values_->push_back(value.number);
      return {static_cast<std::uint32_t>(values_->size() - 1)};
    }
    const auto known = value.is == kind::result ? elements_.find(value.at) : elements_.end();
    return known != elements_.end() ? known->second : home{value.cell, value.is == kind::element};
  }

  void add(const form::operation& next) {
    step made{.what = next.what,
              .is_real = next.result.is_real(),
              .operands = {lacking_, lacking_, lacking_, lacking_},
              .result = {next.result.at},
              .subject = static_cast<std::uint32_t>(next.subject),
              .place = next.place};
    std::ranges::transform(next.operands, made.operands.begin(),
                           [this](const form::operand& value) { return home_of(value); });
    if (next.result.is == kind::result) {
      elements_.erase(next.result.at);
    }
    if (next.what == action::load || next.what == action::store) {
      add_access(next, made);
    } else if (next.what != action::repeat && next.what != action::end) {
      steps.push_back(made);
    }
  }

  void add_access(const form::operation& next, step made) {
    const form::variable& accessed = whole_->variables[next.subject];
    const form::operand& index = next.operands.front();
    const form::operand& length = next.operands.back();
    made.subject = accessed.first;
    made.flag_distance = static_cast<std::uint32_t>(whole_->flag_distance(accessed));
    made.is_checked = next.operands.size() > (next.what == action::load ? 1 : 2);
    if (trusts_lengths_ && made.is_checked && index.is == kind::constant && index.number >= 1 &&
        length.is == kind::element && whole_->variables[length.at].role == role::dimension) {
      least_lengths[length.cell] = std::max(least_lengths[length.cell], index.number);
      made.is_checked = false;
    }
    if (index.is != kind::constant || made.is_checked) {
      return steps.push_back(made);
    }
    const home cell{accessed.first + static_cast<std::uint32_t>(index.number) - 1, true};
    if (next.what == action::load) {
      elements_[made.result.index] = cell;
    } else if (made.flag_distance == 0 && was_just_computed(next.operands[1])) {
      steps.back().result = cell;
    } else {
      steps.push_back(made);
    }
  }

  bool was_just_computed(const form::operand& value) const {
    return value.is == kind::result && !elements_.contains(value.at) &&
           last_result_.is == kind::result && last_result_.at == value.at;
  }

  const form::function* whole_;
  std::vector<double>* values_;
  home lacking_;
  bool trusts_lengths_;
  std::map<std::uint32_t, home> elements_;  ///< By the result that each stands for.
  form::operand last_result_;
};

// The value after the results is a 0, for the operands that a step lacks.
lone_process::lone_process(const form::function& whole, std::size_t process)
    : values_(whole.processes[process].slots + 1),
      checked_steps_(translation(whole, whole.processes[process], values_, false).steps) {
  translation quick(whole, whole.processes[process], values_, true);
  quick_steps_ = std::move(quick.steps);
  least_lengths_.assign(quick.least_lengths.begin(), quick.least_lengths.end());
}

void lone_process::run(const unit_parts& parts, unit node) {
  const double* const cells = parts.memory[node].data();
  const bool are_long_enough = std::ranges::all_of(
      least_lengths_, [&](const auto& least) { return cells[least.first] >= least.second; });
  pass(parts, node, values_.data()).run(are_long_enough ? quick_steps_ : checked_steps_);
}

}  // namespace ganglion::nil
