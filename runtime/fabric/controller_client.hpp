#pragma once

#include "fabric/legs.hpp"
#include "fabric/node.hpp"

namespace ganglion {

/// Runs the object of a controller type on one node. In lockstep it shows it the packets round by
/// round, each round's in the order of their sources. See `packet_counter`.
class controller_client final : public node_client {
public:
  controller_client(const partitioned_model& model, node& owner);

  void receive(packet&& item) override;
  void advance() override;
  void wake() override {}
  void begin(timed_turn& turn) override;
  void release() override;
  std::string describe_wait() const override;

private:
  controller_definition& own() const { return instance_->definition(); }
  bool may_release() const { return own().on_tick_end && !own().held.empty(); }

  void start_anew();
  void take_round();
  /// Returns whether any was from below.
  bool see(const packet_batch& legs, std::uint64_t tick);
  void end_tick();
  void send(std::uint32_t round, bool is_traffic);
  void require_promise_kept(bool has_ended_tick) const;
  template <class Call>
  void call_own(const Call& call);

  reply carry_out(const host_command::any& given);
  /// Calls `change(part)` for each that it holds, and drops those that have no target then.
  template <class Change>
  void change_held(Change change);
  void prepare_for_edits();
  void save(reply& result) const;
  void load(const saved_node& saved);

  const partitioned_model* model_;
  node* owner_;
  std::optional<parameters> keys_;
  std::optional<controller_instance> instance_;
  std::vector<content::commanded> commands_;
  std::map<std::uint32_t, packet_batch> arrived_;                    ///< By round.
  std::optional<std::pair<std::uint64_t, content::due_count>> due_;  ///< With its tick.
  bool has_heard_from_below_ = false;                                ///< Since the tick last ended.
  /// Of a type that changes no result: each part, once for each target, that has yet to leave.
  std::int64_t deliveries_owed_ = 0;
};

}  // namespace ganglion
