#pragma once

#include <array>
#include <memory>

#include <ganglion/network.hpp>
#include <ganglion/site.hpp>

#include "population/column.hpp"
#include "population/counters.hpp"

namespace ganglion {

/// Bytes that packets share. Only the maker writes them, before it copies or sends them. A few lie
/// within the object, so a pointer to them does not outlast a move.
class payload {
public:
  payload() = default;
  explicit payload(std::size_t size) : size_(size) {
    if (size > few_.size()) {
      // NOLINTNEXTLINE(modernize-avoid-c-arrays): one allocation, aligned for any plain value
      auto words = std::make_shared_for_overwrite<word[]>(size / sizeof(word) + 1);
      auto* const first = reinterpret_cast<std::byte*>(words.get());
      many_ = {std::move(words), first};
    }
  }

  static payload copy_of(std::span<const std::byte> bytes) {
    payload copy(bytes.size());
    std::ranges::copy(bytes, copy.data());
    return copy;
  }

  std::byte* data() const { return many_ ? many_.get() : few_.data(); }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::span<std::byte> bytes() const { return {data(), size_}; }

  /// Shares the last `size` bytes.
  payload last(std::size_t size) const {
    if (!many_) {
      return copy_of(bytes().last(size));
    }
    payload part;
    part.many_ = {many_, data() + size_ - size};
    part.size_ = size;
    return part;
  }

private:
  using word = std::max_align_t;

  alignas(word) mutable std::array<std::byte, 16> few_{};
  std::shared_ptr<std::byte> many_;
  std::size_t size_ = 0;
};

/// The last values of a channel to reach a PE.
struct latch {
  column assembled;  ///< From the packets of several PEs. Else one lane of zeros, for all lanes.
  payload adopted;   ///< If set, the values: a whole packet's, which need no copy.
  std::size_t adopted_offset = 0;
  std::size_t lane_stride = 0;
  counters stamps;

  source_values values() const {
    if (!adopted.empty()) {
      return {adopted.data() + adopted_offset, lane_stride};
    }
    return {assembled.at(0, 0), assembled.lanes() > 1 ? lane_stride : 0};
  }
};

/// By channel. Only those that the PE reads hold anything.
class latch_set {
public:
  void resize(std::size_t channels) { latches_.resize(channels); }
  /// A copy of just these, which rise.
  latch_set part(const std::vector<channel_id>& channels) const {
    latch_set copy;
    copy.channels_ = channels;
    for (const channel_id channel : channels) {
      copy.latches_.push_back((*this)[channel]);
    }
    return copy;
  }

  const latch& operator[](channel_id id) const { return latches_[position_of(id)]; }
  latch& operator[](channel_id id) { return latches_[position_of(id)]; }

private:
  std::size_t position_of(channel_id id) const {
    return channels_.empty() ? index_of(id)
                             : std::ranges::lower_bound(channels_, id) - channels_.begin();
  }

  std::vector<latch> latches_;
  std::vector<channel_id> channels_;  ///< Only of a part.
};

}  // namespace ganglion
