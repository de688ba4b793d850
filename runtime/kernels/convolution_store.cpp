#include "kernels/convolution_store.hpp"

#include <bit>

namespace ganglion {

namespace {

std::size_t target_places(const pattern::convolution& shape) {
  return std::size_t{shape.down.targets} * shape.across.targets;
}

}  // namespace

bool convolution_store::suits(const bundle_setup& setup) {
  const pattern::convolution* shape = setup.wires->whole_convolution();
  if (shape == nullptr || setup.members.empty()) {
    return false;
  }
  // It computes whole channels, from the block's first to its last.
  const std::size_t places = target_places(*shape);
  const std::size_t spanned =
      (setup.members.back() / places - setup.members.front() / places + 1) * places;
  const double taps = static_cast<double>(shape->down.taps) * shape->across.taps;
  return 16 * setup.members.size() >= spanned && taps * static_cast<double>(spanned) < 1e8 &&
         setup.wires->shared_weights()->size() < (1U << 28U);
}

convolution_store::convolution_store(const bundle_setup& setup) : kernels_(setup.kernels) {
  const pattern::convolution& shape = *setup.wires->whole_convolution();
  const std::size_t places = target_places(shape);
  const std::size_t first = setup.members.front() / places;
  const std::size_t last = setup.members.back() / places;
  const std::size_t per_group = shape.target_channels;
  groups_ = {first / per_group, last / per_group + 1};
  channels_ = groups_.end - groups_.first == 1
                  ? index_range{first % per_group, last % per_group + 1}
                  : index_range{0, per_group};
  const std::size_t count = channels_.end - channels_.first;
  padded_channels_ =
      count == 1 ? 1 : (count + scatter_channels - 1) / scatter_channels * scatter_channels;
  sums_.resize((groups_.end - groups_.first) * places * padded_channels_);
  for (const std::uint32_t member : setup.members) {
    const std::size_t channel = member / places;
    sum_of_.push_back(static_cast<std::uint32_t>(
        ((channel / per_group - groups_.first) * places + member % places) * padded_channels_ +
        channel % per_group - channels_.first));
  }
  list_taps(shape);
  lay_out_weights(shape, *setup.wires->shared_weights());

  const std::size_t source_places = tap_starts_.size() - 1;
  const std::size_t kernel = std::size_t{shape.down.taps} * shape.across.taps * padded_channels_;
  const index_range read{groups_.first * shape.source_channels,
                         groups_.end * shape.source_channels};
  for (std::uint32_t slot = 0; slot < setup.slots->count; ++slot) {
    const std::uint32_t source = setup.slots->source_of(slot);
    if (const std::size_t channel = source / source_places;
        channel >= read.first && channel < read.end) {
      const std::size_t own = channel - read.first;
      slots_.push_back(slot);
      sources_.push_back(
          {static_cast<std::uint32_t>(source % source_places),
           static_cast<std::uint32_t>(own * kernel),
           static_cast<std::uint32_t>(own / shape.source_channels * places * padded_channels_)});
    }
  }
  active_.resize(slots_.size());
}

void convolution_store::list_taps(const pattern::convolution& shape) {
  using reached = std::vector<std::pair<std::size_t, std::size_t>>;  // Targets and taps.
  const auto by_source = [](const pattern::convolution::axis& along) {
    std::vector<reached> all(along.sources);
    for (std::uint32_t target = 0; target < along.targets; ++target) {
      for (std::uint32_t tap = 0; tap < along.taps; ++tap) {
        if (const auto source = along.source_at(target, tap)) {
          all[*source].emplace_back(target, tap);
        }
      }
    }
    return all;
  };
  const std::vector<reached> cols = by_source(shape.across);
  for (const reached& in_row : by_source(shape.down)) {
    for (const reached& in_col : cols) {
      for (const auto& [row, down] : in_row) {
        for (const auto& [col, across] : in_col) {
          taps_.push_back(
              {static_cast<std::uint32_t>((row * shape.across.targets + col) * padded_channels_),
               static_cast<std::uint32_t>((down * shape.across.taps + across) * padded_channels_)});
        }
      }
      tap_starts_.push_back(static_cast<std::uint32_t>(taps_.size()));
    }
  }
}

void convolution_store::lay_out_weights(const pattern::convolution& shape,
                                        std::span<const float> weights) {
  const std::size_t row = std::size_t{shape.source_channels} * shape.down.taps * shape.across.taps;
  weights_.resize((groups_.end - groups_.first) * row * padded_channels_);
  for (std::size_t group = groups_.first; group < groups_.end; ++group) {
    for (std::size_t channel = channels_.first; channel < channels_.end; ++channel) {
      for (std::size_t at = 0; at < row; ++at) {
        weights_[((group - groups_.first) * row + at) * padded_channels_ + channel -
                 channels_.first] =
            weights[weights.size() == 1 ? 0 : (group * shape.target_channels + channel) * row + at];
      }
    }
  }
}

void convolution_store::accumulate(const float* x, index_range units, float* sums) {
  std::size_t count = 0;
  for (std::uint32_t index = 0; index < slots_.size(); ++index) {
    active_[count] = index;  // Without a branch, which would be mispredicted at each event.
    count += std::bit_cast<std::uint32_t>(x[slots_[index]]) != 0 ? 1 : 0;
  }
  if (count == 0) {
    return;
  }
  batch_.resize(count);
  for (std::size_t index = 0; index < count; ++index) {
    batch_[index] = sources_[active_[index]];
    batch_[index].value = x[slots_[active_[index]]];
  }
  std::ranges::fill(sums_, 0.0F);
  std::uint32_t any_begun = 0;
  for (std::size_t unit = units.first; unit < units.end; ++unit) {
    any_begun |= std::bit_cast<std::uint32_t>(sums[unit]);
  }
  for (std::size_t unit = units.first; any_begun != 0 && unit < units.end; ++unit) {
    sums_[sum_of_[unit]] = sums[unit];
  }
  kernels_->scatter_sources(
      {tap_starts_.data(), taps_, weights_.data(), sums_.data(), padded_channels_}, batch_);
  for (std::size_t unit = units.first; unit < units.end; ++unit) {
    sums[unit] = sums_[sum_of_[unit]];
  }
}

}  // namespace ganglion
