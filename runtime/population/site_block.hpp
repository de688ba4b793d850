#pragma once

#include "population/latch.hpp"
#include "population/site_connections.hpp"

namespace ganglion {

/// What a block's units see of one input in a turn.
struct reading {
  source_values values;
  /// For each unit, the oldest among its sources. For a free-standing actor, the newest.
  const counters* stamps = nullptr;
};

/// One site of each of a block's units.
class site_block {
public:
  /// `slots` and `members` must outlive the block.
  site_block(const model_context& model, layer_id layer, std::size_t input,
             std::span<const std::uint32_t> members, const latch_layouts& slots);

  /// Gives it what a site that feeds it made of the coming tick. It must stay valid till then.
  void hear(std::size_t input, reading value);
  /// Valid for `units`, until the next call.
  reading read(const turn_program::site_use& use, const selection& units, const latch_set& latches);
  void obey(const command& given, const latch_set& latches);
  void answer(const query::any& question, query_answer& result);
  /// Of one unit's values in all lanes.
  std::size_t float_count() const { return values_.lanes() * value_floats_; }
  std::size_t branch_count() const { return branches_.size(); }

private:
  /// Calls the type's own code, and says whose it was if that throws.
  template <class Call>
  void call_own(Call call) const;
  std::span<const source_values> sources_in(const latch_set& latches);
  const counters& stamps_of(std::size_t bundle, const latch_set& latches) const;
  bool reaches_all_alike(const latch_set& latches);
  void find_stamps(const selection& units, const latch_set& latches);
  bool holds(const field_address& field) const;
  const input_definition& definition() const {
    return *model_->schema().at(address_.layer).definition().inputs[address_.index];
  }
  void make_type();
  [[gnu::noinline]] std::string describe_code() const;
  field_piece gather(const field_address& field) const;
  std::uint64_t hash() const;
  void check_weights(query_answer& result) const;

  const model_context* model_;
  field_address address_;
  std::span<const std::uint32_t> members_;
  site_connections connections_;
  std::vector<std::pair<std::size_t, reading>> branches_;  ///< The sites that feed it, by input.
  std::optional<bool> every_bundle_reaches_every_unit_;
  std::unique_ptr<site_type> type_;
  std::vector<source_values> sources_;
  std::size_t value_floats_;
  column values_;
  counters stamps_;
  parameters keys_;  ///< The type keeps a pointer to them.
  bool hears_any_source_;
};

}  // namespace ganglion
