#pragma once

#include <fmt/format.h>

#include <ganglion/detail/unit_instance.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>
#include <ganglion/network.hpp>

namespace ganglion {

struct layer_schema {
  std::shared_ptr<const unit_instance> prototype;
  std::size_t first_unit = 0;
  std::vector<std::vector<projection_id>> projections_by_input;
  std::vector<channel_id> reads;               ///< What its inputs listen to, rising.
  std::vector<channel_id> outputs;             ///< Those of its outputs that are channels.
  std::vector<layer_id> layers_referred_to;    ///< By its `addresses`.
  std::vector<std::uint32_t> message_numbers;  ///< Of the types that it takes, among the net's.

  const unit_definition& definition() const { return prototype->definition(); }
};

struct channel_schema {
  std::string name;  ///< For messages.
  element_type element;
  std::size_t width = 1;
  bool per_lane = true;
  std::vector<projection_id> readers;
  // For an output or a reduction: where its values come from.
  layer_id layer{};
  std::size_t field = 0;
  const reduction_type* reduction = nullptr;
  std::vector<channel_id> reductions;  ///< Those made from this output.
  bool is_events = false;              ///< Whether it is an `event_output`.

  std::size_t bytes(std::size_t lanes) const {
    return width * element.size * (per_lane ? lanes : 1);
  }
};

struct projection_schema {
  std::size_t input;
  slice sources;
  slice targets;
  /// Where the weights are shared: the projection that gives them, and how many there are.
  std::optional<projection_id> shares_with;
  std::size_t shared_count = 0;
  /// Whether every unit of the layer reads every value of the channel, save perhaps its own.
  bool is_full = false;
  std::size_t input_if_negative = 0;  ///< For synapses. It may be `input`.
};

/// A network whose names are resolved and whose shapes agree. Its size does not grow with the
/// number of units.
class schema {
public:
  /// Throws `input_error` if `net` is inconsistent. Both must outlive it. If `net` comes from that
  /// of `earlier` by edits, what they cannot change is taken over.
  schema(const network& net, const registry& types, const schema* earlier = nullptr);

  const network& net() const { return *net_; }
  const layer_schema& at(layer_id id) const { return layers_.at(index_of(id)); }
  const channel_schema& at(channel_id id) const { return channels_.at(index_of(id)); }
  const projection_schema& at(projection_id id) const { return projections_.at(index_of(id)); }
  std::size_t layer_count() const { return layers_.size(); }
  std::size_t channel_count() const { return channels_.size(); }
  std::size_t unit_count() const { return unit_count_; }
  std::size_t site_count() const;
  unit_id id_of(layer_id layer, std::uint32_t member) const;
  /// Those that any layer takes. A message carries the number of its type.
  const std::vector<element_type>& message_types() const { return message_types_; }
  /// Then all its layers are.
  bool is_spiking() const { return layers_.front().definition().spiking.has_value(); }
  bool has_mailbox_or_timer() const { return has_mailbox_or_timer_; }

  /// The position in `list` of what a layer calls `name`. Throws `input_error` if it has none.
  template <class Definition>
  std::size_t resolve(layer_id layer, std::string_view kind,
                      const std::vector<std::unique_ptr<Definition>>& list,
                      std::string_view name) const {
    if (const auto index = find_named(list, name)) {
      return *index;
    }
    refuse(layer,
           fmt::format("it has no {} {}; {}", kind, excerpt(name), suggest(name, names_of(list))));
  }

  [[noreturn]] void refuse(layer_id layer, std::string_view why) const;

private:
  void add_layer(layer_id id, std::shared_ptr<const unit_instance> prototype);
  void add_mail(layer_id id, const schema* earlier);
  void require_sources(layer_id id) const;
  void add_channel(channel_id id, const registry& types);
  void add_projection(projection_id id, bool is_checked);
  void share_weights(projection_id id, projection_schema& added);

  const network* net_;
  std::vector<layer_schema> layers_;
  std::vector<channel_schema> channels_;
  std::vector<projection_schema> projections_;
  std::map<std::string, projection_id> shared_names_;
  std::vector<element_type> message_types_;
  bool has_mailbox_or_timer_ = false;
  std::size_t unit_count_ = 0;
  std::size_t original_unit_count_ = 0;
};

}  // namespace ganglion
