#pragma once

// The keys by which the built-in observers choose what they write.

#include <set>

#include <ganglion/observer.hpp>

namespace ganglion {

/// A value that may be a list, as one.
std::vector<setting> items_of(const setting* given);

/// The key `steps`.
class step_window {
public:
  explicit step_window(parameters& keys);

  /// Whether the step after `steps_done` is within it.
  bool holds_next(std::uint64_t steps_done) const {
    return steps_done + 1 >= first_ && steps_done < last_;
  }
  /// The next step after which that changes.
  std::uint64_t next_edge(std::uint64_t earliest) const;
  /// The next step within it that `every` divides.
  std::uint64_t next_multiple(std::uint64_t earliest, std::uint64_t every) const;

private:
  std::uint64_t first_ = 0;
  std::uint64_t last_ = observer::never;
};

/// The key `nodes`.
class node_filter {
public:
  explicit node_filter(parameters& keys);

  void check(const topology& machine) const;
  bool holds(node_id node) const { return chosen_.empty() || chosen_.contains(node); }

private:
  std::vector<setting> given_;
  std::set<node_id> chosen_;
};

}  // namespace ganglion
