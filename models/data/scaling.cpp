#include "data/scaling.hpp"

#include <algorithm>
#include <cmath>

namespace ganglion {

namespace {

/// Returns false if a value overflows.
bool try_to_rescale(matrix& rows, std::span<const double> offsets,
                    std::span<const double> divisors) {
  int overflows = 0;
  for (std::size_t row = 0; row < rows.rows && overflows == 0; ++row) {
    float* const values = &rows.values[row * rows.cols];
    for (std::size_t col = 0; col < rows.cols; ++col) {
      values[col] = static_cast<float>((values[col] - offsets[col]) / divisors[col]);
      overflows += std::isinf(values[col]) ? 1 : 0;
    }
  }
  return overflows == 0;
}

}  // namespace

std::vector<column_statistics> summarise(const matrix& rows) {
  std::vector<column_statistics> columns(rows.cols);
  const auto for_each_value = [&](auto visit) {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      for (std::size_t col = 0; col < rows.cols; ++col) {
        if (const float value = rows.values[row * rows.cols + col]; !std::isnan(value)) {
          visit(columns[col], value);
        }
      }
    }
  };
  for_each_value([](column_statistics& column, float value) {
    column.least = column.count == 0 ? value : std::min(column.least, value);
    column.greatest = column.count == 0 ? value : std::max(column.greatest, value);
    column.mean += value;
    ++column.count;
  });
  for (column_statistics& column : columns) {
    // Rounding in the sum must not give a constant column a tiny deviation to divide by.
    column.mean = column.least == column.greatest ? column.least
                                                  : column.mean / static_cast<double>(column.count);
  }
  for_each_value([](column_statistics& column, float value) {
    column.deviation += (value - column.mean) * (value - column.mean);
  });
  for (column_statistics& column : columns) {
    column.deviation =
        std::sqrt(column.deviation / std::max(1.0, static_cast<double>(column.count)));
  }
  return columns;
}

scaling::scaling(parameters& keys, default_scale usual)
    : keys_(&keys), kind_(usual == default_scale::standard ? kind::standard : kind::none) {
  const setting* given =
      keys.optional("scale", "how inputs are scaled, fitted on the training rows",
                    R"("none", "unit", "standard", or a number to divide by)",
                    kind_ == kind::standard ? "\"standard\"" : "\"none\"");
  if (given != nullptr && given->is_number()) {
    kind_ = kind::divide;
    divisor_ = given->as_real({.above = 0});
  } else if (given != nullptr) {
    kind_ = static_cast<kind>(given->as_choice({"none", "unit", "standard"}));
  }
}

void scaling::fit(dataset& data, input_span scaled) const {
  if (kind_ == kind::none) {
    return;
  }
  const std::size_t cols = data.train.inputs.cols;
  std::vector<double>& offsets = data.recipe.offsets = std::vector<double>(cols);
  std::vector<double>& divisors = data.recipe.divisors = std::vector<double>(cols, 1);
  std::ranges::fill(std::span(divisors).first(scaled.end).subspan(scaled.first), divisor_);
  if (kind_ != kind::divide) {
    const auto columns = summarise(data.train.inputs);
    for (std::size_t col = scaled.first; col < scaled.end; ++col) {
      const column_statistics& column = columns[col];
      const double spread =
          kind_ == kind::unit ? double{column.greatest} - column.least : column.deviation;
      offsets[col] = kind_ == kind::unit ? column.least : column.mean;
      divisors[col] = spread > 0 ? spread : 1;
    }
  }
  std::size_t col = 0;
  for (const auto& categories : data.recipe.categories) {
    std::fill_n(&offsets[col], categories.size(), 0);
    std::fill_n(&divisors[col], categories.size(), 1);
    col += std::max<std::size_t>(categories.size(), 1);
  }
}

void scaling::apply(dataset& data) const {
  if (kind_ == kind::none) {
    return;
  }
  const auto rescale = [&](matrix& rows) {
    if (!try_to_rescale(rows, data.recipe.offsets, data.recipe.divisors)) {
      keys_->refuse("scale",
                    "this makes some values too large for a 32-bit float; choose another scale");
    }
  };
  rescale(data.train.inputs);
  if (data.separate_test) {
    rescale(data.separate_test->inputs);
  }
}

}  // namespace ganglion
