#pragma once

#include <cstring>
#include <span>

#include <ganglion/detail/memory.hpp>

namespace ganglion {

/// Plain values of one size, lane after lane, with `stride` cells to a lane. They start as zeros.
class column {
public:
  column() = default;
  column(std::size_t element_bytes, std::size_t stride)
      : element_bytes_(element_bytes), stride_(stride), bytes_(element_bytes * stride) {}

  /// New lanes copy the first.
  void set_lanes(std::size_t lanes) {
    const std::size_t lane_bytes = element_bytes_ * stride_;
    bytes_.resize(lanes * lane_bytes);
    for (; lanes_ < lanes; ++lanes_) {
      std::memcpy(at(lanes_, 0), at(0, 0), lane_bytes);
    }
    lanes_ = lanes;
  }

  std::size_t lanes() const { return lanes_; }
  std::size_t stride() const { return stride_; }
  std::size_t element_bytes() const { return element_bytes_; }
  std::span<const std::byte> bytes() const { return bytes_; }
  bool operator==(const column&) const = default;

  std::byte* at(std::size_t lane, std::size_t index) { return &bytes_[offset(lane, index)]; }
  const std::byte* at(std::size_t lane, std::size_t index) const {
    return &bytes_[offset(lane, index)];
  }
  float* floats() { return reinterpret_cast<float*>(bytes_.data()); }
  const float* floats() const { return reinterpret_cast<const float*>(bytes_.data()); }

  /// Appends one index's value in each lane to `row`.
  void read_row(std::size_t index, std::vector<std::byte>& row) const {
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      row.insert(row.end(), at(lane, index), at(lane, index) + element_bytes_);
    }
  }

  /// The reverse of `read_row`.
  void write_row(std::size_t index, const std::byte* row) {
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      std::memcpy(at(lane, index), row + lane * element_bytes_, element_bytes_);
    }
  }

private:
  std::size_t offset(std::size_t lane, std::size_t index) const {
    return (lane * stride_ + index) * element_bytes_;
  }

  std::size_t element_bytes_ = 0;
  std::size_t stride_ = 0;
  std::size_t lanes_ = 1;
  aligned_vector<std::byte> bytes_;
};

/// With fewer in a lane, copying them unit by unit is quicker than a `memcpy` for each lane.
constexpr std::size_t floats_worth_a_call = 8;

/// Of values that have the size of a float. The steps count those.
inline void copy_floats(std::size_t count, const std::byte* from, std::size_t from_step,
                        std::byte* to, std::size_t to_step) {
  for (std::size_t index = 0; index < count; ++index) {
    std::memcpy(to + index * to_step * sizeof(float), from + index * from_step * sizeof(float),
                sizeof(float));
  }
}

}  // namespace ganglion
