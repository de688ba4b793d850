#pragma once

#include "kernels/bundles.hpp"
#include "population/model_context.hpp"
#include "population/query.hpp"

namespace ganglion {

/// The connections into one site of a block's units: a bundle for each projection, and then one for
/// each site that feeds this one.
class site_connections {
public:
  /// `members` and `slots` must outlive it.
  site_connections(const model_context& model, layer_id layer, std::size_t input,
                   std::span<const std::uint32_t> members, const latch_layouts& slots);

  std::span<const std::unique_ptr<bundle>> bundles() const { return bundles_; }
  /// What each projection's bundle reads.
  std::span<const channel_id> channels() const { return channels_; }
  /// The positions of the bundles that may reach a unit. A site with thousands has few for each.
  std::span<const std::uint32_t> bundles_near(std::size_t unit) const {
    return near_[unit / run_units];
  }

  /// Follows the last edits, and keeps the fields of the connections that they leave. Returns
  /// whether anything has changed here.
  bool rewire();

  // For a field of connections. Shared weights are no part of any.
  field_piece gather(const field_address& field) const;
  void assign(const field_address& field, const field_values& values);
  void fill(const query::fill& asked);
  /// Appends a unit's values, in connection order.
  void read_row(std::size_t unit, const field_address& field, std::vector<std::byte>& row) const;

private:
  static constexpr std::size_t run_units = 64;

  const std::vector<projection_id>& projections() const {
    return model_->schema().at(layer_).projections_by_input[input_];
  }
  bundle_setup setup_for(projection_id id) const;
  void add_projections();
  void index_bundles();
  bool try_to_replace_rows(std::size_t index, const rewiring& change);
  void rebuild(std::size_t index, const wiring& before);

  index_range units_in(const field_address& field) const;
  std::size_t fan_in(std::size_t unit, const field_address& field) const;
  template <class Visit>
  void for_each_bundle(std::size_t unit, const field_address& field, Visit visit) const;
  /// Calls `visit(bundle, row)` for each of the unit's rows that the field covers.
  template <class Visit>
  void for_each_row(std::size_t unit, const field_address& field, Visit visit) const;

  const model_context* model_;
  layer_id layer_;
  std::size_t input_;
  std::span<const std::uint32_t> members_;
  const latch_layouts* slots_;
  std::size_t field_count_;
  std::vector<channel_id> channels_;
  latch_layouts slots_used_;  ///< By bundle.
  std::vector<std::unique_ptr<bundle>> bundles_;
  std::vector<std::vector<std::uint32_t>> near_;  ///< By run of units.
};

}  // namespace ganglion
