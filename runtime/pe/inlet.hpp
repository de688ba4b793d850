#pragma once

#include <deque>

#include "fabric/node.hpp"
#include "pe/source_census.hpp"

namespace ganglion {

/// Fills one PE's latch for one channel from the packets that arrive.
class inlet {
public:
  /// Finds which of the channel's values the PE's units read. `latches` must outlive the inlet.
  /// `earlier` is the PE's inlet before the last edits, or null.
  inlet(const partitioned_model& model, channel_id channel, node_id pe, latch_set& latches,
        inlet* earlier);

  /// It is that of `earlier`, unless it differs.
  const std::shared_ptr<const latch_layout>& slots() const { return slots_; }
  /// Asks the publishers for those values, and returns how many it asked.
  std::size_t subscribe(node& sender) const;

  /// The PEs that post to this one, rising. Only for an output.
  std::span<const node_id> publishers() const;

  void set_lanes(std::size_t lanes);

  /// Takes one of a tick's postings. `commit` ends the tick, and the postings must last till then.
  void store(node_id publisher, const content::posting& posting);
  void commit();
  /// Takes a posting of the free or simulated clock. PEs' ticks differ there, so a value that was
  /// posted after stamp `since` and has not come before gets this PE's own stamp `now`.
  void store_latest(node_id publisher, const content::posting& posting, std::uint64_t since,
                    std::uint64_t now);
  /// From now on a value that is posted again, as in a refresh, keeps the stamp that it got here.
  void keep_own_stamps();
  void drop_own_stamps() { has_own_stamps_ = false; }
  saved_latch save() const;
  void load(const saved_latch& saved);
  /// Takes all the values of a feed at once.
  void adopt(payload values, std::uint64_t stamp);
  /// The same for a reduction. If it is new, it gets the stamp `own`.
  void adopt_result(payload values, std::uint64_t stamp, std::uint64_t own);
  /// Whether the PE reads any of a feed, and so is sent it.
  bool is_fed() const { return slots_->count > 0; }

  /// Keeps a feed's values for the steps to come. The host's lead bounds how many there are.
  void hold(content::fed train) { waiting_.push_back(std::move(train)); }
  bool holds_next_step() const { return !waiting_.empty(); }
  void adopt_next_step(std::uint64_t stamp);

private:
  struct arrival {
    std::span<const std::uint32_t> slots;
    const content::posting* posting;

    std::uint32_t slot(std::size_t value) const {
      return slots[posting->positions ? (*posting->positions)[value] : value];
    }
  };

  latch& target() const { return (*latches_)[id_]; }
  void store_events(const arrival& arrived, bool is_one_run);
  void find_publishers();
  void take_over_stamps(const inlet& earlier, const counters& own);
  std::span<const std::uint32_t> slots_from(node_id publisher) const;

  const partitioned_model* model_;
  channel_id id_;
  layer_id source_;
  std::size_t width_;
  node_id pe_;
  latch_set* latches_;
  bool must_subscribe_;
  source_census census_;
  std::shared_ptr<const latch_layout> slots_;
  // Only where the PE reads a part of the channel.
  std::vector<node_id> publishers_;
  std::vector<std::vector<std::uint32_t>> slots_by_publisher_;
  std::vector<arrival> arrivals_;
  counters stamps_heard_;  ///< The publishers', where the latch has the PE's own.
  bool has_own_stamps_ = false;
  std::deque<content::fed> waiting_;
  std::uint64_t steps_adopted_ = 0;  ///< Of the first train.
};

}  // namespace ganglion
