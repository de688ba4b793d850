#pragma once

#include "population/column.hpp"
#include "population/counters.hpp"
#include "population/model_context.hpp"
#include "population/query.hpp"

namespace ganglion {

/// All the state of a block's units, by columns: their declared fields, and the runtime's records.
class unit_store {
public:
  /// Sets the initial values, and points the fields of `definition` at them.
  unit_store(const model_context& model, layer_id layer, std::span<const std::uint32_t> members,
             unit_definition& definition);

  const column& values(std::size_t field) const { return columns_[field]; }
  counters& posted(std::size_t field) { return posted_[field]; }
  const counters& posted(std::size_t field) const { return posted_[field]; }
  counters& used(std::size_t input) { return used_[input]; }
  const counters& used(std::size_t input) const { return used_[input]; }
  counters& fire_counts() { return fire_counts_; }
  /// 1 for a unit that is clamped.
  const counters& clamps() const { return clamps_; }

  std::size_t lanes() const { return lanes_; }
  std::size_t stride() const;

  /// Gives state and outputs their initial values again, and releases the clamps.
  void reset();
  /// True also of a field that holds no real numbers.
  bool is_finite(std::size_t field, const selection& units) const;
  /// Whether `change` changes any field. It is undone.
  bool is_changed_by(const std::function<void()>& change);
  void answer(const query::any& question, query_answer& result);

private:
  void initialise(std::size_t index);
  bool holds(const field_address& field) const;
  counters& record(const field_address& field);
  field_piece gather(const field_address& field);
  void assign(const field_address& field, const field_values& values);
  void copy(const query::copy& asked);
  void fill(const query::fill& asked);
  void set_lanes(std::size_t lanes);
  std::uint64_t hash(hash_scope scope) const;

  const model_context* model_;
  layer_id layer_;
  std::span<const std::uint32_t> members_;
  unit_definition* definition_;
  std::size_t lanes_ = 1;
  std::vector<column> columns_;
  std::vector<counters> posted_;
  std::vector<counters> used_;
  counters fire_counts_;
  counters clamps_;
};

}  // namespace ganglion
