#pragma once

#include "nil/net/node_states.hpp"

namespace ganglion::nil {

/// A program's net as its commands see it. A wrong command is a `fault`, and changes nothing.
class live_nodes {
public:
  /// Throws `input_error` if the link statements do not suit the functions. `whole` must outlive
  /// it.
  explicit live_nodes(const program& whole);
  live_nodes(const live_nodes&) = delete;
  live_nodes& operator=(const live_nodes&) = delete;
  ~live_nodes() = default;

  netlist& list() { return list_; }
  node_states& states() { return states_; }

  /// From its number.
  std::uint32_t node_numbered(std::int64_t number) const;
  /// The cell of element `index`, from 1, of one of a node's vectors.
  std::uint32_t cell_of(std::uint32_t node, std::string_view vector, std::int64_t index) const;
  /// Of an input, that is its link's latest.
  double value_in(std::uint32_t node, std::uint32_t cell);
  void set_weight(std::uint32_t node, std::uint32_t cell, double value);

  /// The newest, whether from a node or from the host.
  datum latest(link_id id);
  void input(link_id id, float value);
  /// Uses a fresh value up. A deleted link gives 0.
  std::optional<float> try_to_get(link_id id);

  void add(const node_request& request, const source& origin);
  void remove(std::uint32_t node);
  /// Without an index, it goes at the vector's end.
  void join(link_id id, std::uint32_t node, std::string_view vector,
            std::optional<std::int64_t> index);
  void cut_at_reader(link_id id, std::uint32_t node);
  void cut_at_writer(link_id id, std::uint32_t node);
  /// Empties every link and variable. Weights and edits stay.
  void reset();

  /// Runs steps of `step`, with the inputs that are pending, and returns how many nodes fired.
  std::uint64_t run(plan step, std::uint64_t steps);
  /// A call to the net costs more than a tiny net's steps. So serial steps whose results nobody has
  /// asked for yet may be put off, and then run together. Returns false if these cannot be.
  /// Meanwhile only `input` may be called. Requires that `steps` is the same each time.
  bool try_to_put_off(const std::function<plan()>& make_step, std::uint64_t steps);
  std::uint64_t steps_put_off() const { return backlog_.steps; }
  /// Runs those.
  void catch_up();
  /// Gives the net all changes, and the pending inputs too, for steps that take no feed.
  void settle();

  void remember(memo& notes);

private:
  std::size_t vector_named(std::uint32_t node, std::string_view name) const;
  void grow(std::uint32_t node, std::size_t vector);
  /// It sees as fresh only what is sent from now on, and the inputs since the last step.
  void start_reading(port reader);
  void stop_reading(port reader);
  void stop_writing(port writer);
  /// Puts an input straight into its readers' cells.
  void hand_over(link_id id);

  void clear_pending();

  struct backlog {
    plan step;
    std::uint64_t steps = 0;
    std::uint64_t steps_in_a_call = 0;
    std::uint64_t ticks_in_a_step = 0;
    std::vector<datum> feeds;  ///< One whole feed for each call.
  };

  netlist list_;
  node_states states_{list_};
  std::vector<link_id> pending_;
  backlog backlog_;
};

}  // namespace ganglion::nil
