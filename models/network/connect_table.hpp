#pragma once

#include <ganglion/parameters.hpp>

#include "network/built_net.hpp"

namespace ganglion {

/// The weights that have a name, in all of an experiment's nets.
using shared_weights = std::map<std::string, value_source>;

/// One `[[connect]]` table.
class connect_table {
public:
  /// Reads the keys, and no file yet.
  explicit connect_table(parameters& keys);

  /// Comes first, since an edge file may give a layer its size.
  void read_edges(built_net& whole);
  void add_to(built_net& whole, shared_weights& named) const;

private:
  enum class pattern_name { complete, one_to_one, others, neighbourhood, random, edges };

  void refuse_misplaced_keys() const;
  void add_projection(built_net& whole, shared_weights& named, const layer_part& from,
                      const layer_part& to, pattern_name name) const;
  void set_pattern(projection& result, pattern_name name, const slice& from, const slice& to) const;
  void set_weights(projection& result, shared_weights& named, const slice& from,
                   const slice& to) const;

  parameters* keys_;
  const setting* from_;
  const setting* to_;
  const setting* output_;
  const setting* site_;
  pattern_name pattern_;
  const setting* radius_;
  bool wraps_;
  const setting* centre_;
  const setting* fan_in_;
  const setting* probability_;
  const setting* file_;
  bool both_ways_;
  const setting* weight_;
  const setting* shared_;
  std::shared_ptr<const std::vector<pattern::edge>> edges_;
  std::vector<float> edge_weights_;
  std::size_t file_edges_ = 0;
};

}  // namespace ganglion
