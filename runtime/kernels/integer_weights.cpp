#include "kernels/integer_weights.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>

#include "kernels/layout.hpp"

namespace ganglion {

namespace {

constexpr double exact_sum_max = 1U << 24U;
/// Below this many multiply-adds in a pass, floats are as quick.
constexpr std::size_t worthwhile_terms_min = 1U << 17U;
/// A copy takes about as long as a batch of this many lanes saves.
constexpr std::size_t worthwhile_lanes_min = 32;

template <class Narrow>
constexpr std::size_t per_word = sizeof(std::int32_t) / sizeof(Narrow);

template <class Narrow>
constexpr std::size_t words_for(std::size_t sources) {
  return (sources + per_word<Narrow> - 1) / per_word<Narrow>;
}

/// Weights of 8 bits must be unsigned. What this adds to a sum is taken off at its start.
template <class Narrow>
constexpr int weight_offset = sizeof(Narrow) == 1 ? 128 : 0;

/// Two terms with a weight of 8 bits must fit 16.
template <class Narrow>
constexpr int input_max = sizeof(Narrow) == 1 ? INT16_MAX / (2 * UINT8_MAX) : INT16_MAX;
/// With larger inputs, sums of 16 bits are widened so often that bytes gain nothing.
constexpr float worthwhile_byte_input_max = 16;

int greatest_magnitude(std::span<const std::int16_t> values) {
  std::int16_t least = 0;
  std::int16_t greatest = 0;
  for (const std::int16_t value : values) {
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  return std::max<int>(greatest, -least);
}

bool are_all_zero(lane_table<float> sums, index_range panels) {
  std::uint32_t bits = 0;
  for (std::size_t lane = 0; lane < sums.lanes; ++lane) {
    for (auto unit = panels.first * panel_units; unit < panels.end * panel_units; ++unit) {
      bits |= std::bit_cast<std::uint32_t>(sums.lane(lane)[unit]);
    }
  }
  return bits == 0;
}

/// Lanes by fours: `place(value, word)` is the position of the word that has a value of four lanes.
/// Returns the greatest magnitude, if all are whole and none is over `limit`.
template <class Place>
std::optional<float> pack_lanes(const kernel_set& kernels, lane_table<const float> from,
                                std::size_t count, float limit, int offset,
                                aligned_vector<std::int32_t>& words, Place place) {
  constexpr std::size_t four = per_word<std::int8_t>;
  std::vector<std::int16_t> lines(four * count);
  float greatest = 0;
  for (std::size_t word = 0; word * four < from.lanes; ++word) {
    std::ranges::fill(lines, 0);
    for (std::size_t lane = word * four; lane < std::min(from.lanes, (word + 1) * four); ++lane) {
      const auto found = kernels.try_to_narrow(from.lane(lane), count, &lines[lane % four * count]);
      if (!found || *found > limit) {
        return std::nullopt;
      }
      greatest = std::max(greatest, *found);
    }
    words.resize(count * words_for<std::int8_t>(from.lanes));
    for (std::size_t value = 0; value < count; ++value) {
      std::array<std::int8_t, four> bytes{};
      for (std::size_t part = 0; part < four; ++part) {
        bytes.at(part) = static_cast<std::int8_t>(lines[part * count + value] + offset);
      }
      words[place(value, word)] = std::bit_cast<std::int32_t>(bytes);
    }
  }
  return greatest;
}

}  // namespace

// The sums over the lanes are a product like any other, with the factors in the place of weights.
bool try_to_descend_in_bytes(const kernel_set& kernels, const dense_weights<float>& weights,
                             source_values x, const descent& step) {
  constexpr std::size_t sources_at_once = 256;  // Their sums stay in the L1 cache.
  constexpr int offset = weight_offset<std::int8_t>;
  const std::size_t lanes = step.factors.lanes;
  const std::size_t units = weights.panels.end * panel_units;
  if (kernels.in_fours.accumulate == nullptr || step.velocity_field ||
      lanes < worthwhile_lanes_min || std::min(units, weights.sources) < 2 * worthwhile_lanes_min) {
    return false;
  }
  const std::size_t words = words_for<std::int8_t>(lanes);
  aligned_vector<std::int32_t> factors;
  aligned_vector<std::int32_t> inputs;
  const auto factor_max = pack_lanes(
      kernels, step.factors, units, INT8_MAX, offset, factors, [&](auto unit, auto word) {
        return (unit / panel_units * words + word) * panel_units + unit % panel_units;
      });
  const auto x_max = factor_max
                         ? pack_lanes(kernels, {x.lane(0), lanes, x.lane_stride}, weights.sources,
                                      worthwhile_byte_input_max, 0, inputs,
                                      [&](auto source, auto word) { return source * words + word; })
                         : std::nullopt;
  if (!factor_max || !x_max || static_cast<double>(lanes) * *factor_max * *x_max > exact_sum_max) {
    return false;
  }
  std::vector<std::int32_t> starts(weights.sources);
  for (std::size_t source = 0; source < weights.sources; ++source) {
    const auto* first = reinterpret_cast<const std::int8_t*>(&inputs[source * words]);
    starts[source] = static_cast<std::int32_t>(
        0U - offset * std::accumulate(first, first + words * sizeof(std::int32_t), 0U));
  }
  const std::size_t run_words = input_max<std::int8_t> / std::max(1, static_cast<int>(*x_max));
  aligned_vector<float> sums(sources_at_once * panel_units);
  for (std::size_t panel = weights.panels.first; panel < weights.panels.end; ++panel) {
    for (std::size_t first = 0; first < weights.sources; first += sources_at_once) {
      const std::size_t count = std::min(sources_at_once, weights.sources - first);
      kernels.in_fours.accumulate({&factors[panel * words * panel_units],
                                   &inputs[first * words],
                                   &starts[first],
                                   words,
                                   run_words,
                                   {0, 1},
                                   {sums.data(), count, panel_units}});
      float* const changed = weights.values + (panel * weights.sources + first) * panel_units;
      std::transform(
          changed, changed + count * panel_units, sums.begin(), changed,
          [scale = step.scale](float weight, float sum) { return weight + scale * sum; });
    }
  }
  return true;
}

bool integer_weights::try_to_accumulate(const dense_weights<const float>& weights,
                                        std::uint64_t version, source_values x,
                                        lane_table<float> sums) {
  if (std::exchange(version_, version) != version) {
    panels_read_ = 0;
    was_tried_ = false;
    last_inputs_.clear();
  }
  if (was_tried_ ? !greatest_weight_ : !is_worth_copying(weights, sums.lanes)) {
    return false;
  }
  line_.resize(weights.sources);
  const auto first_lane = kernels_->try_to_narrow(x.lane(0), weights.sources, line_.data());
  if (!first_lane || !are_all_zero(sums, weights.panels)) {
    return false;
  }
  if (!std::exchange(was_tried_, true)) {
    const bool bytes_pay =
        kernels_->in_fours.accumulate != nullptr && *first_lane <= worthwhile_byte_input_max;
    greatest_weight_ = bytes_pay ? pack_weights<std::int8_t>(weights) : std::nullopt;
    is_in_bytes_ = greatest_weight_.has_value();
    greatest_weight_ = is_in_bytes_ ? greatest_weight_ : pack_weights<std::int16_t>(weights);
  }
  if (!greatest_weight_) {
    weights_ = aligned_vector<std::int32_t>();
    return false;
  }
  const auto greatest_input = is_in_bytes_
                                  ? pack_inputs<std::int8_t>(x, weights.sources, sums.lanes)
                                  : pack_inputs<std::int16_t>(x, weights.sources, sums.lanes);
  if (!greatest_input ||
      static_cast<double>(weights.sources) * *greatest_weight_ * *greatest_input > exact_sum_max) {
    return false;
  }
  const std::size_t words = is_in_bytes_ ? words_for<std::int8_t>(weights.sources)
                                         : words_for<std::int16_t>(weights.sources);
  const integer_pass pass{weights_.data(),
                          inputs_.data(),
                          starts_.data(),
                          words,
                          run_words_for(words, *greatest_input),
                          weights.panels,
                          sums};
  if (weights.panels.first == 0 && weights.panels.end * panel_units >= units_) {
    accumulate_all(pass, weights.sources, *greatest_input);
  } else {
    narrow_kernels().accumulate(pass);
  }
  return true;
}

std::size_t integer_weights::run_words_for(std::size_t words, float greatest_input) const {
  return is_in_bytes_ ? input_max<std::int8_t> / std::max(1, static_cast<int>(greatest_input))
                      : words;
}

void integer_weights::accumulate_all(integer_pass pass, std::size_t sources, float greatest_input) {
  const lane_table<float> sums = pass.sums;
  const std::size_t padded = padded_units(units_);
  const std::size_t stride = stride_for(padded);
  const float greatest_change = greatest_input + last_greatest_input_;
  const int change_max = is_in_bytes_ ? input_max<std::int8_t> : input_max<std::int16_t>;
  const double greatest_sum =
      static_cast<double>(sources) * greatest_weight_.value_or(0) * greatest_change;
  const bool can_mend = last_inputs_.size() == inputs_.size() &&
                        greatest_change <= static_cast<float>(change_max) &&
                        greatest_sum <= exact_sum_max;
  last_sums_.resize(sums.lanes * stride);
  pass.sums = {last_sums_.data(), sums.lanes, stride};
  if (can_mend && (is_in_bytes_ ? try_to_list_changes<std::int8_t>(pass.words)
                                : try_to_list_changes<std::int16_t>(pass.words))) {
    pass.starts = change_starts_.data();
    pass.run_words = run_words_for(pass.words, greatest_change);
    narrow_kernels().update({pass, changes_.data(), lane_starts_.data()});
  } else {
    narrow_kernels().accumulate(pass);
  }
  for (std::size_t lane = 0; lane < sums.lanes; ++lane) {
    std::copy_n(pass.sums.lane(lane), padded, sums.lane(lane));
  }
  last_inputs_.swap(inputs_);
  last_greatest_input_ = greatest_input;
  last_starts_.swap(starts_);
}

template <class Narrow>
bool integer_weights::try_to_list_changes(std::size_t words) {
  using values = std::array<Narrow, per_word<Narrow>>;
  // A changed word costs more than one of a whole pass, whose weights serve several lanes at once.
  const std::size_t changes_max = inputs_.size() / 2;
  changes_.resize(changes_max + words + 1);
  lane_starts_.assign(1, 0);
  change_starts_.clear();
  for (std::size_t lane = 0; lane < starts_.size(); ++lane) {
    const std::int32_t* const now = &inputs_[lane * words];
    const std::int32_t* const before = &last_inputs_[lane * words];
    changed_word* const first = &changes_[lane_starts_.back()];
    changed_word* end = first;
    for (std::uint32_t word = 0; word < words; ++word) {
      end->word = word;
      end += now[word] != before[word] ? 1 : 0;  // A branch would be mispredicted.
    }
    for (changed_word& change : std::span(first, end)) {
      auto difference = std::bit_cast<values>(now[change.word]);
      std::ranges::transform(difference, std::bit_cast<values>(before[change.word]),
                             difference.begin(),
                             [](Narrow a, Narrow b) { return static_cast<Narrow>(a - b); });
      change.x = std::bit_cast<std::int32_t>(difference);
    }
    lane_starts_.push_back(end - changes_.data());
    if (lane_starts_.back() > changes_max) {
      return false;
    }
    change_starts_.push_back(
        static_cast<std::int32_t>(static_cast<std::uint32_t>(starts_[lane]) - last_starts_[lane]));
  }
  return true;
}

// Weights that have rested for a whole pass are likely to rest for more.
bool integer_weights::is_worth_copying(const dense_weights<const float>& weights,
                                       std::size_t lanes) {
  const bool has_rested = panels_read_ * panel_units >= units_;
  panels_read_ += weights.panels.end - weights.panels.first;
  return units_ * weights.sources * lanes >= worthwhile_terms_min &&
         (has_rested || lanes >= worthwhile_lanes_min);
}

template <class Narrow>
std::optional<float> integer_weights::pack_inputs(source_values x, std::size_t sources,
                                                  std::size_t lanes) {
  const std::size_t words = words_for<Narrow>(sources);
  inputs_.resize(lanes * words);
  starts_.resize(lanes);
  line_.resize(words * per_word<Narrow>);  // The last word is filled up with zeros.
  float greatest = 0;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const auto found = kernels_->try_to_narrow(x.lane(lane), sources, line_.data());
    if (!found || *found > input_max<Narrow>) {
      return std::nullopt;
    }
    greatest = std::max(greatest, *found);
    if constexpr (sizeof(Narrow) == 1) {
      // It may wrap, as the kernel's sums do.
      starts_[lane] = static_cast<std::int32_t>(
          0U - weight_offset<Narrow> * kernels_->pack_bytes(line_, &inputs_[lane * words]));
    } else {
      starts_[lane] = 0;
      std::memcpy(&inputs_[lane * words], line_.data(), words * sizeof(std::int32_t));
    }
  }
  return greatest;
}

// Most matrices fail in their first panel, before the room for all is taken.
template <class Narrow>
std::optional<float> integer_weights::pack_weights(const dense_weights<const float>& weights) {
  constexpr std::size_t word_values = per_word<Narrow> * panel_units;
  const std::size_t words = words_for<Narrow>(weights.sources);
  const std::size_t size = weights.sources * panel_units;
  std::vector<std::int16_t> narrow(words * word_values);
  int greatest = 0;
  for (std::size_t first = 0; first < units_; first += panel_units) {
    if (!kernels_->try_to_narrow(weights.values + first * weights.sources, size, narrow.data())) {
      return std::nullopt;
    }
    for (std::size_t unit = 0; weights.holes != nullptr && unit < panel_units; ++unit) {
      narrow[weights.holes[first + unit] * panel_units + unit] = 0;
    }
    greatest = std::max(greatest, greatest_magnitude(narrow));
    if (greatest > std::numeric_limits<Narrow>::max()) {
      return std::nullopt;
    }
    weights_.resize(padded_units(units_) * words);
    for (std::size_t word = 0; word < words; ++word) {
      std::array<Narrow, word_values> packed{};
      for (std::size_t unit = 0; unit < panel_units; ++unit) {
        for (std::size_t part = 0; part < per_word<Narrow>; ++part) {
          packed[unit * per_word<Narrow> + part] = static_cast<Narrow>(
              narrow[word * word_values + part * panel_units + unit] + weight_offset<Narrow>);
        }
      }
      std::memcpy(&weights_[first * words + word * panel_units], packed.data(), sizeof(packed));
    }
  }
  return static_cast<float>(greatest);
}

}  // namespace ganglion
