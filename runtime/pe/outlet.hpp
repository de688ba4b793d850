#pragma once

#include "fabric/node.hpp"
#include "population/local_population.hpp"

namespace ganglion {

/// Posts one output of one PE's population to the PEs that read it: one multicast for all who take
/// the whole population, and a packet of its own for each who takes a part.
class outlet {
public:
  outlet(const partitioned_model& model, channel_id channel, node_id pe);

  void subscribe(node_id reader, position_list positions);

  /// Posts what `units` have posted in this tick, which may be nothing.
  void post_turn(output_view output, const selection& units, const turn_call& call, node& sender);
  /// Posts every value again, with the stamp that it had.
  void post_all(output_view output, std::uint64_t tick, node& sender);
  /// The same in a run of the free clock that began in `first_tick`, where it is traffic.
  void post_latest(output_view output, const turn_call& call, std::uint64_t first_tick,
                   bool is_last, node& sender);

private:
  struct partial_reader {
    node_id pe;
    position_list positions;
  };

  /// Calls `post(targets, positions)` for each packet that a tick needs.
  template <class Post>
  void for_each_recipient(Post post);
  content::posting pack(const column& values, const selection& units) const;
  content::posting pack_all(output_view output, const position_list& taken);

  channel_id channel_;
  node_id pe_;
  std::size_t population_size_;
  std::vector<node_range> whole_readers_;
  bool may_be_silent_;    ///< Its units are actors, which choose whether to send.
  counters last_posted_;  ///< Under the free clock, if so.
  bool sends_events_;
  bool readers_are_in_order_ = true;
  std::vector<partial_reader> partial_readers_;
  selection picked_;
};

}  // namespace ganglion
