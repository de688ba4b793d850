#pragma once

#include <memory>
#include <vector>

#include "nil/syntax/source.hpp"

namespace ganglion::nil {

// The parser writes postfix code, in which every name has become the address of a cell. A
// function's is lowered to the form of form/form.hpp. The host runs the rest as it is, on a stack
// of doubles, since it must pause at any request. A checkpoint holds the position of an
// instruction.

enum class type : std::uint8_t { integer, real, character, text };

enum class op : std::uint8_t {
  halt,
  push,  ///< `number`. b: its `type`.
  duplicate,
  load,     ///< Cell a.
  element,  ///< From an index to its address, in the array of b cells at a.
  confine,  ///< Takes a length, and requires the index below it to lie within that.
  flatten,  ///< From row, column, rows and columns to an index.
  load_at,
  store_at,  ///< Takes an address and a value.
  to_real,
  to_integer,
  negate,
  add_integers,
  subtract_integers,
  multiply_integers,
  divide_integers,
  add_reals,
  subtract_reals,
  multiply_reals,
  divide_reals,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  equal,
  unequal,
  is_zero,
  maths,         ///< Function a of `maths_functions`.
  chance,        ///< From two bounds to a real between them.
  jump,          ///< To a. b: the `construct` that it is part of.
  jump_if_zero,  ///< The same.
  loop,          ///< A jump back, at which the stack is empty and the run may be stopped.
  request,       ///< Of the surroundings: `verb`, with a and b.
  emit,          ///< A spike.
};

enum class construct : std::uint8_t { branch, loop, conjunction, disjunction };

/// They stand in groups, by what carries them out. Names are positions in `code::texts`. Each takes
/// its operands in this order.
enum class verb : std::uint8_t {
  none,
  // Of link statements.
  open_list,  ///< a: its `role`.
  next_row,
  add_links,  ///< The first and last of each of b subscripts. a: the name.
  add_value,
  make_node,  ///< a: the function.
  // Of the manipulation part.
  text,  ///< Gives text a.
  link,  ///< From b subscripts of name a to a link.
  link_value,
  input,    ///< Link, value.
  get,      ///< Link. a: where to start again after a pause.
  run_net,  ///< a: the same.
  stop,
  go,
  node_value,      ///< Node, index. a: the vector. b: whether to take it from `readst`.
  set_node_value,  ///< Node, index, value. a: the vector.
  read_status,     ///< Node, or none if b is 0.
  print_status,    ///< The same.
  print,           ///< Value. a: its `type`.
  end_line,
  join,           ///< Link, node, and index if b is 1. a: the vector.
  cut_at_reader,  ///< Link, node.
  cut_at_writer,  ///< Link, node.
  remove,         ///< Node.
  save,           ///< File.
  load,           ///< File.
  read,           ///< File. a: the `type`.
  is_at_end,      ///< File.
};

enum class role : std::uint8_t { input, weight, output, dimension, local, spikes };

struct instruction {
  op what = op::halt;
  nil::verb verb = verb::none;
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  offset place = 0;
  double number = 0;
};

struct code {
  std::shared_ptr<const source> origin;
  std::vector<instruction> instructions;
  std::vector<std::string> texts;
};

}  // namespace ganglion::nil
