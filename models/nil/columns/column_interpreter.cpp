#include "nil/columns/column_interpreter.hpp"

#include <algorithm>

#include <ganglion/detail/memory.hpp>

#include "nil/code/maths_functions.hpp"

namespace ganglion::nil {

namespace {

using form::action;
using form::operand;
using form::operation;

/// A process's columns then stay in the first cache.
constexpr std::size_t column_length_max = 1024;
/// Constants and cells are spread into these, by their position among the operands.
constexpr std::size_t spare_columns = 4;

/// A thread runs one block at a time, so all of its blocks share one of these.
struct column_store {
  aligned_vector<float> reals;
  aligned_vector<std::int32_t> integers;
  aligned_vector<std::int32_t> masks;
  std::vector<std::uint32_t> draws;
};

/// One process, for some neighbouring units in one lane.
class column_pass {
public:
  column_pass(const form::function& whole, const unit_parts& parts, unit first, std::size_t count,
              column_store& store)
      : whole_(&whole), parts_(&parts), first_(first), count_(count), store_(&store) {}

  void run(const form::process& code) {
    const auto make_room = [](auto& list, std::size_t size) {
      list.resize(std::max(list.size(), size));
    };
    const std::size_t columns = spare_columns + whole_->temporaries + code.slots;
    make_room(store_->reals, columns * count_);
    make_room(store_->integers, columns * count_);
    make_room(store_->masks, (code.nesting + 1) * count_);
    std::fill_n(mask(), count_, 1);
    store_->draws.assign(parts_->block->draws_random_numbers ? count_ : 0, 0);
    try {
      for (std::size_t at = 0; at < code.operations.size();) {
        const operation& next = code.operations[at++];
        if (next.what < action::when) {
          destination_ =
              at < code.operations.size() ? find_destination(next, code.operations[at]) : nullptr;
          compute(next);
          at += destination_ != nullptr ? 1 : 0;
        } else {
          at = steer(next, at);
        }
      }
    } catch (operation_fault& found) {
      found.unit_index = first_.index() + present_;
      throw;
    }
  }

private:
  /// In vector instructions, whatever the mask. So `body` must be harmless on any values.
  template <class Body>
  void for_all(Body body) const {
    in_vectors(
        [body](const unit_run& run) { detail::sweep([body](unit u) { body(u.index()); }, run); });
  }

  template <class Loop>
  void in_vectors(const Loop& loop) const {
#if defined(__x86_64__)
    if (count_ > 1 && parts_->block->loops == instruction_set::avx512) {
      return detail::run_avx512(loop, {0, count_});
    }
    if (count_ > 1 && parts_->block->loops == instruction_set::avx2) {
      return detail::run_avx2(loop, {0, count_});
    }
#endif
    loop({0, count_});
  }

  /// For what may fail, or is slow.
  template <class Body>
  void for_active(Body body) {
    const std::int32_t* const is_active = mask();
    for (present_ = 0; present_ < count_; ++present_) {
      if (is_active[present_] != 0) {
        body(present_);
      }
    }
  }

  std::int32_t* mask() const {
    return &store_->masks[depth_ * count_];
  }

  template <class T>
  T* scratch(std::size_t column) const {
    if constexpr (std::is_same_v<T, float>) {
      return &store_->reals[column * count_];
    } else {
      return &store_->integers[column * count_];
    }
  }

  template <class T>
  T* result_of(const operation& next) const {
    if constexpr (std::is_same_v<T, float>) {
      if (destination_ != nullptr) {
        return destination_;
      }
    }
    return scratch<T>(spare_columns + whole_->temporaries + next.result.at);
  }

  /// Null if it is all in memory.
  float* own_column(const form::variable& owner) const {
    if (!owner.column) {
      return nullptr;
    }
    const bool spikes = whole_->carrier == form::carrier::neuron;
    if (owner.role == role::input) {
      return spikes ? parts_->column_of(parts_->spike_inputs[*owner.column], first_)
                    : parts_->column_of(parts_->sites[*owner.column], first_);
    }
    if (owner.role == role::weight) {
      return &parts_->weights[*owner.column][first_];
    }
    return spikes && owner.role == role::output ? &parts_->variables[*owner.column][first_]
                                                : &parts_->outputs[*owner.column][first_];
  }

  /// Where the first element lies for all units side by side, or null.
  template <class T>
  T* column_of(const form::variable& owner) const {
    if (owner.temporary) {
      return scratch<T>(spare_columns + *owner.temporary);
    }
    if constexpr (std::is_same_v<T, float>) {
      return own_column(owner);
    }
    return nullptr;
  }

  /// The column that a store fills, unless it needs a check or another element.
  template <class T>
  T* column_filled_by(const operation& storing) const {
    return storing.operands.size() == 2 && storing.operands[0].number == 1
               ? column_of<T>(whole_->variables[storing.subject])
               : nullptr;
  }

  /// Where all units are active, a sum or product can go straight to the column that stores it.
  float* find_destination(const operation& next, const operation& after) const {
    const bool is_stored = after.what == action::store &&
                           after.operands[1].is == operand::kind::result &&
                           after.operands[1].at == next.result.at;
    return depth_ == 0 && next.what >= action::add && next.what <= action::divide &&
                   next.result.is_real() && is_stored
               ? column_filled_by<float>(after)
               : nullptr;
  }

  /// Gives each unit's variable, by its position in the column.
  template <class T>
  auto cells_of(std::size_t variable) const {
    const form::variable& owner = whole_->variables[variable];
    return [first = parts_->memory[first_].data() + owner.first,
            stride = parts_->memory.cells_per_unit(), column = own_column(owner),
            flag = whole_->flag_distance(owner)](std::size_t k) {
      return cell<T>{first + k * stride, column != nullptr ? column + k : nullptr, flag};
    };
  }

  template <class T>
  const T* values_of(const operation& next, std::size_t position) const {
    const operand& value = next.operands[position];
    if (value.is == operand::kind::result) {
      return scratch<T>(spare_columns + whole_->temporaries + value.at);
    }
    T* const spread = scratch<T>(position);
    if (value.is == operand::kind::constant) {
      for_all(
          [spread, number = static_cast<T>(value.number)](std::size_t k) { spread[k] = number; });
      return spread;
    }
    if (const T* column = column_of<T>(whole_->variables[value.at]);
        column != nullptr && value.index == 1) {
      return column;
    }
    const auto cells = cells_of<T>(value.at);
    for (std::size_t k = 0; k < count_; ++k) {
      spread[k] = cells(k)[static_cast<std::int32_t>(value.index)].get();
    }
    return spread;
  }

  /// Of an operand of either type, or 0 if there is none.
  auto numbers_of(const operation& next, std::size_t position) const {
    const bool is_given = position < next.operands.size();
    const bool is_real = is_given && next.operands[position].is_real();
    return [reals = is_real ? values_of<float>(next, position) : nullptr,
            integers = is_given && !is_real ? values_of<std::int32_t>(next, position)
                                            : nullptr](std::size_t k) -> double {
      return reals != nullptr ? double{reals[k]} : integers != nullptr ? integers[k] : 0;
    };
  }

  /// `function` takes two values of type `In`. With one operand, the second is the first again.
  template <class Out, class In, class Function>
  void combine_all(const operation& next, Function function) const {
    const In* const left = values_of<In>(next, 0);
    const In* const right = next.operands.size() > 1 ? values_of<In>(next, 1) : left;
    for_all([=, result = result_of<Out>(next)](std::size_t k) {
      result[k] = static_cast<Out>(function(left[k], right[k]));
    });
  }

  /// `function` takes two doubles.
  template <class Function>
  void combine_active(const operation& next, Function function) {
    for_active([&, left = numbers_of(next, 0), right = numbers_of(next, 1),
                reals = result_of<float>(next),
                integers = result_of<std::int32_t>(next)](std::size_t k) {
      const double value = function(left(k), right(k));
      if (next.result.is_real()) {
        reals[k] = static_cast<float>(value);
      } else {
        integers[k] = whole(value, next.place);
      }
    });
  }

  template <class Function>
  void calculate(const operation& next, Function function) {
    if (!next.result.is_real()) {
      return combine_active(next, function);
    }
    // A constant stays in a register.
    const auto with = [&](std::size_t position, auto of_one) {
      for_all([=, values = values_of<float>(next, position),
               result = result_of<float>(next)](std::size_t k) { result[k] = of_one(values[k]); });
    };
    if (const operand& left = next.operands.front(); left.is == operand::kind::constant) {
      with(next.operands.size() - 1,
           [=, x = static_cast<float>(left.number)](float y) { return function(x, y); });
    } else if (const operand& right = next.operands.back(); right.is == operand::kind::constant) {
      with(0, [=, y = static_cast<float>(right.number)](float x) { return function(x, y); });
    } else {
      combine_all<float, float>(next, function);
    }
  }

  template <class Relation>
  void compare(const operation& next, Relation holds) {
    if (next.operands[0].is_real() && next.operands[1].is_real()) {
      combine_all<std::int32_t, float>(next, holds);
    } else {
      combine_active(next, holds);
    }
  }

  /// Returns whether it is the one that `next` calls. Each of these has no branch and cannot fail.
  template <std::size_t Function>
  bool try_to_call_for_all(const operation& next) const {
    constexpr auto function = std::get<Function>(maths_functions).of;
    if (next.subject == Function) {
      combine_all<float, float>(next, [](float x, float y) { return function(x, y); });
    }
    return next.subject == Function;
  }

  static constexpr std::size_t named(std::string_view name) {
    return std::ranges::find(maths_functions, name, &maths_function::name) -
           maths_functions.begin();
  }

  void call(const operation& next);

  /// Gives each unit's index, once it is checked.
  auto indices_of(const operation& next, std::size_t length_position) const {
    const bool is_checked = next.operands.size() > length_position;
    return [indices = values_of<std::int32_t>(next, 0), place = next.place,
            lengths = is_checked ? values_of<std::int32_t>(next, length_position)
                                 : nullptr](std::size_t k) {
      return lengths != nullptr ? within(indices[k], lengths[k], place) : indices[k];
    };
  }

  template <class T>
  void load(const operation& next) {
    for_active(
        [cells = cells_of<T>(next.subject), index = indices_of(next, 1),
         result = result_of<T>(next)](std::size_t k) { result[k] = cells(k)[index(k)].get(); });
  }

  template <class T>
  void store(const operation& next) {
    const T* const values = values_of<T>(next, 1);
    if (T* const column = column_filled_by<T>(next)) {
      if (depth_ == 0) {
        return for_all([=](std::size_t k) { column[k] = values[k]; });
      }
      return for_all([=, is_active = mask()](std::size_t k) {
        const T value = values[k];
        const T old = column[k];
        column[k] = is_active[k] != 0 ? value : old;
      });
    }
    for_active([values, cells = cells_of<T>(next.subject),
                index = indices_of(next, 2)](std::size_t k) { cells(k)[index(k)].set(values[k]); });
  }

  void flatten_indices(const operation& next) {
    std::array<const std::int32_t*, 4> of{};
    for (std::size_t position = 0; position < of.size(); ++position) {
      of.at(position) = values_of<std::int32_t>(next, position);
    }
    for_active([&, result = result_of<std::int32_t>(next)](std::size_t k) {
      result[k] = flatten(of[0][k], of[1][k], of[2][k], of[3][k], next.place);
    });
  }

  void compute(const operation& next) {
    const auto first = [](auto value, auto) { return value; };
    switch (next.what) {
      case action::load:
        return next.result.is_real() ? load<float>(next) : load<std::int32_t>(next);
      case action::store:
        return next.operands[1].is_real() ? store<float>(next) : store<std::int32_t>(next);
      case action::convert:
        return next.result.is_real() ? combine_all<float, std::int32_t>(next, first)
                                     : combine_active(next, first);
      case action::negate:
        return calculate(next, [](auto value, auto) { return -value; });
      case action::add:
        return calculate(next, std::plus());
      case action::subtract:
        return calculate(next, std::minus());
      case action::multiply:
        return calculate(next, std::multiplies());
      case action::divide:
        return next.result.is_real() ? combine_all<float, float>(next, std::divides())
                                     : combine_active(next, [&](double x, double y) {
                                         return quotient(x, y, next.place);
                                       });
      case action::less:
        return compare(next, std::less());
      case action::less_or_equal:
        return compare(next, std::less_equal());
      case action::greater:
        return compare(next, std::greater());
      case action::greater_or_equal:
        return compare(next, std::greater_equal());
      case action::equal:
        return compare(next, std::equal_to());
      case action::unequal:
        return compare(next, std::not_equal_to());
      case action::call:
        return call(next);
      case action::chance:
        return combine_active(next, [&](double low, double high) {
          return parts_->chance(low, high, unit(first_.index() + present_, first_.lane(), 0),
                                store_->draws[present_]);
        });
      default:
        return flatten_indices(next);
    }
  }

  /// Makes the present mask those units of `among` whose truth is `wanted`. Returns whether there
  /// are any.
  bool select(const std::int32_t* among, const std::int32_t* truths, bool wanted) const {
    bool has_any = false;
    in_vectors([=, &has_any, chosen = mask(), unwanted = wanted ? 0 : 1](const unit_run& run) {
      std::int32_t any = 0;
      GANGLION_INDEPENDENT_ITERATIONS
      for (std::size_t k = 0; k < run.end; ++k) {
        any |= chosen[k] = among[k] & ((truths[k] != 0 ? 1 : 0) ^ unwanted);
      }
      has_any = any != 0;
    });
    return has_any;
  }

  /// Returns the position of the operation to go on with, which would else be `after`.
  std::size_t steer(const operation& next, std::size_t after) {
    const std::int32_t* const outer = mask();
    switch (next.what) {
      case action::when:
      case action::and_then:
      case action::or_else:
        ++depth_;
        return select(outer, values_of<std::int32_t>(next, 0), next.what != action::or_else)
                   ? after
                   : next.subject;
      case action::otherwise:
        return select(outer - count_, outer, false) ? after : next.subject;
      case action::repeat:
        ++depth_;
        std::copy_n(outer, count_, mask());
        return after;
      case action::leave_unless:
        if (select(outer, values_of<std::int32_t>(next, 0), true)) {
          return after;
        }
        --depth_;
        return next.subject + 1;
      case action::again:
        parts_->go_round(rounds_, count_, next.place);
        return next.subject + 1;
      case action::both:
        combine_all<std::int32_t, std::int32_t>(next, std::logical_and());
        break;
      case action::either:
        combine_all<std::int32_t, std::int32_t>(next, std::logical_or());
        break;
      default:
        break;
    }
    --depth_;
    return after;
  }

  const form::function* whole_;
  const unit_parts* parts_;
  unit first_;
  std::size_t count_;
  column_store* store_;
  std::size_t depth_ = 0;    ///< Of the present mask.
  std::size_t present_ = 0;  ///< The unit that `for_active` is at.
  std::uint64_t rounds_ = 0;
  float* destination_ = nullptr;  ///< If set, it takes the present result in place of a slot.
};

void column_pass::call(const operation& next) {
  if (!std::ranges::all_of(next.operands, &operand::is_real) ||
      !(try_to_call_for_all<named("tanh")>(next) || try_to_call_for_all<named("sigmoid")>(next) ||
        try_to_call_for_all<named("sqrt")>(next) || try_to_call_for_all<named("abs")>(next) ||
        try_to_call_for_all<named("min")>(next) || try_to_call_for_all<named("max")>(next))) {
    combine_active(next, maths_functions.at(next.subject).of);
  }
}

}  // namespace

void interpret_columns(const form::function& whole, std::size_t process, const unit_parts& parts,
                       const unit_run& units) {
  thread_local column_store store;
  for (std::size_t lane = 0; lane < units.lanes; ++lane) {
    for (std::size_t first = units.first; first < units.end; first += column_length_max) {
      column_pass(whole, parts, unit(first, lane, units.stride),
                  std::min(column_length_max, units.end - first), store)
          .run(whole.processes[process]);
    }
  }
}

}  // namespace ganglion::nil
