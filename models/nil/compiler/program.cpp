#include "nil/compiler/program.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>
#include <ganglion/random.hpp>

#include "nil/compiler/library.hpp"
#include "nil/compiler/manipulation_compiler.hpp"

namespace ganglion::nil {

namespace {

class node_lister final : public surroundings {
public:
  explicit node_lister(std::uint64_t seed) : random_(seed, "nil weights") {}

  float draw() override { return random_.uniform({.moment = draws_++}); }

  void carry_out(const instruction& request, const code& whole, operands& stack) override {
    if (auto node = builder_.carry_out(request, whole, stack)) {
      nodes.push_back(std::move(*node));
    }
    if (nodes.size() > nodes_max) {
      throw fault{fmt::format("a program may have up to {} nodes", with_commas(nodes_max))};
    }
  }

  std::vector<node_request> nodes;

private:
  randomness random_;
  std::uint64_t draws_ = 0;
  node_builder builder_;
};

std::vector<node_request> expand(const code& statements, std::size_t cells, std::uint64_t seed) {
  node_lister lister(seed);
  std::vector<double> memory(cells);
  operands stack;
  try {
    interpret(statements, 0, memory, stack, lister);
  } catch (const run_error& error) {
    throw input_error(error.what());
  }
  return std::move(lister.nodes);
}

void add_function(std::vector<function>& functions, token_reader& tokens) {
  const token& name = tokens.peek(1);
  if (std::ranges::count(functions, name.spelling, &function::name) > 0) {
    tokens.refuse(name, "the function " + excerpt(name.spelling) + " is defined twice");
  }
  functions.push_back(compile_function(tokens));
}

[[noreturn]] void refuse_unknown_function(const token_reader& tokens, const token& name,
                                          const std::vector<function>& known,
                                          std::string_view remark) {
  std::vector<std::string> names;
  std::ranges::transform(known, std::back_inserter(names), &function::name);
  tokens.refuse(name, fmt::format("there is no function {}{}; {}", excerpt(name.spelling), remark,
                                  suggest(name.spelling, names)));
}

void borrow_from_library(program& whole, const token_reader& tokens,
                         const std::vector<token>& used) {
  std::vector<function> spare;
  for (const token& name : used) {
    if (whole.function_named(name.spelling)) {
      continue;
    }
    if (spare.empty()) {
      spare = compile_functions(library());
    }
    const auto found = std::ranges::find(spare, name.spelling, &function::name);
    if (found == spare.end()) {
      spare.insert(spare.begin(), whole.functions.begin(), whole.functions.end());
      refuse_unknown_function(tokens, name, spare, "");
    }
    whole.functions.push_back(*found);
  }
}

/// Capacities depend on the lists, which are known only now, so each function is laid out again.
void fit_functions(program& whole) {
  whole.lengths.resize(whole.functions.size());
  for (const node_request& node : whole.nodes) {
    auto& lengths = whole.lengths[*whole.function_named(node.function)];
    lengths.resize(std::max(lengths.size(), node.lists.size()));
    for (std::size_t index = 0; index < node.lists.size(); ++index) {
      lengths[index] = std::max(lengths[index], node.lists[index].size());
    }
  }
  for (std::size_t index = 0; index < whole.functions.size(); ++index) {
    function& fitted = whole.functions[index];
    token_reader tokens(fitted.body.origin, fitted.first, fitted.end);
    fitted = compile_function(tokens, whole.lengths[index]);
  }
}

void read_network_part(program& whole, token_reader& tokens, std::uint64_t seed) {
  scope indices;
  code statements{whole.origin};
  link_compiler compiler(tokens, indices, statements);
  const token* const first = &tokens.peek();
  while (!tokens.peek().is("begin") && !tokens.peek().is("end") && !tokens.is_at_end()) {
    if (tokens.peek().is("fun")) {
      add_function(whole.functions, tokens);
    } else if (!tokens.accept(";")) {
      compiler.link_statement();
    }
  }
  compiler.emit(op::halt);
  for (const token& each : std::span(first, &tokens.peek())) {
    whole.network_hash = hash_bytes(std::as_bytes(std::span(each.spelling)), whole.network_hash);
  }
  borrow_from_library(whole, tokens, compiler.functions_used);
  whole.link_names = std::move(compiler.link_names);
  whole.nodes = expand(statements, indices.cells, seed);
  if (whole.nodes.empty()) {
    tokens.refuse(*first,
                  "the network has no node; add a link statement, such as sum([a, b]) -> ([c])");
  }
  fit_functions(whole);
}

/// Each gets a layer, so nets that differ in them cannot load each other.
void borrow_for_adding(program& whole, const token_reader& tokens, const std::vector<token>& used) {
  const std::size_t known = whole.functions.size();
  borrow_from_library(whole, tokens, used);
  for (const function& each : std::span(whole.functions).subspan(known)) {
    whole.network_hash = hash_bytes(std::as_bytes(std::span(each.name)), whole.network_hash);
  }
  whole.lengths.resize(whole.functions.size());
}

/// Once the net is built, it has no room for a further function.
code read_commands(program& whole, token_reader& tokens, bool is_built) {
  code commands{tokens.text()};
  scope variables = whole.variables;  // A line with an error declares nothing.
  manipulation_compiler compiler(tokens, variables, commands);
  compiler.link_names = whole.link_names;
  compiler.statements();
  compiler.emit(op::halt);
  if (!is_built) {
    borrow_for_adding(whole, tokens, compiler.functions_used);
  }
  for (const token& name : compiler.functions_used) {
    if (!whole.function_named(name.spelling)) {
      refuse_unknown_function(tokens, name, whole.functions, " that the program defines or uses");
    }
  }
  whole.variables = std::move(variables);
  whole.link_names = std::move(compiler.link_names);
  return commands;
}

}  // namespace

std::optional<std::size_t> program::function_named(std::string_view name) const {
  const auto found = std::ranges::find(functions, name, &function::name);
  return found != functions.end() ? std::optional<std::size_t>(found - functions.begin())
                                  : std::nullopt;
}

std::shared_ptr<const source> make_source(std::string name, std::string_view text) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  return std::make_shared<const source>(source{std::move(name), std::string(text)});
}

program compile_program(std::shared_ptr<const source> text, std::uint64_t seed) {
  token_reader tokens(text);
  program whole{.origin = std::move(text), .manipulation = {.instructions = {{op::halt}}}};
  if (!tokens.accept("begin")) {
    tokens.expected(R"~('begin' (a file of functions alone is for a layer with unit = "nil"))~");
  }
  read_network_part(whole, tokens, seed);
  if (tokens.accept("begin")) {
    whole.manipulation = read_commands(whole, tokens, false);
    if (!tokens.accept("end")) {
      tokens.expected("a statement or 'end'");
    }
    tokens.accept(";");
  }
  tokens.expect("end");
  tokens.accept(".");
  if (!tokens.is_at_end()) {
    tokens.expected("nothing after the program's end");
  }
  return whole;
}

code compile_commands(std::shared_ptr<const source> text, program& whole) {
  token_reader tokens(std::move(text));
  code commands = read_commands(whole, tokens, true);
  if (!tokens.is_at_end()) {
    tokens.expected("a statement");
  }
  return commands;
}

std::vector<function> compile_functions(std::shared_ptr<const source> text) {
  token_reader tokens(std::move(text));
  const bool is_program = tokens.peek().is("begin");
  std::vector<function> functions;
  while (!tokens.is_at_end()) {
    if (tokens.peek().is("fun") || !is_program) {
      add_function(functions, tokens);
    } else {
      tokens.take();
    }
  }
  return functions;
}

}  // namespace ganglion::nil
