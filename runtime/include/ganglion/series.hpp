#pragma once

// Values that change with time. Each PE holds the table, so they make no traffic.

#include <span>

#include <ganglion/setting.hpp>

namespace ganglion {

/// What follows the last row.
enum class series_end : std::uint32_t { hold, repeat, zero };

struct series_description {
  static constexpr std::uint32_t no_column = UINT32_MAX;

  std::size_t cols = 0;
  std::vector<float> values;  ///< Row by row.
  series_end after = series_end::hold;
  /// The steps that have passed when each row begins, rising, and then when the last one ends.
  /// Empty if each lasts one step.
  std::vector<std::uint64_t> starts;
  /// For each member. If it is empty, member i has column i, or all share the only one.
  std::vector<std::uint32_t> columns;
};

/// The value for a parameter that a unit type reads as a `series`.
setting pack_series(const series_description& given);

/// A unit type's view of such a table. All the blocks of a process share its bytes.
class series {
public:
  static constexpr std::uint64_t no_row = UINT64_MAX;

  /// It is empty unless `packed` comes from `pack_series`.
  explicit series(const setting* packed = nullptr);

  bool empty() const { return rows_ == 0; }

  /// The least count of steps that has the same future as this one.
  std::uint64_t reduced(std::uint64_t steps_passed) const;
  /// The row for the step that follows, or `no_row` if that has zeros.
  std::uint64_t row_after(std::uint64_t steps_passed) const;
  /// 0 for a member that has no column.
  float value(std::uint64_t row, std::uint32_t member) const {
    std::uint64_t column = cols_ == 1 ? 0 : member;
    if (!columns_.empty()) {
      column = member < columns_.size() ? columns_[member] : series_description::no_column;
    }
    return row < rows_ && column < cols_ ? values_[row * cols_ + column] : 0;
  }

private:
  std::uint64_t length() const { return starts_.empty() ? rows_ : starts_.back(); }

  std::shared_ptr<const std::string> bytes_;
  std::uint64_t rows_ = 0;
  std::uint64_t cols_ = 0;
  series_end after_ = series_end::hold;
  std::span<const std::uint64_t> starts_;
  std::span<const std::uint32_t> columns_;
  std::span<const float> values_;
};

}  // namespace ganglion
