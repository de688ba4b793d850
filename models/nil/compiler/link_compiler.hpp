#pragma once

#include <span>

#include "nil/compiler/statement_compiler.hpp"

namespace ganglion::nil {

/// Adds link statements. They become code that builds lists and makes nodes, so the network part
/// and `add` are the same thing, and `rep` and `construct` are loops.
class link_compiler : public statement_compiler {
public:
  using statement_compiler::statement_compiler;

  /// A simple one, a `rep` or a `construct`.
  void link_statement();

  /// The names, without subscripts, of the links in the statements so far.
  std::set<std::string, std::less<>> link_names;
  /// Where each statement names its function.
  std::vector<token> functions_used;

protected:
  type other_value() override;

private:
  struct index {
    std::string name;  ///< Empty for a `rep` whose index is yet to be met.
    std::uint32_t counter;
    std::uint32_t count;
  };

  /// Reads "[name = count]" or "[count]", and leaves the count in a cell.
  index read_index();
  /// Compiles `body` in a loop over `over`, whose name hides any variable meanwhile.
  template <class Body>
  void for_each_value(const index& over, Body body);
  void replication();
  void construction();
  void node();
  void vectors(role use);
  void bracketed_list(role use);
  void weight_list();
  void weight();
  void links();
  void links_over(std::span<const index> expanded);
  bool next_link_mentions(std::string_view name) const;

  std::vector<index> earlier_;   ///< Of a `construct`'s parts before the present one.
  std::vector<index> nameless_;  ///< Of the `rep`s that are open, and gave their index no name.
};

}  // namespace ganglion::nil
