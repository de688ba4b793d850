#include "network/value_settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <ganglion/dataset.hpp>
#include <ganglion/io/dialect.hpp>

namespace ganglion {

namespace {

std::pair<float, float> read_pair(const setting& given, const real_rule& second_rule) {
  if (!given.is_list() || given.as_list().size() != 2) {
    given.expected("a list of two numbers");
  }
  return {static_cast<float>(given.as_list()[0].as_real()),
          static_cast<float>(given.as_list()[1].as_real(second_rule))};
}

value_source read_distribution(const setting& given) {
  parameters keys(given);
  const setting* range = keys.optional("uniform", "", "");
  const setting* bell = keys.optional("normal", "", "");
  keys.finish();
  if ((range == nullptr) == (bell == nullptr)) {
    given.refuse("give either uniform = [a, b] or normal = [mean, sd]");
  }
  if (bell != nullptr) {
    const auto [mean, deviation] = read_pair(*bell, {.min = 0});
    return normal{mean, deviation};
  }
  const auto [low, high] = read_pair(*range, {});
  if (low > high) {
    range->refuse("the first number is above the second; swap them");
  }
  return uniform{low, high};
}

}  // namespace

value_source read_values(const setting& given, const value_shape& shape) {
  if (given.is_number()) {
    return static_cast<float>(given.as_real());
  }
  if (given.is_table() && !has_path(given)) {
    return read_distribution(given);
  }
  if (given.is_flag()) {
    given.expected(value_type);
  }
  matrix values = read_matrix(given);
  if (std::min(values.rows, values.cols) == 1 && values.values.size() == shape.other_length) {
    return list_of(std::move(values.values));
  }
  const bool is_either_flat = std::min({values.rows, values.cols, shape.rows, shape.cols}) == 1;
  if (values.values.size() != shape.rows * shape.cols ||
      (!is_either_flat && values.rows != shape.rows)) {
    const auto size = [](std::size_t rows, std::size_t cols) {
      return cols == 1 ? std::to_string(rows) : fmt::format("{} x {}", rows, cols);
    };
    given.refuse(fmt::format("expected {} values, {}, but found {}", size(shape.rows, shape.cols),
                             shape.meaning, size(values.rows, values.cols)));
  }
  return list_of(std::move(values.values));
}

}  // namespace ganglion
