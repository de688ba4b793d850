#pragma once

// The intermediate form of a function, which every back end reads: typed three-address code with
// structured control. Each result is used exactly once, and only statements change variables.

#include "nil/compiler/function.hpp"

namespace ganglion::nil::form {

enum class number_type : std::uint8_t { integer, real };

struct variable {
  std::string name;
  number_type type;
  nil::role role;
  std::uint32_t first;  ///< Its cell.
  std::uint32_t size;
  bool is_array;
  /// Its position among the vectors of its role, if its first element has a column of its own.
  std::optional<std::size_t> column;
  /// Its position among the variables of a layer that never outlast a turn. They need no cell.
  std::optional<std::size_t> temporary;
};

struct operand {
  enum class kind : std::uint8_t { constant, element, result };

  kind is = kind::constant;
  number_type type = number_type::integer;
  std::uint32_t at = 0;     ///< The variable, or the slot that holds the result.
  std::uint32_t index = 1;  ///< Of the element.
  double number = 0;
  std::uint32_t cell = 0;  ///< Of the element. Of a result, its slot again.

  bool is_real() const { return type == number_type::real; }
};

/// An int that overflows is a fault. A truth is an int.
enum class action : std::uint8_t {
  load,   ///< Index, and perhaps the length that it must lie within.
  store,  ///< Index, value, and perhaps that length.
  convert,
  negate,
  // Both operands have the result's type.
  add,
  subtract,
  multiply,
  divide,
  // The operands may differ in type, and are compared exactly.
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  equal,
  unequal,
  call,     ///< Arguments of any types.
  chance,   ///< Two bounds of any types.
  flatten,  ///< Row, column, rows and columns.
  // A branch. Each has the next as its partner, and `otherwise` may be missing.
  when,
  otherwise,
  end,
  // A loop. The partner of `leave_unless` is `again`, and that of `again` is `repeat`.
  repeat,
  leave_unless,
  again,
  // The first two stand before the right side of an `and` or an `or`, and pass over it if their
  // operand settles the answer. Their partner takes that operand again, and the right side.
  and_then,
  or_else,
  both,
  either,
};

struct operation {
  action what;
  std::vector<operand> operands;
  operand result;
  offset place = 0;
  /// The variable of a `load` or a `store`, the function of a `call`, or the partner's position.
  std::size_t subject = 0;
};

struct process {
  std::vector<operation> operations;
  std::size_t slots = 0;
  std::size_t nesting = 0;  ///< Of branches, loops and right sides.
};

/// What runs the function. In the last two each vector has one element.
enum class carrier { node, layer, neuron };

struct function {
  std::string name;
  form::carrier carrier;
  std::vector<variable> variables;  ///< By rising cell. Last, a neuron has its count of spikes.
  std::vector<process> processes;
  std::uint32_t outputs = 0;  ///< Their cells, after which come the flags that they were assigned.
  std::shared_ptr<const source> origin;
  offset first = 0;
  std::size_t temporaries = 0;
  bool keeps_state_in_cells = false;  ///< Whether a turn may read what another has left in one.

  /// From an element of it to its flag, or 0 if it has none.
  std::size_t flag_distance(const variable& assigned) const {
    return carrier == carrier::node && assigned.role == role::output ? outputs : 0;
  }
};

function lower(const nil::function& compiled, carrier by);

}  // namespace ganglion::nil::form
