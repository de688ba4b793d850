#pragma once

#include "nil/compiler/scope.hpp"

namespace ganglion::nil {

/// Reads expressions, and writes their code in the same pass. It throws `input_error`.
class expression_compiler {
public:
  /// All three must outlive it.
  expression_compiler(token_reader& tokens, scope& names, code& out)
      : tokens_(&tokens), names_(&names), out_(&out) {}
  virtual ~expression_compiler() = default;

  type expression();
  /// Converts between ints and reals.
  void expression_as(type wanted);
  /// An expression that must be an int. `use` says what for, such as "an index".
  void whole_number(std::string_view use);
  /// Returns the instruction's position.
  std::size_t emit(op what, std::uint32_t a = 0, std::uint32_t b = 0);
  std::uint32_t here() const { return static_cast<std::uint32_t>(out_->instructions.size()); }

protected:
  /// A value that starts with a name or keyword which is no variable and no function of maths.
  virtual type other_value();
  [[noreturn]] void refuse_unknown_name() const;

  token_reader& tokens() const { return *tokens_; }
  scope& names() const { return *names_; }

  void emit_at(const token& place, op what, std::uint32_t a = 0, std::uint32_t b = 0);
  void emit_push(double number, type kind = type::integer);
  std::size_t emit_jump(op what, construct part) {
    return emit(what, 0, static_cast<std::uint32_t>(part));
  }
  void emit_request(const token& place, verb what, std::uint32_t a = 0, std::uint32_t b = 0);
  /// Makes a jump end at the next instruction.
  void land(std::size_t jump) { out_->instructions[jump].a = landing_ = here(); }
  std::uint32_t add_text(std::string_view text);
  void convert(const token& place, type from, type to);

  /// Reads a variable with its subscripts, and leaves its address.
  const variable& address();
  /// The variable that comes next, which is not taken.
  const variable& next_variable() const;
  /// Runs `body` with the cell `counter` from 1 up to what the cell `count` holds.
  template <class Body>
  void emit_counting(std::uint32_t counter, std::uint32_t count, Body body) {
    const std::size_t exit = open_counting(counter, count);
    body();
    close_counting(counter, exit);
  }
  /// Stores the value that `emit_value` leaves.
  template <class EmitValue>
  void emit_setting(std::uint32_t cell, EmitValue emit_value) {
    emit_push(cell);
    emit_value();
    emit(op::store_at);
  }

private:
  type conjunction();
  type negation();
  type comparison();
  type sum();
  type product();
  type signed_value();
  type value();
  type literal();
  type variable_value();
  std::optional<type> try_maths();
  type chance();
  type arithmetic(const token& sign, type left, type right);
  /// Goes on to the right side only if the left leaves the answer open.
  void emit_logic(const token& sign, type left);
  void require_number(const token& place, type found) const;
  void emit_extent(const extent& axis);
  /// The last instruction, if it is a constant that no jump passes.
  instruction* last_constant();
  std::size_t open_counting(std::uint32_t counter, std::uint32_t count);
  void close_counting(std::uint32_t counter, std::size_t exit);

  token_reader* tokens_;
  scope* names_;
  code* out_;
  std::uint32_t landing_ = 0;
};

}  // namespace ganglion::nil
