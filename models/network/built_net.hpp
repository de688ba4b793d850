#pragma once

#include <ganglion/detail/selection.hpp>
#include <ganglion/findings.hpp>

#include "data/edge_list.hpp"

namespace ganglion {

/// What `[[connect]]` must know of a layer.
struct layer_ports {
  std::string output;  ///< The one that stands for the layer: its type's first that is a float.
  std::vector<std::string> outputs;
  std::vector<std::string> sites;  ///< An actor's inboxes too.
  edge_ends ends;
  bool is_actor = false;  ///< It may lack an `output`.
  bool has_mailboxes = false;
};

/// Some of one layer's units.
struct layer_part {
  layer_id layer;
  slice units;
  bool is_whole = true;
};

/// A network that tables have described, or one of the nets within it.
struct built_net {
  network net;
  std::vector<layer_ports> ports;       ///< By layer.
  std::map<std::string, layer_id> ids;  ///< By name.
  std::vector<std::string> notes;       ///< What was assumed of its files.

  std::vector<index_range> projections_by_table;  ///< For each of its own `[[connect]]`.

  /// Gives the net's next layer its ports, and its place among the names.
  void add_ports(layer_ports next);
  /// Those of the copy of a net that has this name, in order.
  std::vector<layer_id> layers_within(const std::string& name) const;
  /// The units that text such as "retina[0:4, 2:]" names. The name of a net gives all its layers.
  std::vector<layer_part> find(const setting& given) const;
  /// Gives a layer the names that files have given its units so far, and any size that it lacks.
  void settle(layer_id id);
};

/// A row for each unit that has a name. `cells_of` gives a layer's values for the last column.
named_table list_named_units(
    const network& net, std::string column,
    const std::function<std::vector<named_table::cell>(layer_id)>& cells_of);

/// Of the sizes, edges, weights, delays and initial values that are spelt out: all that files can
/// give.
std::uint64_t hash_listed_values(const network& net);

}  // namespace ganglion
