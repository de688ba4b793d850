#pragma once

#include "nodes/exchange.hpp"
#include "nodes/work_timer.hpp"

namespace ganglion {

/// One PE's part in an order under the free clock.
///
/// A unit gets its next turn as soon as its last has ended, unless that would take it more than
/// the bound beyond the *floor*: the fewest turns that any unit is known to have had. It sees
/// whatever has arrived. At the end each PE marks its last postings, and waits for those that it
/// reads, so no packet outlives the order.
class free_run {
public:
  /// All the arguments must outlive it. `shares` is by layer.
  free_run(const blueprint& plans, const content::ordered& given, node& owner, exchange& channels,
           std::span<const std::unique_ptr<share>> shares);

  /// Takes a floor or a halt.
  void receive(const packet& item);
  void wake() { is_awake_ = true; }
  /// Does what can be done without waiting. Returns the report once the order is carried out.
  std::optional<report> advance();
  std::string describe_wait() const;

private:
  struct layer_run {
    const turn_program* turn;
    share* units;
    std::vector<std::uint64_t> turns_begun;
    std::vector<std::uint64_t> busy_since;  ///< A tick, or `idle`.
  };
  static constexpr std::uint64_t idle = UINT64_MAX;

  void begin_turns();
  /// Returns whether any turn has ended.
  bool end_turns();
  void tell_progress();
  void ask_to_be_woken();
  turn_call call_of(const layer_run& part) const;

  std::uint64_t serial_;
  const order::run* order_;
  node* owner_;
  exchange* channels_;
  std::vector<layer_run> layers_;
  std::uint64_t first_tick_;
  std::uint64_t steps_;  ///< 0 once it is halted.
  std::uint64_t floor_ = 0;
  std::uint64_t updates_ = 0;
  std::optional<std::uint64_t> steps_told_;
  std::size_t lasts_missing_ = 0;
  bool is_awake_ = false;
  bool awaits_waking_ = false;
  bool has_posted_last_ = false;
  selection chosen_;
  work_timer timer_;
  report events_;
};

}  // namespace ganglion
