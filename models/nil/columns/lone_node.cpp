#include "nil/columns/lone_node.hpp"

#include "nil/code/maths_functions.hpp"

namespace ganglion::nil {

namespace {

using form::action;
using form::operand;
using form::operation;

/// A double holds any int or real. Rounding its sum, product or quotient gives that of floats.
class lone_pass {
public:
  lone_pass(const form::function& whole, const unit_parts& parts, unit node, double* results)
      : whole_(&whole),
        parts_(&parts),
        node_(node),
        cells_(parts.memory[node].data()),
        results_(results) {}

  [[gnu::flatten]] void run(std::span<const operation> operations) {
    for (std::size_t at = 0; at < operations.size();) {
      const operation& next = operations[at++];
      switch (next.what) {
        case action::store:
          store(next);
          break;
        case action::when:
        case action::leave_unless:
          at = number(next, 0) == 0 ? next.subject + 1 : at;
          break;
        case action::and_then:
        case action::or_else:
          at = (number(next, 0) != 0) == (next.what == action::or_else) ? next.subject : at;
          break;
        case action::again:
          parts_->go_round(rounds_, 1, next.place);
          [[fallthrough]];
        case action::otherwise:
          at = next.subject + 1;
          break;
        case action::repeat:
        case action::end:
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
        default:
          give(next, compute(next));
      }
    }
  }

private:
  double number(const operation& next, std::size_t position) const {
    const operand& value = next.operands[position];
    // By its kind, and without a branch.
    const std::array<const double*, 3> homes{&value.number, cells_, results_};
    return homes[static_cast<std::size_t>(value.is)][value.cell];  // NOLINT(*-constant-array-index)
  }

  void give(const operation& next, double value) const {
    results_[next.result.at] =
        next.result.is_real() ? double{static_cast<float>(value)} : whole(value, next.place);
  }

  std::int32_t integer(const operation& next, std::size_t position) const {
    return static_cast<std::int32_t>(number(next, position));
  }

  /// A length to check the index by may follow the `usual` operands.
  double* element(const operation& next, std::size_t usual) const {
    const std::int32_t index = integer(next, 0);
    if (next.operands.size() > usual) {
      within(index, integer(next, usual), next.place);
    }
    return &cells_[whole_->variables[next.subject].first + index - 1];
  }

  void store(const operation& next) const {
    double* const stored = element(next, 2);
    *stored = number(next, 1);
    if (whole_->variables[next.subject].role == role::output) {
      stored[whole_->outputs] = 1;
    }
  }

  double compute(const operation& next) {
    const double x = number(next, 0);
    const double y = next.operands.size() > 1 ? number(next, 1) : 0;
    const auto truth = [](bool holds) { return holds ? 1.0 : 0.0; };
    switch (next.what) {
      case action::load:
        return *element(next, 1);
      case action::negate:
        return -x;
      case action::divide:
        return next.result.is_real() ? x / y : quotient(x, y, next.place);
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

  const form::function* whole_;
  const unit_parts* parts_;
  unit node_;
  double* cells_;
  double* results_;
  std::uint32_t draws_ = 0;
  std::uint64_t rounds_ = 0;
};

}  // namespace

void interpret_lone_node(const form::function& whole, std::size_t process, const unit_parts& parts,
                         unit node) {
  const form::process& code = whole.processes[process];
  thread_local std::vector<double> results;
  results.resize(std::max(results.size(), code.slots));
  lone_pass(whole, parts, node, results.data()).run(code.operations);
}

}  // namespace ganglion::nil
