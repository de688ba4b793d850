#pragma once

#include <ganglion/edit.hpp>

#include "network/wiring.hpp"

namespace ganglion {

/// How a round of edits has changed one projection.
struct rewiring {
  wiring::pointer before;  ///< Null if the projection is new.
  /// Whether any row may differ, or the way in which they are best stored.
  bool is_whole = false;
  std::vector<std::uint32_t> targets;  ///< Otherwise, the members whose rows differ, rising.
  bool loses_a_source = false;         ///< Whether one of those no longer reads a unit.
};

/// A description with its schema, and the wiring of each projection. It never changes: edits give
/// another, which shares with this one all that they leave alone.
class wired_network {
public:
  /// Throws to refuse a net, before anything that grows with its units is made.
  using size_check = std::function<void(const schema&)>;

  wired_network(network net, const registry& types, std::uint64_t seed, bool has_slots,
                const size_check& check);
  /// The first of its ancestors must outlive it. Throws `input_error` for an edit that is wrong.
  wired_network(const wired_network& earlier, std::span<const edit::any> edits,
                const size_check& check);
  wired_network(const wired_network&) = delete;
  wired_network& operator=(const wired_network&) = delete;
  ~wired_network() = default;

  const network& net() const { return net_; }
  const ganglion::schema& schema() const { return schema_; }
  const registry& types() const { return *types_; }
  std::uint64_t seed() const { return seed_; }
  std::span<const wiring::pointer> wirings() const { return wirings_; }

  // What its edits have changed.
  /// Whether the layer has gained or lost a unit.
  bool is_resized(layer_id id) const { return resized_.contains(id); }
  bool resizes_a_layer() const { return !resized_.empty(); }
  const std::map<projection_id, rewiring>& rewirings() const { return rewirings_; }

private:
  void rewire(projection_id id, const wired_network& earlier);

  network net_;
  const registry* types_;
  std::uint64_t seed_;
  bool has_slots_;
  ganglion::schema schema_;
  std::vector<wiring::pointer> wirings_;
  std::set<layer_id> resized_;
  std::map<projection_id, rewiring> rewirings_;
};

}  // namespace ganglion
