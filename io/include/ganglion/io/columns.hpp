#pragma once

#include <ganglion/io/table.hpp>

namespace ganglion {

/// The keys that say what each column is for. Each names columns, or numbers them from 1.
struct column_keys {
  const setting* label = nullptr;
  const setting* columns = nullptr;
  const setting* ignore = nullptr;
  const setting* categories = nullptr;
};

struct column_roles {
  std::vector<std::size_t> inputs;
  std::vector<std::size_t> labels;
  /// For each column of `inputs`. One that has some gives an input for each, and any other just
  /// one.
  std::vector<std::vector<std::string>> categories;

  /// The column of each input.
  std::vector<std::size_t> input_columns() const;
  /// Those that give the inputs from `first` up to `end`, and no labels.
  column_roles part(std::size_t first, std::size_t end) const;
};

/// The column that a name or a number from 1 stands for. `names` may be empty.
std::size_t find_column(const table& file, const std::vector<std::string>& names,
                        const setting& choice);

column_roles choose_columns(const table& file, const column_keys& keys,
                            std::vector<std::string>& notes);

/// The same roles in a second file: by name if both have headers, and else by position. The labels
/// may be absent.
column_roles match_columns(const table& file, const table::layout& first, column_roles roles,
                           std::vector<std::string>& notes);

}  // namespace ganglion
