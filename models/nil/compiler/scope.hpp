#pragma once

#include <map>
#include <optional>
#include <utility>

#include "nil/code/code.hpp"
#include "nil/syntax/token_reader.hpp"

namespace ganglion::nil {

constexpr std::size_t cells_max = 10'000'000;

/// How long an array is along one axis.
struct extent {
  std::size_t fixed = 0;
  std::string name;        ///< Of the dimension that holds it, if it is not fixed.
  std::uint32_t cell = 0;  ///< That dimension's.
};

struct variable {
  nil::type type = type::real;
  nil::role role = role::local;
  std::uint32_t first = 0;
  std::uint32_t size = 1;
  std::vector<extent> axes;  ///< None for a scalar. Cells lie row by row.
  /// Whether `size` includes room for joins, which no index may reach until they fill it.
  bool has_spare_cells = false;
};

/// Names, and the cells that they stand for.
struct scope {
  std::map<std::string, variable, std::less<>> variables;
  std::uint32_t cells = 0;

  /// Cells that have no name.
  std::uint32_t reserve(std::size_t count) {
    return std::exchange(cells, cells + static_cast<std::uint32_t>(count));
  }
  /// Gives it cells. Throws `input_error` at `name` if that is taken, or they would be too many.
  const variable& declare(const token_reader& tokens, const token& name, variable shape,
                          std::size_t size);
  const variable* find(std::string_view name) const;
  std::vector<std::string> names() const;
};

struct declaration {
  token name;
  nil::type type;
  std::vector<extent> axes;

  std::size_t size() const;
};

bool starts_declaration(const token_reader& tokens);

/// Reads as many as there are, such as "int i, j; real a[3], b[2:2];".
std::vector<declaration> read_declarations(token_reader& tokens);

}  // namespace ganglion::nil
