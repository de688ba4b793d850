#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace ganglion {

/// Positions from `first` up to, but without, `end`.
struct index_range {
  std::size_t first = 0;
  std::size_t end = 0;

  /// It may be empty.
  index_range within(index_range bounds) const {
    const std::size_t start = std::max(first, bounds.first);
    return {start, std::max(start, std::min(end, bounds.end))};
  }
};

/// Some of a block's units, by rising position. It is kept as runs, so "all" costs nothing.
class selection {
public:
  void clear() {
    runs_.clear();
    count_ = 0;
  }

  /// Requires that `run` lies beyond all that is here.
  void add(index_range run) {
    if (!runs_.empty() && runs_.back().end == run.first) {
      runs_.back().end = run.end;
    } else if (run.first < run.end) {
      runs_.push_back(run);
    }
    count_ += run.end - run.first;
  }
  void add(std::size_t index) { add({index, index + 1}); }

  std::size_t count() const { return count_; }
  bool empty() const { return count_ == 0; }
  const std::vector<index_range>& runs() const { return runs_; }
  /// From the first to the last. Requires that there is one.
  index_range extent() const { return {runs_.front().first, runs_.back().end}; }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (const auto run : runs_) {
      for (std::size_t index = run.first; index < run.end; ++index) {
        visit(index);
      }
    }
  }

private:
  std::vector<index_range> runs_;
  std::size_t count_ = 0;
};

}  // namespace ganglion
