#pragma once

#include <ganglion/traffic.hpp>

#include "fabric/routing.hpp"
#include "timekeeping/clock_state.hpp"

namespace ganglion {

/// Puts the PEs' packets onto the links of a `timed_machine`, and counts and traces their hops.
class packet_carrier {
public:
  explicit packet_carrier(const partitioned_model& model);

  /// All three must last until the next call.
  void work_on(timed_machine& machine, packet_pool& mail, std::vector<hop_event>& hops);
  void record_hops(bool is_wanted) { records_hops_ = is_wanted; }

  /// Returns its ticket. Each of its targets must `release` that.
  std::uint32_t admit(packet_in_flight posted);
  packet_in_flight& at(std::uint32_t ticket) { return mail_->packets[ticket]; }
  void release(std::uint32_t ticket);
  /// Starts it on its way to the targets other than its source, if it has any.
  void launch(std::uint32_t ticket);
  /// Only for traffic.
  void count(const timed_machine::happening& arrival);

  /// Adds what it has carried to the tally of the routers.
  void add_to(reply& tally, const timed_machine& machine) const;

private:
  void ride_in_slots(std::uint32_t ticket, const job::send_in_slots& rider);
  void count_hop(std::uint32_t link, const timed_machine::happening& arrival);

  std::unique_ptr<const routing> routing_;
  timed_machine* machine_ = nullptr;
  packet_pool* mail_ = nullptr;
  std::vector<hop_event>* hops_ = nullptr;
  bool records_hops_ = false;
  std::uint64_t packets_ = 0;
  std::uint64_t addressed_ = 0;
  std::uint64_t delivered_ = 0;
  std::vector<link_traffic> links_;  ///< By their numbers.
};

}  // namespace ganglion
