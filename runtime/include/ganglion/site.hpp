#pragma once

// How to write a site type. Like a unit type, one object serves a whole block of units.

#include <memory>
#include <optional>
#include <span>
#include <string>

#include <ganglion/detail/memory.hpp>
#include <ganglion/detail/selection.hpp>
#include <ganglion/registry.hpp>

namespace ganglion {

/// What a projection's sources last posted.
struct source_values {
  const void* data = nullptr;
  std::size_t lane_stride = 0;  ///< 0 if all lanes share one vector.

  template <class T = float>
  const T* lane(std::size_t lane) const {
    return static_cast<const T*>(data) + lane * lane_stride;
  }
};

/// A float for each unit of a block in each lane.
template <class Float>
struct lane_table {
  Float* data = nullptr;
  std::size_t lanes = 1;
  std::size_t stride = 0;

  Float* lane(std::size_t lane) const { return data + lane * stride; }
};

/// One unit's connections within a bundle, in connection order.
struct connection_row {
  std::size_t count = 0;
  // The first connections are interleaved with those of other units, and the rest lie together.
  std::size_t head_count = 0;
  std::size_t head_start = 0;
  std::size_t head_step = 0;
  std::size_t tail_start = 0;
  const std::uint32_t* slots = nullptr;
  std::size_t hole = SIZE_MAX;  ///< The place of a connection that is left out.

  /// Where connection `j` lies in each of the bundle's fields.
  std::size_t position(std::size_t j) const {
    j += j >= hole ? 1 : 0;
    return j < head_count ? head_start + j * head_step : tail_start + (j - head_count);
  }
  /// Where its source lies in `source_values`.
  std::size_t slot(std::size_t j) const {
    return slots != nullptr ? slots[position(j)] : j + (j >= hole ? 1 : 0);
  }
};

/// What each connection adds to a sum.
enum class summand { product, squared_difference };

/// One step of gradient descent: v = momentum v + scale Σ x factor, over the lanes; w += v.
/// A denormal v becomes 0: rounding would keep it for ever, and some processors are slow on those.
struct descent {
  lane_table<const float> factors;
  float scale;
  float momentum;
  std::optional<std::size_t> velocity_field;  ///< Without one, w += scale Σ x factor.
};

/// The store of one projection's connections into one block: dense, sparse or shared. Field 0 is
/// the weights. Whichever way it is stored and whichever kernel runs, each operation gives the same
/// bits.
class bundle {
public:
  virtual ~bundle() = default;

  /// Shared weights are spelt out one row at a time: this ends the last row, and changes are lost.
  virtual connection_row row(std::size_t unit) const = 0;
  virtual std::size_t fan_in(std::size_t unit) const { return row(unit).count; }
  virtual bool is_shared() const { return false; }
  float* field(std::size_t index) {
    ++openings_;
    return fields_[index].data();
  }
  const float* field(std::size_t index) const { return fields_[index].data(); }

  /// Continues each unit's sum over its connections. `units` is as `site_type::evaluate` got it.
  virtual void accumulate(summand term, source_values x, index_range units,
                          lane_table<float> sums) const = 0;
  /// w += strength (x - w), for each unit whose strength is not 0. `strengths` is one whole lane.
  virtual void pull(const float* x, const float* strengths);
  /// `pull`, then `accumulate` of squared differences from `next_x` for all units, in one pass.
  virtual void pull_and_measure(const float* x, const float* strengths, const float* next_x,
                                float* sums);
  virtual void descend(source_values x, const descent& step, const selection& units);

  /// For edits. Gives a unit connections from these slots, and leaves their fields to be set. A
  /// store that cannot do that in place returns false.
  virtual bool try_to_replace_row(std::size_t /*unit*/, std::span<const std::uint32_t> /*slots*/) {
    return false;
  }

  std::size_t unit_count() const { return unit_count_; }
  /// No unit outside these has a connection here.
  index_range reach() const { return reach_; }
  /// How many values a lane of `source_values` holds.
  std::size_t slot_count() const { return slot_count_; }

protected:
  bundle(std::size_t units, std::size_t slots, index_range reach)
      : unit_count_(units), slot_count_(slots), reach_(reach) {}
  /// Adopts the weights, and adds zeroed fields of the same shape, to make `count` in all.
  void set_fields(aligned_vector<float> weights, std::size_t count);
  /// How often the fields have been opened for writing.
  std::uint64_t openings() const { return openings_; }
  /// For a store that lays them out anew, or uses them to spell out a row.
  std::span<aligned_vector<float>> fields() const { return fields_; }

private:
  std::size_t unit_count_;
  std::size_t slot_count_;
  index_range reach_;
  std::uint64_t openings_ = 0;
  mutable std::vector<aligned_vector<float>> fields_;
};

/// What the units that fired in a tick ask of their site.
struct command {
  std::string verb;
  const selection* units = nullptr;
  lane_table<const float> arguments;
  std::vector<float> scalars;
};

struct site_setup {
  std::span<const std::unique_ptr<bundle>> bundles;  ///< In connection order.
  std::span<const std::string> connection_fields;    ///< The names of each bundle's fields.
  std::size_t units = 0;
  std::size_t stride = 0;  ///< Of every `lane_table`: `units`, and padding.
  /// From `input_definition`. Unit i's value then starts at float i * `value_floats` of its lane.
  std::size_t value_floats = 1;
  parameters* keys = nullptr;
};

/// The base of every site type. A site's value must be a function of its connections' fields and
/// its sources' values alone. The runtime owns those fields, and saves and hashes them.
class site_type {
public:
  explicit site_type(const site_setup& setup) : setup_(setup) {}
  site_type(const site_type&) = delete;
  site_type& operator=(const site_type&) = delete;
  virtual ~site_type() = default;

  /// Sets the `values` of `units`, which are 0 on entry. `sources` has an entry for each bundle.
  virtual void evaluate(std::span<const source_values> sources, index_range units,
                        lane_table<float> values) = 0;
  /// `sources` are as they were in the tick of the command. By default, throws.
  virtual void obey(const command& order, std::span<const source_values> sources);
  /// Finishes deferred commands. It is called before the runtime reads or writes the fields.
  virtual void settle() {}

protected:
  const site_setup& setup() const { return setup_; }
  /// The site's parameters. Read them only while members are initialised.
  parameters& keys() const { return *setup_.keys; }
  /// The index of a field that a command has asked for.
  std::size_t connection_field(std::string_view name) const;

private:
  site_setup setup_;
};

/// A base for site types that add up a term for each connection, by the fast kernels.
template <summand Term>
class summing_site : public site_type {
public:
  using site_type::site_type;

  void evaluate(std::span<const source_values> sources, index_range units,
                lane_table<float> values) override {
    for (std::size_t index = 0; index < sources.size(); ++index) {
      setup().bundles[index]->accumulate(Term, sources[index], units, values);
    }
  }
};

/// Has a site type declare its parameters in `keys`, by making one that has no units.
void read_site_parameters(const registry& types, std::string_view type, parameters& keys);

}  // namespace ganglion
