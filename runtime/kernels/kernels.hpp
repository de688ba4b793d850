#pragma once

// The work per connection. Every kernel vectorises across units or lanes and never along a sum, so
// each sum is the same chain of fused multiply-adds on every target.

#include <ganglion/site.hpp>

namespace ganglion {

/// Weights as [panel][source][unit in panel].
template <class Float>
struct dense_weights {
  Float* values;
  std::size_t sources;
  index_range panels;
  const std::uint32_t* holes;  ///< If set, the source that each unit leaves out. They rise.
};

struct sparse_slice {
  std::size_t start;
  std::size_t shared_count;  ///< The connections that all its units have.
};

/// In each whole slice, as many connections as all its units have are interleaved, unit by unit.
/// The rest of each unit's follow, together. So gathers need no masks, and nothing is padded.
struct sparse_weights {
  const float* values;
  const std::uint32_t* slots;
  const std::size_t* row_starts;  ///< As if each unit's connections lay together.
  const sparse_slice* slices;     ///< And an empty one after the last.
};

/// Neighbouring units whose connections are those of the first, but that their slots, their
/// weights' places, or both may move on by one from each unit to the next.
struct shared_run {
  std::span<const std::uint32_t> slots;
  const std::size_t* weight_indices;
  const float* weights;
  bool slots_move;
  bool weights_move;
  const std::uint32_t* holes;  ///< If set, the connection that each unit leaves out.
};

/// A product of whole numbers. Each word holds those of two or four sources, and the last is filled
/// up with inputs of 0.
struct integer_pass {
  const std::int32_t* weights;  ///< As [panel][word][unit in panel].
  const std::int32_t* x;        ///< As [lane][word].
  const std::int32_t* starts;   ///< What the sums of each lane start at.
  std::size_t words;
  std::size_t run_words;  ///< Over so many, a sum of half of the terms fits 16 bits.
  index_range panels;
  lane_table<float> sums;  ///< They are set, not continued.
};

/// A word of inputs that has changed, and by how much each of its values has.
struct changed_word {
  std::uint32_t word;
  std::int32_t x;
};

/// What some changes to the inputs add to the sums of an earlier `integer_pass`.
struct integer_update {
  integer_pass pass;  ///< Its `x` is not read, and its `sums` are continued.
  const changed_word* changes;
  const std::size_t* lane_starts;  ///< Of the changes, and the end of the last lane's.
};

struct integer_kernels {
  void (*accumulate)(const integer_pass&);
  void (*update)(const integer_update&);
};

struct dense_pull {
  const float* x;
  const float* strengths;
  const float* next_x;  ///< If set, the squared differences from it are added to `sums`.
  float* sums;
  bool backward;  ///< Start at the last panel.
};

/// One unit whose weights lie together, with one for each source.
struct row_descent {
  std::size_t unit;
  std::size_t sources;
  float* weights;
  float* velocities;  ///< May be null.
  source_values x;
};

/// One step of a Poisson train for each of some neurons.
struct poisson_step {
  std::span<const std::uint32_t> members;
  std::array<std::uint32_t, 2> keys;  ///< Random, and new in each step.
  /// A count is `least`, and one more for each of these, which rise, that 32 random bits reach.
  std::span<const std::uint32_t> thresholds;
  std::size_t usual;  ///< Few counts need more of them than so many.
  std::uint32_t least;
  float weight;
};

/// A scatter adds to so many channels at once, unless there is just one.
constexpr std::size_t scatter_channels = 8;

/// Where a source adds to the sums, and where the weights for that lie.
struct scatter_tap {
  std::uint32_t sum;
  std::uint32_t weight;
};

struct active_source {
  std::uint32_t place;  ///< Within its channel.
  std::uint32_t first_weight;
  std::uint32_t first_sum;
  float value = 0;
};

struct source_scatter {
  const std::uint32_t* tap_starts;  ///< By place.
  std::span<const scatter_tap> taps;
  const float* weights;
  float* sums;
  std::size_t channels;  ///< That lie side by side, in both.
};

struct kernel_set {
  void (*accumulate_dense)(summand, const dense_weights<const float>&, source_values,
                           lane_table<float> sums);
  void (*pull_dense)(const dense_weights<float>&, const dense_pull&);
  /// `velocities` may be null.
  void (*descend_dense)(const dense_weights<float>&, float* velocities, source_values,
                        const descent&);
  void (*descend_row)(const row_descent&, const descent&);
  /// Requires that `units` starts at a slice.
  void (*accumulate_sparse)(summand, const sparse_weights&, index_range units, const float* x,
                            float* sums);
  /// Each word has a connection's source above `unit_bits`, and its unit below.
  void (*accumulate_by_source)(std::span<const std::uint32_t> words, unsigned unit_bits,
                               const float* weights, const float* x, float* sums);
  /// `units` and `sums` count from the first unit of the run.
  void (*accumulate_shared)(summand, const shared_run&, index_range units, const float* x,
                            float* sums);
  /// Returns the greatest magnitude, if each value is exactly an `int16_t`.
  std::optional<float> (*try_to_narrow)(const float* values, std::size_t count,
                                        std::int16_t* narrow);
  /// Of values that each fit a byte. Returns their sum, which may wrap.
  std::uint32_t (*pack_bytes)(std::span<const std::int16_t> values, std::int32_t* words);
  /// Both factors are `int16_t`.
  integer_kernels in_pairs;
  /// Weights are `uint8_t`, and x is `int8_t`. Nulls where the processor has no such operation.
  integer_kernels in_fours;
  /// The first position of the least value, ignoring NaN; 0 if none is below infinity.
  std::size_t (*find_least)(const float* values, std::size_t count);
  bool (*all_finite)(const float* values, std::size_t count);
  /// The sum of a hash of each member's value, with one NaN for all.
  std::uint64_t (*hash_floats)(std::uint64_t key, std::span<const std::uint32_t> members,
                               const float* values);
  /// Adds weight times its count to each neuron's input.
  void (*add_poisson)(const poisson_step&, float* inputs);
  void (*scatter_sources)(const source_scatter&, std::span<const active_source>);
};

}  // namespace ganglion
