#include "nil/compiler/statement_compiler.hpp"

#include <ganglion/detail/wording.hpp>

namespace ganglion::nil {

// `emit` is no keyword, so a variable may have that name.
bool statement_compiler::try_other_statement() {
  const token& word = tokens().peek();
  if (word.spelling != "emit" || word.what != token::kind::name ||
      names().find("emit") != nullptr) {
    return false;
  }
  emit_at(tokens().take(), op::emit);
  end_statement();
  return true;
}

void statement_compiler::statements() {
  while (try_statement()) {
  }
}

bool statement_compiler::try_statement() {
  if (try_other_statement() || tokens().accept(";")) {
    return true;
  }
  if (tokens().accept("if")) {
    choice();
  } else if (tokens().accept("do")) {
    repetition();
  } else if (tokens().accept("skip")) {
    end_statement();
  } else if (tokens().peek().what == token::kind::name) {
    assignment();
  } else {
    return false;
  }
  return true;
}

// The last of a block, or of a line at the shell, needs no semicolon.
void statement_compiler::end_statement() {
  const token& next = tokens().peek();
  if (!tokens().is_at_end() && !next.is("}") && !next.is("fi") && !next.is("od") &&
      !next.is("end") && !next.is("->")) {
    tokens().expect(";");
  }
}

const variable& statement_compiler::target() {
  const token& name = tokens().peek();
  const variable& changed = address();
  if (changed.role == role::input || changed.role == role::dimension) {
    tokens().refuse(
        name, excerpt(name.spelling) +
                  (changed.role == role::input ? " is an input" : " is the length of a vector") +
                  ", so it cannot be assigned; use another variable");
  }
  if (changed.role == role::output) {
    assigned_outputs_.insert(changed.first);
  }
  return changed;
}

void statement_compiler::assignment() {
  const variable& changed = target();
  tokens().expect(":=");
  expression_as(changed.type);
  emit(op::store_at);
  end_statement();
}

std::size_t statement_compiler::condition(construct part) {
  const token& first = tokens().peek();
  if (expression() == type::text) {
    tokens().refuse(first, "a string is no condition");
  }
  tokens().expect("->");
  return emit_jump(op::jump_if_zero, part);
}

void statement_compiler::inner_statements() {
  const token_reader::level deeper(tokens());
  statements();
}

void statement_compiler::choice() {
  std::vector<std::size_t> to_end;
  for (bool has_condition = true; has_condition;) {
    const std::size_t to_next = condition(construct::branch);
    inner_statements();
    to_end.push_back(emit_jump(op::jump, construct::branch));
    land(to_next);
    if (!tokens().accept("->")) {
      break;
    }
    tokens().expect("->");
    has_condition = tokens().peek().is("(");
    if (!has_condition) {
      inner_statements();
    }
  }
  tokens().expect("fi");
  for (const std::size_t jump : to_end) {
    land(jump);
  }
}

void statement_compiler::repetition() {
  const token& word = tokens().last();
  const std::uint32_t start = here();
  const std::size_t exit = condition(construct::loop);
  inner_statements();
  tokens().expect("od");
  emit_at(word, op::loop, start);
  land(exit);
}

}  // namespace ganglion::nil
