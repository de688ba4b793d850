#pragma once

#include <optional>

#include "nil/code/interpreter.hpp"

namespace ganglion::nil {

constexpr std::size_t nodes_max = 1'000'000;
constexpr std::size_t listed_items_max = 10'000'000;

/// One vector of a link statement.
struct given_list {
  role use;
  offset place;
  std::vector<std::string> links;
  std::vector<float> values;
  std::vector<std::size_t> row_ends;  ///< Of all rows but the last.

  std::size_t size() const { return links.size() + values.size(); }
};

/// What a link statement says of one node.
struct node_request {
  std::string function;
  offset place;
  std::vector<given_list> lists;
};

/// Such as "x", "x[2]" or "x[2:3]".
std::string link_name(std::string_view name, std::span<const std::int64_t> subscripts);

/// Carries out the requests of link statements' code.
class node_builder {
public:
  /// Returns the node that `request` completes, if it does. Throws `fault` past a limit.
  std::optional<node_request> carry_out(const instruction& request, const code& whole,
                                        operands& stack);

private:
  void add_links(const std::string& name, std::size_t subscripts, operands& stack);
  void count_items(double more);

  std::vector<given_list> lists_;
  double items_ = 0;
};

}  // namespace ganglion::nil
