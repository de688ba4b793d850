#pragma once

#include <ganglion/series.hpp>
#include <ganglion/unit.hpp>

namespace ganglion {

/// Sets each unit's output to its value in a row of a series. Each unit counts its own updates, so
/// it works in every mode.
class series_reader {
public:
  series_reader(unit_type* owner, series values)
      : definition_(&owner->definition()), values_(std::move(values)), passed_(owner, "row") {}

  /// Moves the units on by so many rows, which may be 0.
  void show(const unit_run& run, const output<float>& y, std::uint64_t rows) const {
    // Nearly always, all are at one row.
    std::optional<std::uint64_t> before;
    std::uint64_t after = 0;
    std::uint64_t row = 0;
    for (std::size_t lane = 0; lane < run.lanes; ++lane) {
      for (std::size_t index = run.first; index < run.end; ++index) {
        const unit u(index, lane, run.stride);
        if (before != passed_[u]) {
          before = passed_[u];
          after = values_.reduced(*before + rows);
          row = values_.row_after(after);
        }
        passed_[u] = after;
        y[u] = values_.value(row, definition_->members[index]);
      }
    }
  }

private:
  const unit_definition* definition_;
  series values_;
  state<std::uint64_t> passed_;
};

}  // namespace ganglion
