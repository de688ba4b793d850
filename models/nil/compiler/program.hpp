#pragma once

#include "nil/compiler/function.hpp"
#include "nil/net/node_builder.hpp"

namespace ganglion::nil {

/// A whole NIL program, compiled, with its link statements expanded.
struct program {
  std::shared_ptr<const source> origin;
  std::vector<function> functions;  ///< Its own, and those of the library that its nodes use.
  /// By function: the longest list that the nodes give each parameter.
  std::vector<std::vector<std::size_t>> lengths;
  std::vector<node_request> nodes;
  std::set<std::string, std::less<>> link_names;  ///< Without subscripts.
  /// Of the tokens of the network part. Programs that have the same can load each other's nets.
  std::uint64_t network_hash = 0;
  scope variables;
  code manipulation;

  std::optional<std::size_t> function_named(std::string_view name) const;
};

/// Drops a byte-order mark.
std::shared_ptr<const source> make_source(std::string name, std::string_view text);

// Each of these throws `input_error`.

program compile_program(std::shared_ptr<const source> text, std::uint64_t seed);

/// Statements of the manipulation part, which may declare more of `whole`'s variables.
code compile_commands(std::shared_ptr<const source> text, program& whole);

/// Every function in a text, which may be a whole program or hold nothing else.
std::vector<function> compile_functions(std::shared_ptr<const source> text);

}  // namespace ganglion::nil
