#pragma once

#include <functional>

#include <ganglion/dataset.hpp>
#include <ganglion/findings.hpp>

namespace ganglion {

/// Builds what `trainable_model::apply` returns, column by column. The first numbers the new rows.
class answers {
public:
  /// `data` must outlive it.
  explicit answers(const dataset& data);

  answers& add(std::string name, const std::function<named_table::cell(std::size_t row)>& cell_of);
  /// A column for each of `names`.
  answers& add(std::span<const std::string> names, const matrix& values);
  /// `class_of` gives a position among the dataset's classes.
  answers& add_classes(const std::function<std::size_t(std::size_t row)>& class_of,
                       std::string column = "class");
  /// Named after the label columns if there is one for each, and else numbered.
  answers& add_outputs(const matrix& values);

  named_table finish() { return std::move(table_); }

private:
  const dataset* data_;
  named_table table_{"answers"};
};

/// The number that `value` is written as: 0.1, and not 0.10000000149011612.
double as_written(float value);

}  // namespace ganglion
