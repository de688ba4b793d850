#pragma once

#include <ganglion/run_options.hpp>

#include "network/wired_network.hpp"

namespace ganglion {

/// What a population knows of its run: the net, but nothing of the machine. It changes only
/// between two commands, when the net is edited, so keep no pointer to a part of it.
class model_context {
public:
  const wired_network& wired() const { return *present_; }
  /// The net before any edit. This one lasts, so a type may point to its parameters.
  const wired_network& original() const { return *original_; }

  const network& net() const { return present_->net(); }
  const ganglion::schema& schema() const { return present_->schema(); }
  const registry& types() const { return present_->types(); }
  std::uint64_t seed() const { return present_->seed(); }
  const ganglion::wiring& wiring(projection_id id) const {
    return *present_->wirings()[index_of(id)];
  }
  /// Null if the last edits have left it alone.
  const rewiring* rewiring_of(projection_id id) const {
    const auto found = present_->rewirings().find(id);
    return found != present_->rewirings().end() ? &found->second : nullptr;
  }
  /// Whether the unit's `on_create` has yet to run.
  bool is_newborn(unit_id unit) const { return index_of(unit) >= first_newborn_; }

  const simd_target& simd() const { return simd_; }
  bool is_asked_to_stop() const { return should_stop_ && should_stop_(); }
  /// For the cost model.
  bool records_jobs() const { return records_jobs_; }

protected:
  model_context(const std::shared_ptr<const wired_network>& original, const run_options& options,
                bool records_jobs)
      : original_(original),
        present_(original),
        simd_(options.simd),
        should_stop_(options.should_stop),
        records_jobs_(records_jobs) {}

  void replace(std::shared_ptr<const wired_network> edited, std::size_t first_newborn) {
    present_ = std::move(edited);
    first_newborn_ = first_newborn;
  }

private:
  std::shared_ptr<const wired_network> original_;
  std::shared_ptr<const wired_network> present_;
  std::size_t first_newborn_ = 0;
  simd_target simd_;
  std::function<bool()> should_stop_;
  bool records_jobs_;
};

}  // namespace ganglion
