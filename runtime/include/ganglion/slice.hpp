#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace ganglion {

/// Every `step`th position from `first` up to, but without, `end`.
struct axis_range {
  std::size_t first = 0;
  std::size_t end = 0;
  std::size_t step = 1;

  std::size_t count() const { return end > first ? (end - first - 1) / step + 1 : 0; }
};

/// Some of a layer's members, seen as rows and columns. Their *positions* count row by row.
struct slice {
  std::size_t first = 0;
  std::size_t rows = 1;
  std::size_t cols = 0;
  std::size_t row_step = 0;
  std::size_t col_step = 1;
  /// If set, the one row is these members, and `by_member` has their positions as they rise.
  std::shared_ptr<const std::vector<std::uint32_t>> listed;
  std::shared_ptr<const std::vector<std::uint32_t>> by_member;

  /// Any members, in any order.
  static slice of(std::vector<std::uint32_t> members);

  /// All of `size` members, in rows of `cols`, or in one row if that is 0.
  static slice whole(std::size_t size, std::size_t cols = 0) {
    return cols == 0 ? slice{0, 1, size, size} : slice{0, size / cols, cols, cols};
  }

  /// Some of its rows and columns. Throws `input_error` for a range that is empty or reaches
  /// outside. Requires that it is not `listed`.
  slice part(axis_range some_rows, axis_range some_cols) const;

  std::size_t size() const { return rows * cols; }
  /// Whether positions and members are the same thing.
  bool is_prefix() const {
    return !listed && first == 0 && col_step == 1 && (rows <= 1 || row_step == cols);
  }
  /// Whether its members differ, and all lie below `size`.
  bool lies_within(std::size_t size) const;
  std::optional<std::uint32_t> repeated_member() const;
  /// The least and the greatest. Requires that it has one.
  std::pair<std::uint32_t, std::uint32_t> extreme_members() const;

  std::uint32_t member_at(std::size_t position) const {
    if (listed) {
      return (*listed)[position];
    }
    return static_cast<std::uint32_t>(first + position / cols * row_step +
                                      position % cols * col_step);
  }
  std::optional<std::uint32_t> position_of(std::uint32_t member) const;

  bool operator==(const slice& other) const;
};

}  // namespace ganglion
