#include <ganglion/slice.hpp>

#include <fmt/format.h>

#include <ganglion/error.hpp>

namespace ganglion {

namespace {

void require_within(axis_range range, std::size_t length) {
  if (range.step == 0 || range.first >= range.end || range.end > length) {
    throw input_error(
        fmt::format("the range {}:{} is empty or reaches outside; keep it within 0:{}", range.first,
                    range.end, length));
  }
}

}  // namespace

slice slice::part(axis_range some_rows, axis_range some_cols) const {
  require_within(some_rows, rows);
  require_within(some_cols, cols);
  const auto step_of = [](axis_range range) { return range.count() > 1 ? range.step : 1; };
  return {first + some_rows.first * row_step + some_cols.first * col_step, some_rows.count(),
          some_cols.count(), row_step * step_of(some_rows), col_step * step_of(some_cols)};
}

bool slice::lies_within(std::size_t size) const {
  if (rows == 0 || cols == 0) {
    return true;
  }
  const bool is_small = first < size && rows <= size && cols <= size && col_step <= size;
  return is_small && col_step > 0 &&
         (rows == 1 || (row_step <= size && row_step > (cols - 1) * col_step)) &&
         first + (rows - 1) * row_step + (cols - 1) * col_step < size;
}

std::optional<std::uint32_t> slice::position_of(std::uint32_t member) const {
  if (is_prefix()) {
    return member < size() ? std::optional(member) : std::nullopt;
  }
  if (member < first) {
    return std::nullopt;
  }
  const std::size_t row = rows > 1 ? (member - first) / row_step : 0;
  const std::size_t rest = member - first - row * row_step;
  if (row >= rows || rest % col_step != 0 || rest / col_step >= cols) {
    return std::nullopt;
  }
  return static_cast<std::uint32_t>(row * cols + rest / col_step);
}

}  // namespace ganglion
