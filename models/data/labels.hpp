#pragma once

#include <ganglion/dataset.hpp>
#include <ganglion/io/table.hpp>

namespace ganglion {

/// The labels of one file's rows, before they are numbered.
struct raw_labels {
  std::vector<std::string> texts;  ///< Empty where the label is missing.
  std::size_t number_cols = 0;     ///< 0 if the labels are text.
  std::vector<double> numbers;
  std::string stray;     ///< As `dataset::stray_label`.
  bool is_exact = true;  ///< As `table::layout::is_exact`.

  raw_labels select(std::span<const std::size_t> rows) const;
};

/// The labels in `columns`, from `first_row` on. With several, the text is the name of the largest.
raw_labels read_labels(const table& file, std::span<const std::size_t> columns,
                       std::size_t first_row = 0);

/// Sets the class names of `data`, and the classes and targets of its parts. None may be missing.
void number_labels(dataset& data, const raw_labels& train, const raw_labels& test);

/// Gives classes that are numbered from 0 the names in a list.
void rename_classes(dataset& data, const setting& names);

/// Sets `has_amounts` and `label_doubt`. `are_named` if the user has named the classes.
void judge_labels(dataset& data, bool are_named);

}  // namespace ganglion
