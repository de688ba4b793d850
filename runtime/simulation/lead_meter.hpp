#pragma once

#include <set>

#include "protocol/reply.hpp"

namespace ganglion {

/// Finds the greatest lead of one unit over another, by replaying the PEs' marks tick by tick.
class lead_meter {
public:
  void take_from(reply& source);
  /// Requires that no mark before `tick` is yet to come. `hear` gets each mark's lead.
  void replay_before(std::uint64_t tick, const std::function<void(const lead_event&)>& hear);
  /// Forgets where the PEs stood, since the marks of the next plan have another base.
  void start_anew();
  void note(std::uint64_t lead) { lead_max_ = std::max(lead_max_, lead); }

  std::uint64_t lead_max() const { return lead_max_; }

private:
  std::vector<turn_mark> held_;
  std::map<node_id, turn_mark> standing_;
  std::multiset<std::int64_t> leasts_;
  std::multiset<std::int64_t> mosts_;
  std::uint64_t lead_max_ = 0;
};

}  // namespace ganglion
