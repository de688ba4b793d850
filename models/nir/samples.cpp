#include "nir/samples.hpp"

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/table.hpp>

namespace ganglion::nir {

namespace {

std::vector<std::uint32_t> read_classes(const setting& labels, std::size_t outputs) {
  const auto file = read_table(find_source(labels, {.use = table_use::labels}));
  file->require_no_gap();
  const std::vector<std::size_t> columns = file->data_columns();
  if (columns.size() != 1) {
    file->refuse("give one label in each row");
  }
  const std::size_t classes = std::max<std::size_t>(outputs, 2);
  std::vector<std::uint32_t> all;
  for (const float label : take_complete_numbers(*file, columns)) {
    if (label < 0 || label >= static_cast<float>(classes) || label != std::floor(label)) {
      file->refuse(all.size(), columns.front(),
                   fmt::format("a label is the number of an output, from 0 to {}", classes - 1));
    }
    all.push_back(static_cast<std::uint32_t>(label));
  }
  return all;
}

/// An array may be flat, and so may the Input. If neither is, their axes must agree.
void require_same_axes(const table& file, shape given, shape wanted) {
  std::erase(given, 1);
  std::erase(wanted, 1);
  if (given.size() > 1 && wanted.size() > 1 && given != wanted) {
    file.refuse(
        fmt::format("a step has {} values, but the graph takes {}; put the axes in its order",
                    describe(given), describe(wanted)));
  }
}

}  // namespace

samples read_samples(const setting& input, const setting* labels, const shape& of_inputs,
                     std::size_t outputs) {
  const auto file = read_table(find_source(input, {.use = table_use::rows}));
  file->require_no_gap();
  const std::size_t inputs = size_of(of_inputs);
  const std::vector<std::size_t> columns = file->data_columns();
  const std::size_t rows = file->shape().rows;
  const shape& of_row = file->shape().row_shape;
  const bool has_axis_of_steps =
      columns.size() != inputs && of_row.size() > 1 && columns.size() == of_row.front() * inputs;
  if (columns.size() != inputs && !has_axis_of_steps) {
    file->refuse(fmt::format("its rows have {} values, but the graph takes {} in each step",
                             of_row.empty() ? std::to_string(columns.size()) : describe(of_row),
                             with_commas(inputs)));
  }
  require_same_axes(*file, {of_row.begin() + (has_axis_of_steps ? 1 : 0), of_row.end()}, of_inputs);
  samples all{{rows * columns.size() / inputs, inputs, take_complete_numbers(*file, columns)},
              has_axis_of_steps ? rows : 1,
              has_axis_of_steps || labels != nullptr};
  if (labels != nullptr) {
    all.labels = read_classes(*labels, outputs);
    all.count = all.labels.size();
    if (has_axis_of_steps ? rows != all.count : rows % all.count != 0) {
      labels->refuse(
          fmt::format("these are {}, but input has {}{}", counted(all.count, "label"),
                      counted(rows, has_axis_of_steps ? "sample" : "row"),
                      has_axis_of_steps ? "" : ", which do not make so many equal samples"));
    }
  }
  return all;
}

}  // namespace ganglion::nir
