#include "nil/compiler/expression_compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <ganglion/detail/wording.hpp>

#include "nil/code/maths_functions.hpp"

namespace ganglion::nil {

namespace {

constexpr std::array<std::pair<std::string_view, op>, 6> relations{{{"<", op::less},
                                                                    {"<=", op::less_or_equal},
                                                                    {">", op::greater},
                                                                    {">=", op::greater_or_equal},
                                                                    {"=", op::equal},
                                                                    {"<>", op::unequal}}};

}  // namespace

std::size_t expression_compiler::emit(op what, std::uint32_t a, std::uint32_t b) {
  emit_at(tokens_->peek(), what, a, b);
  return here() - 1;
}

void expression_compiler::emit_at(const token& place, op what, std::uint32_t a, std::uint32_t b) {
  out_->instructions.push_back({.what = what, .a = a, .b = b, .place = place.place});
}

void expression_compiler::emit_push(double number, type kind) {
  out_->instructions.push_back(
      {.what = op::push, .b = static_cast<std::uint32_t>(kind), .number = number});
}

void expression_compiler::emit_request(const token& place, verb what, std::uint32_t a,
                                       std::uint32_t b) {
  out_->instructions.push_back({op::request, what, a, b, place.place});
}

std::uint32_t expression_compiler::add_text(std::string_view text) {
  out_->texts.emplace_back(text);
  return static_cast<std::uint32_t>(out_->texts.size() - 1);
}

instruction* expression_compiler::last_constant() {
  instruction& last = out_->instructions.back();
  return last.what == op::push && landing_ < here() ? &last : nullptr;
}

std::size_t expression_compiler::open_counting(std::uint32_t counter, std::uint32_t count) {
  emit_setting(counter, [&] { emit_push(1); });
  emit(op::load, counter);
  emit(op::load, count);
  emit(op::less_or_equal);
  return emit(op::jump_if_zero);
}

void expression_compiler::close_counting(std::uint32_t counter, std::size_t exit) {
  emit_setting(counter, [&] {
    emit(op::load, counter);
    emit_push(1);
    emit(op::add_integers);
  });
  constexpr std::uint32_t test_length = 3;
  emit(op::jump, static_cast<std::uint32_t>(exit) - test_length);
  land(exit);
}

void expression_compiler::require_number(const token& place, type found) const {
  if (found == type::text) {
    tokens_->refuse(place, "this takes a number, and not a string");
  }
}

void expression_compiler::convert(const token& place, type from, type to) {
  if (to != type::text) {
    require_number(place, from);
  } else if (from != type::text) {
    tokens_->refuse(place, "this takes a string, such as \"net.ckpt\"");
  }
  if ((from == type::real) != (to == type::real)) {
    emit_at(place, to == type::real ? op::to_real : op::to_integer);
  }
}

void expression_compiler::expression_as(type wanted) {
  const token& first = tokens_->peek();
  convert(first, expression(), wanted);
}

void expression_compiler::whole_number(std::string_view use) {
  const token& first = tokens_->peek();
  if (const type found = expression(); found == type::real || found == type::text) {
    tokens_->refuse(first,
                    fmt::format("{} must be an int; round or floor makes one of a real", use));
  }
}

void expression_compiler::emit_logic(const token& sign, type left) {
  require_number(sign, left);
  const auto right_side = [&] {
    require_number(sign, sign.is("and") ? negation() : conjunction());
    emit(op::is_zero);
  };
  if (sign.is("xor")) {
    emit(op::is_zero);
    right_side();
    emit(op::unequal);
    return;
  }
  if (sign.is("or")) {
    emit(op::is_zero);
  }
  const construct part = sign.is("or") ? construct::disjunction : construct::conjunction;
  const std::size_t to_shortcut = emit_jump(op::jump_if_zero, part);
  right_side();
  emit(op::is_zero);
  const std::size_t to_end = emit_jump(op::jump, part);
  land(to_shortcut);
  emit_push(sign.is("or") ? 1 : 0);
  land(to_end);
}

type expression_compiler::expression() {
  type left = conjunction();
  for (; tokens_->accept("or") || tokens_->accept("xor"); left = type::integer) {
    emit_logic(tokens_->last(), left);
  }
  return left;
}

type expression_compiler::conjunction() {
  type left = negation();
  for (; tokens_->accept("and"); left = type::integer) {
    emit_logic(tokens_->last(), left);
  }
  return left;
}

type expression_compiler::negation() {
  if (!tokens_->accept("not")) {
    return comparison();
  }
  const token& sign = tokens_->last();
  const token_reader::level deeper(*tokens_);
  require_number(sign, negation());
  emit(op::is_zero);
  return type::integer;
}

type expression_compiler::comparison() {
  const type left = sum();
  for (const auto& [spelling, relation] : relations) {
    if (tokens_->accept(spelling)) {
      const token& sign = tokens_->last();
      const type right = sum();
      if (left != right || (relation != op::equal && relation != op::unequal)) {
        require_number(sign, left);
        require_number(sign, right);
      }
      emit(relation);
      return type::integer;
    }
  }
  return left;
}

type expression_compiler::arithmetic(const token& sign, type left, type right) {
  require_number(sign, left);
  require_number(sign, right);
  const bool is_real = left == type::real || right == type::real;
  const auto first = static_cast<std::size_t>(is_real ? op::add_reals : op::add_integers);
  emit_at(sign, static_cast<op>(first + std::string_view("+-*/").find(sign.spelling)));
  return is_real ? type::real : type::integer;
}

type expression_compiler::sum() {
  type left = product();
  while (tokens_->accept("+") || tokens_->accept("-")) {
    const token& sign = tokens_->last();
    left = arithmetic(sign, left, product());
  }
  return left;
}

type expression_compiler::product() {
  type left = signed_value();
  while (tokens_->accept("*") || tokens_->accept("/")) {
    const token& sign = tokens_->last();
    left = arithmetic(sign, left, signed_value());
  }
  return left;
}

type expression_compiler::signed_value() {
  if (!tokens_->accept("-") && !tokens_->accept("+")) {
    return value();
  }
  const token& sign = tokens_->last();
  const token_reader::level deeper(*tokens_);
  const type found = signed_value();
  require_number(sign, found);
  if (sign.is("-")) {
    emit_at(sign, op::negate);
  }
  if (found != type::real) {
    emit_at(sign, op::to_integer);
  }
  return found == type::real ? found : type::integer;
}

type expression_compiler::value() {
  const token& first = tokens_->peek();
  if (tokens_->accept("(")) {
    const token_reader::level deeper(*tokens_);
    const type found = expression();
    tokens_->expect(")");
    return found;
  }
  if (first.is("rnd")) {
    return chance();
  }
  if (first.what != token::kind::name && first.what != token::kind::keyword) {
    return literal();
  }
  if (const auto found = try_maths()) {
    return *found;
  }
  return names_->find(first.spelling) != nullptr ? variable_value() : other_value();
}

type expression_compiler::literal() {
  const token::kind what = tokens_->peek().what;
  if (what == token::kind::text) {
    return other_value();
  }
  if (what == token::kind::symbol || what == token::kind::end) {
    tokens_->expected("a value");
  }
  const type number = what == token::kind::real ? type::real : type::integer;
  emit_push(tokens_->take().number, number);
  return what == token::kind::character ? type::character : number;
}

type expression_compiler::other_value() {
  refuse_unknown_name();
}

void expression_compiler::refuse_unknown_name() const {
  const token& name = tokens_->peek();
  if (name.what != token::kind::name) {
    tokens_->expected("a number or a variable");
  }
  std::vector<std::string> known = names_->names();
  if (tokens_->peek(1).is("(")) {
    known.clear();
    for (const maths_function& function : maths_functions) {
      known.emplace_back(function.name);
    }
  }
  tokens_->refuse(name, fmt::format("{} is not declared{}", excerpt(name.spelling),
                                    known.empty() ? "" : "; " + suggest(name.spelling, known)));
}

type expression_compiler::variable_value() {
  const type found = address().type;
  if (instruction* constant = last_constant()) {
    *constant = {.what = op::load, .a = static_cast<std::uint32_t>(constant->number)};
  } else {
    emit(op::load_at);
  }
  return found;
}

const variable& expression_compiler::next_variable() const {
  const variable* found =
      tokens_->peek().what == token::kind::name ? names_->find(tokens_->peek().spelling) : nullptr;
  if (found == nullptr) {
    refuse_unknown_name();
  }
  return *found;
}

void expression_compiler::emit_extent(const extent& axis) {
  if (axis.name.empty()) {
    emit_push(static_cast<double>(axis.fixed));
  } else {
    emit(op::load, axis.cell);
  }
}

const variable& expression_compiler::address() {
  const variable& found = next_variable();
  const token& name = tokens_->take();
  if (found.axes.empty() == tokens_->accept("[")) {
    tokens_->refuse(name,
                    excerpt(name.spelling) +
                        (found.axes.empty() ? " is no array" : " is an array; give an index"));
  }
  if (found.axes.empty()) {
    emit_push(found.first);
    return found;
  }
  const token_reader::level deeper(*tokens_);
  whole_number("an index");
  // A vector of two dimensions may also be indexed straight through, as guards do.
  if (found.axes.size() == 2 && (found.role == role::local || tokens_->peek().is(":"))) {
    tokens_->expect(":");
    whole_number("an index");
    emit_extent(found.axes[0]);
    emit_extent(found.axes[1]);
    emit_at(name, op::flatten);
  } else if (found.has_spare_cells) {
    emit_extent(found.axes[0]);
    if (found.axes.size() == 2) {
      emit_extent(found.axes[1]);
      emit_at(name, op::multiply_integers);
    }
    emit_at(name, op::confine);
  }
  tokens_->expect("]");
  if (instruction* index = last_constant();
      index != nullptr && index->number >= 1 && index->number <= found.size) {
    index->number += found.first - 1.0;
  } else {
    emit_at(name, op::element, found.first, found.size);
  }
  return found;
}

std::optional<type> expression_compiler::try_maths() {
  const token& name = tokens_->peek();
  const std::span all = maths_functions;
  const auto function = std::ranges::find(all, name.spelling, &maths_function::name);
  if (function == all.end() || !tokens_->peek(1).is("(")) {
    return std::nullopt;
  }
  tokens_->take();
  tokens_->take();
  const token_reader::level deeper(*tokens_);
  bool is_real = function->result == maths_function::gives::real;
  for (std::size_t argument = 1; argument <= function->arity; ++argument) {
    const type found = expression();
    require_number(name, found);
    is_real |= found == type::real && function->result != maths_function::gives::integer;
    tokens_->expect(argument < function->arity ? "," : ")");
  }
  emit(op::maths, static_cast<std::uint32_t>(function - all.begin()));
  emit_at(name, is_real ? op::to_real : op::to_integer);
  return is_real ? type::real : type::integer;
}

// The thesis parts the bounds with a dash, so each is one value, with perhaps a sign.
type expression_compiler::chance() {
  const token& name = tokens_->take();
  const bool is_square = tokens_->accept("[");
  if (!is_square) {
    tokens_->expect("(");
  }
  const token_reader::level deeper(*tokens_);
  require_number(name, product());
  if (!tokens_->accept("-") && !tokens_->accept("..") && !tokens_->accept(",")) {
    tokens_->expected("'-' and the upper bound, as in rnd[0-1]");
  }
  require_number(name, product());
  tokens_->expect(is_square ? "]" : ")");
  emit(op::chance);
  emit(op::to_real);
  return type::real;
}

}  // namespace ganglion::nil
