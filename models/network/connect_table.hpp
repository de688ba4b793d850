#pragma once

#include <array>

#include <ganglion/detail/selection.hpp>
#include <ganglion/parameters.hpp>

#include "network/built_net.hpp"
#include "network/spiking_keys.hpp"

namespace ganglion {

/// The weights that have a name, in all of an experiment's nets.
using shared_weights = std::map<std::string, value_source>;

/// One `[[connect]]` table.
class connect_table {
public:
  /// Reads the keys, and no file yet.
  connect_table(parameters& keys, const std::optional<spiking_context>& spiking);

  bool needs_other_files(const built_net& whole) const;
  /// These three come first, each for all the tables, since edge files may give a layer its size.
  void read_edges(built_net& whole);
  void number_edges(built_net& whole);
  void check_names(built_net& whole);
  /// Returns the projections that it has added.
  index_range add_to(built_net& whole, shared_weights& named) const;

private:
  enum class pattern_name { complete, one_to_one, others, neighbourhood, random, edges };

  /// Refuses the keys of other patterns, and sets their defaults aside.
  void check_keys() const;
  /// Of the sources and the targets.
  std::pair<edge_ends*, edge_ends*> find_ends(built_net& whole);
  void add_projection(built_net& whole, shared_weights& named, const layer_part& from,
                      const layer_part& to, pattern_name name) const;
  void set_pattern(projection& result, pattern_name name, const slice& from, const slice& to) const;
  void set_weights(projection& result, shared_weights& named, const slice& from,
                   const slice& to) const;

  value_shape shape_of_values(const projection& result, const slice& from, const slice& to) const;
  /// Adds the values of the edges that `both_ways` has added.
  value_source for_both_ways(value_source values) const;

  parameters* keys_;
  const setting* from_;
  const setting* to_;
  const setting* output_;
  const setting* site_;
  pattern_name pattern_;
  const setting* radius_;
  bool wraps_;
  bool is_round_;
  const setting* centre_;
  const setting* fan_in_;
  const setting* probability_;
  const setting* total_;
  const setting* file_;
  bool both_ways_;
  const setting* weight_;
  const setting* shared_;
  edge_keys edge_keys_;
  std::optional<synapse_keys> synapses_;

  bool is_strict_ = true;
  bool is_sparse_matrix_ = false;  ///< Given as `weight`, which then stands for `file`.
  std::unique_ptr<edge_file> read_;
  std::array<edge_ends, 2> slice_ends_;  ///< For ends that are no whole layer.
  std::shared_ptr<const std::vector<pattern::edge>> edges_;
  std::vector<float> edge_weights_;
  std::vector<float> edge_delays_;
  std::size_t file_edges_ = 0;
};

}  // namespace ganglion
