#pragma once

// The keys by which the built-in observers choose what they write.

#include <set>

#include <ganglion/file_observer.hpp>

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

/// Writes the events of some nodes in some steps. Outside those steps it should want none, so that
/// the run goes at full speed there.
class event_writer : public file_observer {
public:
  template <class... FileArguments>
  explicit event_writer(parameters& keys, FileArguments... file)
      : file_observer(keys, std::move(file)...), nodes_(keys), window_(keys) {}

  void check(const run_outline& run) override {
    file_observer::check(run);
    nodes_.check(run.nodes());
  }
  void on_start(run_view& run) override {
    file_observer::on_start(run);
    on_look(run);
  }
  std::uint64_t next_look(std::uint64_t earliest) const final {
    return window_.next_edge(earliest);
  }
  void on_look(run_view& run) final { is_within_ = window_.holds_next(run.steps()); }

protected:
  bool is_within_window() const { return is_within_; }
  bool holds_step(std::uint64_t step) const { return window_.next_multiple(step, 1) == step; }
  bool holds_node(node_id node) const { return nodes_.holds(node); }

private:
  node_filter nodes_;
  step_window window_;
  bool is_within_ = false;
};

}  // namespace ganglion
