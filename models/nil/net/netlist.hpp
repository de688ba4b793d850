#pragma once

#include <unordered_map>

#include <ganglion/edit.hpp>
#include <ganglion/memo.hpp>
#include <ganglion/network.hpp>

#include "nil/compiler/program.hpp"
#include "nil/units/node_unit.hpp"

namespace ganglion::nil {

enum class link_id : std::uint32_t {};
constexpr link_id no_link{UINT32_MAX};
constexpr std::uint32_t no_feed_slot = UINT32_MAX;

/// A cell of a node's inputs or outputs. Here nodes count from 0.
struct port {
  std::uint32_t node;
  std::uint32_t cell;
};

struct link_state {
  datum given;  ///< The host's last input.
  /// Only a link that no node of the network part writes has a place in the host's feed.
  std::uint32_t feed_slot = no_feed_slot;
  std::uint64_t got_at = 0;  ///< The moment of the last datum that `get` has taken.
  bool is_pending = false;   ///< Whether `given` has yet to be sent.
  bool is_deleted = false;
};

struct link {
  std::string name;
  link_state state;
  std::vector<port> writers;
  std::vector<port> readers;
};

struct node {
  const function* type;
  unit_ref unit;
  bool is_removed = false;
  std::vector<link_id> links;          ///< By cell, for inputs and outputs.
  std::vector<std::uint32_t> lengths;  ///< By parameter.
};

/// The host's record of which links join which nodes.
///
/// Each run of nodes with one function is a layer, so that unit ids and serial turns follow the
/// order of the link statements. A function without nodes has an empty layer, for `add`.
class netlist {
public:
  /// Has only the layers. `whole` must outlive it. Throws `input_error` if they are too many.
  explicit netlist(const program& whole);

  /// Gives the node its links, and writes its weights and dimensions to `memory_of` it. Throws
  /// `run_error` if the lists do not fit the function.
  std::uint32_t add(const node_request& request, const source& origin,
                    const std::function<node_memory(std::uint32_t)>& memory_of);
  /// Call it once the nodes of the network part are added.
  network describe(target runner);

  /// A new one if there is none. Throws `fault` past the limit.
  link_id link_named(const std::string& name);
  /// The same, for the reference at one `place` of the program. A loop seldom changes its
  /// subscripts.
  link_id link_named_at(offset place, const std::string& name,
                        std::array<std::int64_t, 2> subscripts, std::size_t axes);
  void attach(link_id id, port end);
  void detach(port end);

  std::vector<node>& nodes() { return nodes_; }
  const std::vector<node>& nodes() const { return nodes_; }
  std::vector<link>& links() { return links_; }
  link& at(link_id id) { return links_[index_of(id)]; }
  const link& at(link_id id) const { return links_[index_of(id)]; }
  const function& type_of(layer_id layer) const { return *layers_[index_of(layer)].type; }
  std::size_t layer_count() const { return layers_.size(); }
  std::uint32_t member_count(layer_id layer) const { return layers_[index_of(layer)].members; }
  /// Empty if no link has a slot in it.
  std::optional<channel_id> feed() const { return feed_; }
  /// By slot.
  const std::vector<link_id>& fed_links() const { return fed_links_; }

  /// The connections that bring a link to one of its readers.
  std::vector<connection_ends> connections_to(port reader) const;
  connection_ends connection_between(port writer, port reader) const;

  void remember(memo& notes);

private:
  struct node_layer {
    const function* type;
    std::size_t first_node;  ///< Of the network part's.
    std::uint32_t members = 0;
  };

  layer_id layer_for(const function& type) const;
  std::vector<port>& ends_like(link_id id, port end);

  const program* program_;
  std::vector<node_layer> layers_;
  std::vector<node> nodes_;
  std::vector<link> links_;
  std::unordered_map<std::string, link_id> ids_;
  std::unordered_map<offset, std::pair<std::array<std::int64_t, 2>, link_id>> last_named_;
  std::optional<channel_id> feed_;
  std::vector<link_id> fed_links_;
};

}  // namespace ganglion::nil
