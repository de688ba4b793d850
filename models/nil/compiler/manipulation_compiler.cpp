#include "nil/compiler/manipulation_compiler.hpp"

#include <array>

namespace ganglion::nil {

bool manipulation_compiler::try_other_statement() {
  using self = manipulation_compiler;
  static constexpr std::array<std::pair<std::string_view, void (self::*)()>, 16> commands{
      {{"input", &self::input},
       {"get", &self::get},
       {"getwt", &self::get},
       {"ldconst", &self::ldconst},
       {"output", &self::output},
       {"readst", &self::readst},
       {"read", &self::read},
       {"join", &self::join},
       {"delete", &self::cut},
       {"add", &self::add},
       {"rmv", &self::rmv},
       {"save", &self::save},
       {"load", &self::load},
       {"run_net", &self::run_net},
       {"stop", &self::stop},
       {"go", &self::go}}};
  if (starts_declaration(tokens())) {
    declarations();
    return true;
  }
  for (const auto& [word, compile] : commands) {
    if (tokens().accept(word)) {
      (this->*compile)();
      return true;
    }
  }
  return false;
}

type manipulation_compiler::other_value() {
  const token& first = tokens().peek();
  if (first.what == token::kind::text) {
    emit_request(first, verb::text, add_text(tokens().take().spelling));
    return type::text;
  }
  if (first.is("nde")) {
    const token& vector = node_element();
    emit_request(vector, verb::node_value, add_text(vector.spelling), 1);
    return type::real;
  }
  if (first.spelling == "eof" && tokens().peek(1).is("(")) {
    tokens().take();
    tokens().take();
    const token_reader::level deeper(tokens());
    expression_as(type::text);
    tokens().expect(")");
    emit_request(first, verb::is_at_end);
    return type::integer;
  }
  if (!link_names.contains(first.spelling)) {
    return link_compiler::other_value();
  }
  link();
  emit_request(first, verb::link_value);
  return type::real;
}

void manipulation_compiler::list_of(void (manipulation_compiler::*item)()) {
  do {
    (this->*item)();
  } while (tokens().accept(","));
  end_statement();
}

void manipulation_compiler::declarations() {
  for (const declaration& one : read_declarations(tokens())) {
    names().declare(tokens(), one.name, {.type = one.type, .axes = one.axes}, one.size());
  }
}

void manipulation_compiler::link() {
  const token& name = tokens().take_name("a link");
  std::uint32_t subscripts = 0;
  if (tokens().accept("[")) {
    const token_reader::level deeper(tokens());
    do {
      whole_number("a link's subscript");
    } while (++subscripts < 2 && tokens().accept(":"));
    tokens().expect("]");
  }
  emit_request(name, verb::link, add_text(name.spelling), subscripts);
}

void manipulation_compiler::node_number() {
  if (!tokens().accept("nde")) {
    tokens().expected("a node, such as nde[1]");
  }
  tokens().expect("[");
  const token_reader::level deeper(tokens());
  whole_number("a node's number");
  tokens().expect("]");
}

const token& manipulation_compiler::node_element() {
  node_number();
  tokens().expect(".");
  const token& vector = tokens().take_name("the name of one of the node's vectors");
  if (tokens().accept("[")) {
    const token_reader::level deeper(tokens());
    whole_number("an index");
    tokens().expect("]");
  } else {
    emit_push(1);
  }
  return vector;
}

// A name that is no variable is the file's own, as the thesis writes it.
void manipulation_compiler::file_name() {
  const token& first = tokens().peek();
  if (first.what != token::kind::name || names().find(first.spelling) != nullptr) {
    return expression_as(type::text);
  }
  std::string name(tokens().take().spelling);
  while (tokens().accept(".")) {
    name.append(".").append(tokens().take_name("the rest of a file's name").spelling);
  }
  emit_request(first, verb::text, add_text(name));
}

void manipulation_compiler::input() {
  list_of(&manipulation_compiler::one_input);
}

void manipulation_compiler::one_input() {
  const token& name = tokens().peek();
  link();
  tokens().expect("=");
  expression_as(type::real);
  emit_request(name, verb::input);
}

void manipulation_compiler::get() {
  list_of(&manipulation_compiler::one_get);
}

// The grammar spells `getwt` as `get`, so what follows tells them apart.
void manipulation_compiler::one_get() {
  const std::uint32_t start = here();
  const variable& changed = target();
  tokens().expect("=");
  const token& first = tokens().peek();
  if (first.is("nde")) {
    const token& vector = node_element();
    emit_request(vector, verb::node_value, add_text(vector.spelling));
  } else {
    link();
    emit_request(first, verb::get, start);
  }
  convert(first, type::real, changed.type);
  emit(op::store_at);
}

void manipulation_compiler::ldconst() {
  list_of(&manipulation_compiler::one_ldconst);
}

void manipulation_compiler::one_ldconst() {
  const token& vector = node_element();
  tokens().expect("=");
  expression_as(type::real);
  emit_request(vector, verb::set_node_value, add_text(vector.spelling));
}

void manipulation_compiler::output() {
  const token& word = tokens().last();
  if (tokens().accept("readst")) {
    return statuses(verb::print_status);
  }
  for (bool goes_on = !tokens().peek().is(";") && !tokens().is_at_end(); goes_on;) {
    const type found = expression();
    emit_request(word, verb::print, static_cast<std::uint32_t>(found));
    // The grammar has no comma between a quotation and a variable.
    goes_on =
        tokens().accept(",") ||
        (tokens().last().what == token::kind::text && tokens().peek().what == token::kind::name &&
         tokens().peek().place < tokens().text()->end_of_line(tokens().last().place));
  }
  emit_request(word, verb::end_line);
  end_statement();
}

void manipulation_compiler::readst() {
  statuses(verb::read_status);
}

void manipulation_compiler::statuses(verb use) {
  if (tokens().accept("all")) {
    return emit_request(tokens().last(), use);
  }
  do {
    const token& first = tokens().peek();
    node_number();
    emit_request(first, use, 0, 1);
  } while (tokens().accept(","));
  end_statement();
}

void manipulation_compiler::read() {
  const bool is_bracketed = tokens().accept("(");
  const std::uint32_t file = names().reserve(1);
  emit_setting(file, [&] { file_name(); });
  tokens().accept(",");
  const token& kind = tokens().peek();
  if (kind.what != token::kind::integer || kind.number > 3) {
    tokens().expected(
        "the type of data: 0 for ints, 1 for reals, 2 for characters or 3 for strings");
  }
  tokens().take();
  tokens().accept(",");
  do {
    one_reading(static_cast<type>(kind.number), file);
  } while (tokens().accept(","));
  if (is_bracketed) {
    tokens().expect(")");
  }
  end_statement();
}

// An array without an index is filled whole.
void manipulation_compiler::one_reading(type wanted, std::uint32_t file) {
  const token& name = tokens().peek();
  const variable& changed = next_variable();
  const auto fill_address = [&] {
    emit(op::load, file);
    emit_request(name, verb::read, static_cast<std::uint32_t>(wanted));
    convert(name, wanted, changed.type);
    emit(op::store_at);
  };
  if (changed.axes.empty() || tokens().peek(1).is("[")) {
    target();
    return fill_address();
  }
  tokens().take();
  const std::uint32_t counter = names().reserve(1);
  const std::uint32_t count = names().reserve(1);
  emit_setting(count, [&] { emit_push(changed.size); });
  emit_counting(counter, count, [&] {
    emit(op::load, counter);
    emit(op::element, changed.first, changed.size);
    fill_address();
  });
}

void manipulation_compiler::join() {
  const token& name = tokens().peek();
  link();
  link_names.emplace(name.spelling);
  tokens().expect("(");
  node_number();
  if (!tokens().accept(",")) {
    tokens().expect(".");
  }
  const token& vector = tokens().take_name("the name of one of the node's input vectors");
  const bool has_index = tokens().accept("[");
  if (has_index) {
    whole_number("an index");
    tokens().expect("]");
  }
  tokens().expect(")");
  emit_request(vector, verb::join, add_text(vector.spelling), has_index ? 1 : 0);
  end_statement();
}

void manipulation_compiler::cut() {
  const token& name = tokens().peek();
  link();
  tokens().expect("(");
  const bool is_at_reader = tokens().accept(",");
  node_number();
  tokens().accept(",");
  tokens().expect(")");
  emit_request(name, is_at_reader ? verb::cut_at_reader : verb::cut_at_writer);
  end_statement();
}

void manipulation_compiler::add() {
  link_statement();
}

void manipulation_compiler::rmv() {
  do {
    const token& first = tokens().peek();
    node_number();
    emit_request(first, verb::remove);
  } while (tokens().accept(","));
  end_statement();
}

void manipulation_compiler::save() {
  const token& first = tokens().peek();
  file_name();
  emit_request(first, verb::save);
  end_statement();
}

// The thesis names the target machine, as in "load -1". Here a saved net fits any.
void manipulation_compiler::load() {
  if (tokens().accept("-")) {
    tokens().take();
  }
  const token& first = tokens().peek();
  file_name();
  emit_request(first, verb::load);
  end_statement();
}

void manipulation_compiler::run_net() {
  emit_request(tokens().last(), verb::run_net, here());
}

void manipulation_compiler::stop() {
  emit_request(tokens().last(), verb::stop);
}

void manipulation_compiler::go() {
  emit_request(tokens().last(), verb::go);
}

}  // namespace ganglion::nil
