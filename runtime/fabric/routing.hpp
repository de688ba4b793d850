#pragma once

#include "partition/partitioned_model.hpp"
#include "protocol/packet.hpp"

namespace ganglion {

/// One copy of a packet that leaves a node.
struct next_hop {
  node_id neighbour;
  node_range targets;
  slot_ride ride;
};

/// Decides which links a packet takes. A new way of routing implements this, and joins
/// `make_routing`.
class routing {
public:
  virtual ~routing() = default;

  /// Turns what a PE posts into the packets that travel, and gives each to `send`.
  virtual void address(packet&& item, const std::function<void(packet&&)>& send) const = 0;
  /// Appends the copies that leave `here`.
  virtual void find_hops(node_id here, const packet& item, std::vector<next_hop>& hops) const = 0;
  /// A packet's sending, as the cost model sees it.
  virtual job::any job_of(const packet& item) const = 0;
};

/// Along the machine's own routes, on which a multicast splits as it travels.
class interval_routing : public routing {
public:
  explicit interval_routing(const topology& machine) : machine_(&machine) {}

  void address(packet&& item, const std::function<void(packet&&)>& send) const override {
    send(std::move(item));
  }
  void find_hops(node_id here, const packet& item, std::vector<next_hop>& hops) const override;
  job::any job_of(const packet& item) const override;

private:
  const topology* machine_;
};

/// The one that the model asks for. That must outlive it.
std::unique_ptr<const routing> make_routing(const partitioned_model& model);
std::unique_ptr<const routing> make_slot_routing(const partitioned_model& model);

}  // namespace ganglion
