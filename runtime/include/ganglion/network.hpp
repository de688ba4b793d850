#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include <ganglion/detail/element.hpp>
#include <ganglion/detail/id.hpp>
#include <ganglion/plasticity.hpp>
#include <ganglion/setting.hpp>
#include <ganglion/slice.hpp>
#include <ganglion/topology.hpp>

namespace ganglion {

enum class layer_id : std::uint32_t {};
enum class channel_id : std::uint32_t {};
enum class projection_id : std::uint32_t {};
/// Counts through the layers in order, and then through the units that edits have added. Within its
/// layer a unit is known by its *member* number. Neither is ever used again.
enum class unit_id : std::uint32_t {};

constexpr std::size_t units_max = 1'000'000'000;
constexpr std::size_t layers_max = 4096;
constexpr std::size_t projections_max = 65536;

struct uniform {
  float low;
  float high;
};
/// A value outside `min` to `max` is drawn again.
struct normal {
  float mean;
  float deviation;
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();
};
using listed = std::shared_ptr<const std::vector<float>>;

/// Where initial values come from. Random ones are a function of the seed and of what they are for.
using value_source = std::variant<float, uniform, normal, listed>;

inline listed list_of(std::vector<float> values) {
  return std::make_shared<const std::vector<float>>(std::move(values));
}

/// Which sources reach which targets. Listed weights are a matrix with a row for each source,
/// unless the pattern says otherwise.
namespace pattern {

struct complete {};
/// Source i reaches target i. Listed weights: one for each target.
struct one_to_one {};
/// Source i reaches every target but i.
struct others {};
/// Each target reads the square of sources around its own place, up to `radius` rows and columns
/// away. Where the shapes differ, places are scaled. Listed weights: one kernel, row by row.
struct neighbourhood {
  std::size_t radius = 1;
  bool wraps = false;
  bool has_centre = true;
  bool is_round = false;  ///< Then it has only those within `radius` as the crow flies.

  /// The places that it spans along an axis of this length. Along an axis of one, that is one.
  std::size_t side(std::size_t length) const { return length > 1 ? 2 * radius + 1 : 1; }
};
/// Each target draws this many distinct sources.
struct fan_in {
  std::size_t count;
};
/// Each pair is joined with this probability.
struct chance {
  double probability;
};
/// So many pairs in all, drawn with replacement.
struct total {
  std::uint64_t count;
};

struct edge {
  std::uint32_t source;
  std::uint32_t target;

  auto operator<=>(const edge&) const = default;
};
/// A target sums its edges in this order. Listed weights: one for each edge.
struct edges {
  std::shared_ptr<const std::vector<edge>> list;

  static edges of(std::vector<edge> all) {
    return {std::make_shared<const std::vector<edge>>(std::move(all))};
  }
};
/// The connections and initial weights of another projection, from its targets to its sources.
/// This is the fan-out copy that errors travel back over.
struct mirror {
  projection_id forward;
};

/// The sources and the targets are both channels of rows of columns, in that order. Listed weights:
/// for each target channel, a kernel for each source channel of its group.
struct convolution {
  struct axis {
    std::uint32_t sources = 1;
    std::uint32_t targets = 1;
    std::uint32_t taps = 1;
    std::uint32_t stride = 1;
    std::uint32_t padding = 0;  ///< Before the first source.
    std::uint32_t dilation = 1;

    /// Where a target's tap falls, if that is on a source.
    std::optional<std::uint32_t> source_at(std::uint32_t target, std::uint32_t tap) const {
      const std::uint64_t padded = std::uint64_t{target} * stride + std::uint64_t{tap} * dilation;
      return padded >= padding && padded - padding < sources
                 ? std::optional(static_cast<std::uint32_t>(padded - padding))
                 : std::nullopt;
    }
  };

  std::uint32_t groups = 1;
  // In each group.
  std::uint32_t source_channels = 1;
  std::uint32_t target_channels = 1;
  axis down;
  axis across;
};

using any = std::variant<complete, one_to_one, others, neighbourhood, fan_in, chance, edges, mirror,
                         total, convolution>;

}  // namespace pattern

/// Gives one of a unit type's sites another type, or adds a site that feeds another.
struct site_description {
  std::string name;
  std::string type = "sum";
  std::string into;  ///< A site of the type's, or one described earlier. It sums this one last.
  float weight = 1;
  setting parameters;
};

/// A unit that an edit added.
struct added_unit {
  unit_id id;
  std::map<std::string, float> initial;
};

/// A Poisson train that each neuron of a spiking layer has for itself.
struct background_input {
  double rate = 0;  ///< In Hz.
  float weight = 0;
  std::string input;
};

/// Units of one type.
struct layer {
  std::string name;
  std::string unit_type;
  std::size_t size = 0;  ///< Every member that it ever had. It may start with none.
  setting parameters;
  std::map<std::string, value_source> initial;  ///< By field. The others start at their defaults.
  std::size_t cols = 0;                         ///< If set, the units lie in rows of this many.
  std::vector<site_description> sites;

  // What edits have made of it.
  std::vector<added_unit> added;  ///< Its last members.
  std::set<std::uint32_t> removed;

  std::optional<node_id> node;  ///< If set, all its units sit on this PE, whatever the placement.
  std::vector<background_input> background;
  std::shared_ptr<const std::vector<std::string>> names;  ///< If set, those of its first members.

  std::size_t unit_count() const { return size - removed.size(); }
  /// The members that were there before any edit.
  std::size_t original_size() const { return size - added.size(); }
  /// The members that have not been removed, rising.
  std::vector<std::uint32_t> members() const;
  slice shape() const { return slice::whole(size, cols); }
};

/// A vector of values that travels in packets.
namespace channel {

/// One value from each unit of a layer.
struct output {
  layer_id layer;
  std::string field;
  bool operator==(const output&) const = default;
};
/// Values that the host sends before each step.
struct feed {
  std::string name;
  element_type element;
  std::size_t width;
  bool per_lane;  ///< Otherwise all lanes share one vector.
};
/// One value made from an output, whenever its layer posts it.
struct reduction {
  channel_id source;
  std::string type;
};
/// One number that is always fresh, such as a bias unit's 1. It needs no packets.
struct constant {
  float value;
};

using any = std::variant<output, feed, reduction, constant>;

}  // namespace channel

/// The connections from one channel to one input of a layer's units.
///
/// Shared weights are kept once, here. They do not learn, and are no part of their site's fields.
/// Weights are shared if they have a name. So is the one weight of a regular pattern (complete,
/// one-to-one, others, neighbourhood or convolution) whose site takes no commands, unless
/// `owns_weights`.
struct projection {
  channel_id source;
  layer_id target;
  std::string input;  ///< A site, or a signal if the channel is one value wide.
  pattern::any pattern = pattern::complete{};
  value_source weights = 1.0F;
  /// If set, the pattern runs between these alone.
  std::optional<slice> sources;
  std::optional<slice> targets;
  /// For a regular pattern. The first projection with this name gives the weights of all. Where a
  /// matrix is due, they may also be one list of a weight for each source.
  std::string shared_as;
  bool owns_weights = false;

  // What edits have made of it.
  bool is_added = false;  ///< It holds the edges that they added.
  /// By target and source: the pair is not joined, unless by an edge from this position on.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> cuts;

  // Only between spiking layers.
  value_source delays = 0.0F;  ///< In ms, laid out like the weights. Each takes at least one step.
  ganglion::plasticity plasticity;
  /// If set, a synapse whose first weight is negative feeds this input instead.
  std::string input_if_negative;
};

/// The description of a net. It holds no units: each PE builds its own share from it.
class network {
public:
  layer_id add(layer description);
  /// Adds a copy of `part`, whose layers and feeds are then called "`name`.their name". Copies draw
  /// random values of their own, except for shared weights.
  void add(const std::string& name, const network& part);
  /// A free-standing actor, which is a layer of one. See actor.hpp.
  layer_id add_actor(std::string name, std::string type, node_id node, setting parameters = {}) {
    return add({.name = std::move(name),
                .unit_type = std::move(type),
                .size = 1,
                .parameters = std::move(parameters),
                .node = node});
  }
  /// A site sums its projections in the order in which they were added.
  projection_id connect(projection description);

  channel_id output(layer_id layer, std::string field);
  /// `width` values for each lane.
  template <plain_value T>
  channel_id feed(std::string name, std::size_t width) {
    return add_channel(channel::feed{std::move(name), element_of<T>(), width, true});
  }
  /// One value for all lanes.
  template <plain_value T>
  channel_id shared_feed(std::string name) {
    return add_channel(channel::feed{std::move(name), element_of<T>(), 1, false});
  }
  channel_id reduce(channel_id source, std::string type);
  channel_id constant(float value);
  /// Any of the kinds above. Unlike `output`, it does not look whether there is one already.
  channel_id add_channel(channel::any description);

  /// Declares the largest batch that the run will use, so that its memory is checked in advance.
  void reserve_lanes(std::size_t lanes);

  /// Has placement rules take all the units as one layer. Otherwise many small layers would crowd
  /// the first PEs.
  void place_as_one() { is_placed_as_one_ = true; }

  /// In ms. Spiking layers advance by so much in a step.
  void set_time_step(double dt) { time_step_ = dt; }
  double time_step() const { return time_step_; }
  bool is_placed_as_one() const { return is_placed_as_one_; }
  const std::vector<layer>& layers() const { return layers_; }
  const std::vector<channel::any>& channels() const { return channels_; }
  const std::vector<projection>& projections() const { return projections_; }
  const layer& at(layer_id id) const { return layers_.at(index_of(id)); }
  const channel::any& at(channel_id id) const { return channels_.at(index_of(id)); }
  const projection& at(projection_id id) const { return projections_.at(index_of(id)); }
  layer& at(layer_id id) { return layers_.at(index_of(id)); }
  projection& at(projection_id id) { return projections_.at(index_of(id)); }
  /// Throws `input_error`, with the nearest name, if there is none such.
  layer_id layer_named(std::string_view name) const;
  /// The same, but a layer of the net that `asker` belongs to comes first.
  layer_id layer_named(std::string_view name, layer_id asker) const;
  std::size_t lanes_max() const { return lanes_max_; }

private:
  std::vector<layer> layers_;
  std::vector<channel::any> channels_;
  std::vector<projection> projections_;
  std::map<std::pair<layer_id, std::string>, channel_id> outputs_;
  std::size_t lanes_max_ = 1;
  bool is_placed_as_one_ = false;
  double time_step_ = 0.1;
};

/// What a layer's float field starts as, for each member. `fallback` is the type's own value.
std::vector<float> initial_values(const network& net, layer_id layer, const std::string& field,
                                  float fallback, std::uint64_t seed);

/// The most steps that a spiking net takes, and that a spike is on its way.
constexpr std::uint64_t spiking_steps_max = 2'000'000'000;
constexpr std::uint32_t delay_steps_max = 65535;
/// The most spikes that a Poisson train has in a step, on average.
constexpr double poisson_mean_max = 10'000;

/// To the nearest. A time that is half way but for its rounding to a float goes up.
inline double in_steps(double ms, double dt) {
  const double steps = ms / dt;
  return std::floor(steps + 0.5 + std::min(1e-6 * steps, 1e-3));
}

}  // namespace ganglion
