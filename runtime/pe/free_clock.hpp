#pragma once

#include "pe/exchange.hpp"
#include "pe/work_timer.hpp"

namespace ganglion {

/// One PE's part in a command under the free clock.
///
/// A unit gets its next turn as soon as its last has ended, unless that would take it more than
/// the bound beyond the *least step*: the fewest turns that any unit is known to have had. It sees
/// whatever has arrived. At the end each PE marks its last postings, and waits for those that it
/// reads, so no packet outlives the command.
class free_clock {
public:
  /// All the arguments must outlive it. `populations` is by layer.
  free_clock(const partitioned_model& model, const content::commanded& given, node& owner,
             exchange& channels, std::span<const std::unique_ptr<local_population>> populations);

  /// Takes a least step or a halt.
  void receive(const packet& item);
  void wake() { is_awake_ = true; }
  /// Does what can be done without waiting. Returns the reply once the command is carried out.
  std::optional<reply> advance();
  std::string describe_wait() const;

private:
  struct layer_run {
    const turn_program* turn;
    local_population* units;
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
  const host_command::run* order_;
  node* owner_;
  exchange* channels_;
  std::vector<layer_run> layers_;
  std::uint64_t first_tick_;
  std::uint64_t steps_;  ///< 0 once it is halted.
  std::uint64_t least_step_ = 0;
  std::uint64_t updates_ = 0;
  std::optional<std::uint64_t> steps_told_;
  std::size_t lasts_missing_ = 0;
  bool is_awake_ = false;
  bool awaits_waking_ = false;
  bool has_posted_last_ = false;
  selection chosen_;
  work_timer timer_;
  reply events_;
};

}  // namespace ganglion
