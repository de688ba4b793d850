#pragma once

// What the processes of a NIL function run on. The interpreter uses it, and so does the C++ that
// `ganglion translate` writes, which is why the two give the same bits.

#include <ganglion/spiking.hpp>

namespace ganglion::nil {

/// Bytes from the start of a program's text.
using offset = std::uint32_t;

/// What is wrong with one operation. "{}" in `why` stands for the name that is at `place`.
struct operation_fault {
  offset place;
  std::string why;
  std::size_t unit_index = 0;
};

[[noreturn]] void fail_as_no_int(double value, offset place);
[[noreturn]] void fail_as_outside(std::int32_t index, std::int32_t length, offset place);

/// Without its fraction.
inline std::int32_t whole(double value, offset place) {
  if (!(value > INT32_MIN - 1.0 && value < INT32_MAX + 1.0)) {
    fail_as_no_int(value, place);
  }
  return static_cast<std::int32_t>(value);
}

/// Gives the index back.
inline std::int32_t within(std::int32_t index, std::int32_t length, offset place) {
  if (index < 1 || index > length) {
    fail_as_outside(index, length, place);
  }
  return index;
}

std::int32_t quotient(double dividend, double divisor, offset place);
/// The index that runs straight through an array of two dimensions.
std::int32_t flatten(std::int32_t row, std::int32_t col, std::int32_t rows, std::int32_t cols,
                     offset place);

/// The language's own. A double holds any int or real exactly, and the caller rounds the result.
namespace functions {

// clang-format off
inline double exp(double x) { return maths::exp(x); }
inline double log(double x) { return maths::log(x); }
inline double sqrt(double x) { return std::sqrt(x); }
inline double tanh(double x) { return maths::tanh(static_cast<float>(x)); }
inline double sigmoid(double x) { return maths::sigmoid(static_cast<float>(x)); }
inline double floor(double x) { return std::floor(x); }
inline double ceil(double x) { return std::ceil(x); }
inline double round(double x) { return std::round(x); }
inline double abs(double x) { return std::fabs(x); }
inline double min(double x, double y) { return y < x ? y : x; }
inline double max(double x, double y) { return y > x ? y : x; }
// clang-format on
double mod(double x, double y);
double pow(double base, double power);
double sin(double x);
double cos(double x);

}  // namespace functions

/// A unit's memory: as many cells as its function needs, for each lane.
class cells_field : public field {
public:
  cells_field(unit_type* owner, std::size_t count)
      : field(owner, {"memory", element_for(count), field_role::state}), count_(count) {}

  static element_type element_for(std::size_t count);

  std::size_t cells_per_unit() const { return count_; }
  std::span<double> operator[](unit u) const {
    return {static_cast<double*>(data()) + u.cell() * count_, count_};
  }

private:
  std::size_t count_;
};

/// An int or a real that a unit keeps.
template <class T>
struct cell {
  double* stored;
  float* column = nullptr;        ///< If set, the value is kept here instead.
  std::size_t flag_distance = 0;  ///< To the cell which says that a node's output was assigned.

  T get() const { return column != nullptr ? static_cast<T>(*column) : static_cast<T>(*stored); }
  void set(T value) const {
    if (column != nullptr) {
      *column = static_cast<float>(value);
      return;
    }
    *stored = value;
    if (flag_distance != 0) {
      stored[flag_distance] = 1;
    }
  }
  /// Of the array that starts here, from 1.
  cell operator[](std::int32_t index) const {
    return {stored + (index - 1), index == 1 ? column : nullptr, flag_distance};
  }
};

/// The handles that a block of units has declared for a function. A node has only its memory. In a
/// layer the first element of each vector has a handle, in the order of the function's header.
struct unit_parts {
  const unit_definition* block;
  cells_field memory;
  std::vector<weighted_sum> sites;
  std::vector<property> weights;
  std::vector<output<float>> outputs;
  // A spiking neuron has these in place of sites and outputs.
  std::vector<spike_input> spike_inputs;
  std::vector<neuron_variable> variables;

  /// Where a site or a spike input has its value.
  float* column_of(const input& handle, unit u) const {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the compiler lets no input be assigned
    return static_cast<float*>(const_cast<void*>(block->inputs[handle.index()]->data)) + u.cell();
  }
  /// `draws` counts those of the unit in this turn.
  float chance(double low, double high, unit u, std::uint32_t& draws) const;
  /// Counts rounds of loops, so that an endless one can be stopped.
  void go_round(std::uint64_t& rounds, std::size_t more, offset place) const {
    // Giving up spoils the run, so a process that is merely long gets some time to end.
    constexpr std::uint64_t rounds_of_grace = 8'000'000;
    if ((rounds += more) > rounds_of_grace) {
      rounds -= give_up_if_asked(place);
    }
  }
  /// What `process_builder::run` makes of a body.
  template <std::invocable<unit> Body>
  unit_loop loop(Body body) const {
    return detail::compile_loop(std::move(body), block->loops);
  }

private:
  /// Returns how many rounds may pass before it is called again.
  std::uint64_t give_up_if_asked(offset place) const;
};

/// What translated code exports for each process.
using process_maker = unit_loop (*)(const unit_parts& parts);

}  // namespace ganglion::nil
