#pragma once

#include <functional>

#include <ganglion/parameters.hpp>

namespace ganglion {

enum class file_format {
  automatic,
  delimited,
  fann,
  arff,
  lrn,
  matrix_market,
  counted,
  adjacency,
  networkx
};

/// What a table is read for. That decides what its lines could mean.
enum class table_use { numbers, rows, labels, edges };

/// How a file is written. What is unset is worked out from the file.
struct file_dialect {
  table_use use = table_use::numbers;
  std::string encoding = "UTF-8";
  std::optional<char> separator;  ///< ' ' stands for any run of blanks.
  std::optional<char> decimal;
  std::optional<char> thousands;
  std::optional<bool> header;
  std::size_t skip = 0;                ///< Lines.
  std::optional<std::string> comment;  ///< Each of its characters starts one.
  file_format format = file_format::automatic;
  bool finds_row_numbers = true;
  /// If false, what is doubtful in a file is taken as version 0.1 took it.
  bool is_strict = true;
  /// The columns of the training file. A line of these alone is a header.
  std::vector<std::string> known_names;
  /// For remedies: where the user can set these keys, such as "in [data]".
  std::string keys_place;

  bool is_comment(std::string_view line) const;
  /// Changes what `keys` gives.
  void read(parameters& keys);
};

/// A file or an inline list, and how to read it.
struct table_source {
  const setting* rows;
  file_dialect dialect;
};

/// Whether a value has the form `{ path = "...", ... }`.
bool has_path(const setting& given);

/// Takes that form apart. `read_more` reads the keys that it may have besides the dialect's.
table_source find_source(const setting& given, file_dialect dialect,
                         const std::function<void(parameters&)>& read_more = {});

}  // namespace ganglion
