#pragma once

#include <ganglion/findings.hpp>
#include <ganglion/host.hpp>

namespace ganglion {

/// On a machine with costs, how much later a memory's run ends for each of its stages.
class stage_times {
public:
  /// `names` are their keys in the results.
  stage_times(std::vector<std::string> names, const timing& pace)
      : names_(std::move(names)), is_simulated_(pace.is_simulated()) {}

  void end(host& net, std::size_t stage) {
    if (net.is_catching_up() && is_simulated_) {
      return;  // That clock's time counts from the start, so the remembered figure holds.
    }
    if (const auto cost = net.traffic().cost) {
      ends_.resize(stage);
      ends_.push_back(cost->seconds);
    }
  }

  void remember(memo& notes) {
    if (is_simulated_) {
      notes("stage_ends", ends_);
    }
  }

  void add_results(findings& found) const {
    for (std::size_t stage = 0; stage < ends_.size(); ++stage) {
      found.results.push_back(
          {names_.at(stage), ends_[stage] - (stage > 0 ? ends_[stage - 1] : 0)});
    }
  }

private:
  std::vector<std::string> names_;
  bool is_simulated_;
  std::vector<double> ends_;
};

}  // namespace ganglion
