#include "nil/compiler/link_compiler.hpp"

#include <algorithm>

namespace ganglion::nil {

void link_compiler::link_statement() {
  if (tokens().accept("rep")) {
    replication();
  } else if (tokens().accept("construct")) {
    construction();
  } else {
    node();
  }
}

link_compiler::index link_compiler::read_index() {
  index read{"", names().reserve(1), names().reserve(1)};
  tokens().expect("[");
  if (tokens().peek(1).is("=")) {
    read.name = tokens().take_name("an index's name").spelling;
    tokens().take();
  }
  emit_setting(read.count, [&] { whole_number("a number of nodes"); });
  tokens().expect("]");
  return read;
}

template <class Body>
void link_compiler::for_each_value(const index& over, Body body) {
  auto& variables = names().variables;
  auto hidden = variables.extract(over.name);
  if (over.name.empty()) {
    nameless_.push_back(over);
  } else {
    variables[over.name] = {type::integer, role::dimension, over.counter};
  }
  emit_counting(over.counter, over.count, body);
  variables.erase(over.name.empty() ? nameless_.back().name : over.name);
  if (over.name.empty()) {
    nameless_.pop_back();
  }
  variables.insert(std::move(hidden));
}

// In "rep[3] f(x[i]) -> (y[i + 1])", the index is the first name that means nothing else.
type link_compiler::other_value() {
  const auto open = std::ranges::find(nameless_, "", &index::name);
  const token& name = tokens().peek();
  if (open == nameless_.end() || name.what != token::kind::name || tokens().peek(1).is("(")) {
    refuse_unknown_name();
  }
  open->name = tokens().take().spelling;
  names().variables[open->name] = {type::integer, role::dimension, open->counter};
  emit(op::load, open->counter);
  return type::integer;
}

void link_compiler::replication() {
  const token_reader::level deeper(tokens());
  for_each_value(read_index(), [&] { link_statement(); });
}

void link_compiler::construction() {
  tokens().expect("(");
  do {
    const token& first = tokens().peek();
    const index own = read_index();
    if (own.name.empty() || std::ranges::count(earlier_, own.name, &index::name) > 0) {
      tokens().refuse(first, "each part of a construct needs an index of its own, as in [i = 2]");
    }
    for_each_value(own, [&] { node(); });
    earlier_.push_back(own);
  } while (tokens().accept(":"));
  tokens().expect(")");
  earlier_.clear();
}

void link_compiler::node() {
  const token& function = tokens().take_name("a function's name");
  functions_used.push_back(function);
  tokens().expect("(");
  if (!tokens().peek().is(":") && !tokens().peek().is(")")) {
    vectors(role::input);
  }
  if (tokens().accept(":")) {
    tokens().accept(":");  // The thesis's grammar has two.
    vectors(role::weight);
  }
  tokens().expect(")");
  tokens().expect("->");
  tokens().expect("(");
  if (!tokens().peek().is(")")) {
    vectors(role::output);
  }
  tokens().expect(")");
  emit_request(function, verb::make_node, add_text(function.spelling));
}

void link_compiler::vectors(role use) {
  do {
    emit_request(tokens().peek(), verb::open_list, static_cast<std::uint32_t>(use));
    if (use == role::weight) {
      weight_list();
    } else if (tokens().peek().is("[")) {
      bracketed_list(use);
    } else {
      links();
    }
  } while (tokens().accept(","));
}

void link_compiler::bracketed_list(role use) {
  tokens().expect("[");
  for (bool goes_on = !tokens().peek().is("]"); goes_on;) {
    use == role::weight ? weight() : links();
    goes_on = tokens().accept(",");
    if (!goes_on && tokens().accept(";")) {
      emit_request(tokens().last(), verb::next_row);
      goes_on = true;
    }
  }
  tokens().expect("]");
}

// "3 * rnd[0-1]" is three values, each drawn anew.
void link_compiler::weight_list() {
  const auto once = [&] { tokens().peek().is("[") ? bracketed_list(role::weight) : weight(); };
  if (tokens().peek().what != token::kind::integer || !tokens().peek(1).is("*")) {
    return once();
  }
  const std::uint32_t count = names().reserve(1);
  emit_setting(count, [&] { emit_push(tokens().take().number); });
  tokens().take();
  emit_counting(names().reserve(1), count, once);
}

void link_compiler::weight() {
  const token& first = tokens().peek();
  expression_as(type::real);
  emit_request(first, verb::add_value);
}

bool link_compiler::next_link_mentions(std::string_view name) const {
  for (std::size_t ahead = 1, depth = 0;; ++ahead) {
    const token& next = tokens().peek(ahead);
    depth += next.is("[") ? 1 : 0;
    if (depth == 0 || next.what == token::kind::end || (next.is("]") && --depth == 0)) {
      return false;
    }
    if (next.what == token::kind::name && next.spelling == name) {
      return true;
    }
  }
}

// The index of an earlier part of a construct stands for all its values.
void link_compiler::links() {
  std::vector<index> expanded;
  for (const index& each : earlier_) {
    if (next_link_mentions(each.name)) {
      expanded.push_back(each);
    }
  }
  links_over(expanded);
}

void link_compiler::links_over(std::span<const index> expanded) {
  const token_reader::level deeper(tokens());
  if (!expanded.empty()) {
    return for_each_value(expanded.front(), [&] { links_over(expanded.subspan(1)); });
  }
  const token& name = tokens().take_name("a link");
  link_names.emplace(name.spelling);
  std::uint32_t subscripts = 0;
  if (tokens().accept("[")) {
    do {
      whole_number("a link's subscript");
      tokens().accept("..") ? whole_number("a link's subscript")
                            : static_cast<void>(emit(op::duplicate));
    } while (++subscripts < 2 && tokens().accept(":"));
    tokens().expect("]");
  }
  emit_request(name, verb::add_links, add_text(name.spelling), subscripts);
}

}  // namespace ganglion::nil
