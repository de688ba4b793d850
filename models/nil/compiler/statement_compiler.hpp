#pragma once

#include <set>

#include "nil/compiler/expression_compiler.hpp"

namespace ganglion::nil {

/// Adds what functions and the manipulation part have in common: assignment, `if`, `do` and `skip`.
class statement_compiler : public expression_compiler {
public:
  using expression_compiler::expression_compiler;

  /// Up to a token that no statement starts with.
  void statements();
  /// The first cells of the output vectors that were assigned since the last call.
  std::set<std::uint32_t> take_assigned_outputs() { return std::exchange(assigned_outputs_, {}); }

protected:
  /// Returns false if none comes next. In a function the only one is `emit`.
  virtual bool try_other_statement();
  /// Like `address`, for a variable that is to be changed.
  const variable& target();
  void end_statement();

private:
  bool try_statement();
  void assignment();
  /// Returns the jump that is taken if it does not hold.
  std::size_t condition(construct part);
  void inner_statements();
  void choice();
  void repetition();

  std::set<std::uint32_t> assigned_outputs_;
};

}  // namespace ganglion::nil
