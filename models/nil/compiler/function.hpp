#pragma once

#include <set>

#include "nil/code/interpreter.hpp"
#include "nil/compiler/scope.hpp"

namespace ganglion::nil {

/// One vector of a function's header.
struct parameter {
  std::string name;
  variable cells;  ///< Its size is its capacity.
};

/// Only the elements up to it can have links, or be assigned.
inline std::uint32_t last_index(const variable& vector, std::span<const double> memory) {
  if (!vector.has_spare_cells) {
    return vector.size;
  }
  double length = 1;
  for (const extent& axis : vector.axes) {
    length *= axis.name.empty() ? static_cast<double>(axis.fixed) : memory[axis.cell];
  }
  return static_cast<std::uint32_t>(length);
}

struct guarded_range {
  std::size_t input;  ///< Among the function's parameters.
  offset place;
  /// Of code that leaves the first and last index. Without it, the range is the whole vector.
  std::optional<std::size_t> start;
};

struct guarded_process {
  std::vector<guarded_range> guard;  ///< Without any, it is always ready.
  std::string guard_text;
  bool has_moving_guard = false;  ///< Whether a firing may change its ranges.
  std::size_t start = 0;
  std::set<std::uint32_t> outputs;  ///< The first cells of the vectors that it may assign.
};

/// A compiled node function. A node's memory starts with the cells of its inputs, which are its
/// *slots*. Then come its outputs, a cell for each that says whether it was assigned, and the rest.
struct function {
  std::string name;
  offset first = 0;                   ///< Its text lies from here
  offset end = 0;                     ///< to here.
  std::vector<parameter> parameters;  ///< Inputs, then weights, then outputs.
  std::vector<guarded_process> processes;
  scope names;
  code body;
  std::uint32_t slots = 0;
  std::uint32_t outputs = 0;

  /// Such as "x[2]", for a cell of a parameter.
  std::string name_of(std::uint32_t cell) const;
  /// The slots from the first of these up to, but without, the second. Throws `run_error`.
  std::pair<std::uint32_t, std::uint32_t> slots_of(const guarded_range& range,
                                                   std::span<double> memory, operands& stack) const;
  bool uses(op what) const;
};

/// For a function that nodes are to run. Throws `input_error`.
void require_no_spikes(const function& compiled);

/// Reads a function from its `fun` on. `lengths` has the longest list that any node gives each
/// parameter, and may be shorter or empty. Throws `input_error`.
function compile_function(token_reader& tokens, std::span<const std::size_t> lengths = {});

}  // namespace ganglion::nil
