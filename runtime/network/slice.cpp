#include <ganglion/slice.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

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

slice slice::of(std::vector<std::uint32_t> members) {
  std::vector<std::uint32_t> order(members.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t position) { return members[position]; });
  using list = const std::vector<std::uint32_t>;
  return {.cols = members.size(),
          .listed = std::make_shared<list>(std::move(members)),
          .by_member = std::make_shared<list>(std::move(order))};
}

std::optional<std::uint32_t> slice::repeated_member() const {
  if (!listed) {
    return std::nullopt;
  }
  const auto found =
      std::ranges::adjacent_find(*by_member, std::greater_equal(),
                                 [&](std::uint32_t position) { return member_at(position); });
  return found != by_member->end() ? std::optional(member_at(*found)) : std::nullopt;
}

std::pair<std::uint32_t, std::uint32_t> slice::extreme_members() const {
  return {member_at(listed ? by_member->front() : 0),
          member_at(listed ? by_member->back() : size() - 1)};
}

bool slice::operator==(const slice& other) const {
  if (listed || other.listed) {
    return listed && other.listed && *listed == *other.listed;
  }
  return std::tie(first, rows, cols, row_step, col_step) ==
         std::tie(other.first, other.rows, other.cols, other.row_step, other.col_step);
}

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
  if (listed) {
    return rows == 1 && by_member && listed->size() == cols && by_member->size() == cols &&
           std::ranges::max(*by_member) < cols && !repeated_member() &&
           extreme_members().second < size;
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
  if (listed) {
    const auto found = std::ranges::lower_bound(
        *by_member, member, {}, [&](std::uint32_t position) { return member_at(position); });
    return found != by_member->end() && member_at(*found) == member ? std::optional(*found)
                                                                    : std::nullopt;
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
