#pragma once

#include <cmath>

#include <ganglion/parameters.hpp>

namespace ganglion {

/// Where a map's units lie. Neighbours are 1 apart. In a hexagonal lattice odd rows lie half a
/// column to the right, and rows are √3/2 apart.
class lattice {
public:
  /// A unit's place, in columns and rows. Both are exact in a float.
  struct place {
    float x;
    float y;
  };

  /// Reads `rows`, `cols`, `lattice` and `wrap`.
  explicit lattice(parameters& keys);

  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  std::size_t size() const { return rows() * cols(); }
  bool is_hexagonal() const { return is_hexagonal_; }
  bool wraps() const { return wraps_; }
  /// The keys that make the same lattice again.
  setting as_settings() const;

  place place_of(std::uint32_t member) const {
    const std::uint32_t row = member / cols_;
    return {static_cast<float>(member % cols_) + row_shift_ * static_cast<float>(row % 2),
            static_cast<float>(row)};
  }

  /// A loop over the units of a map that does not wrap saves a third of this by saying so.
  template <bool MayWrap = true>
  float squared_distance(place a, place b) const {
    const auto apart = [](float difference, float period) {
      const float direct = std::fabs(difference);
      const float shorter = period - direct < direct ? period - direct : direct;
      return MayWrap ? shorter : difference;
    };
    const float x = apart(a.x - b.x, x_period_);
    const float y = apart(a.y - b.y, y_period_);
    return std::fma(x, x, y * y * row_height_squared_);
  }

  /// Whether two units are neighbours. In a rectangular lattice, diagonals are too.
  bool touch(std::uint32_t a, std::uint32_t b) const;
  std::vector<std::uint32_t> neighbours(std::uint32_t member) const;

private:
  std::uint32_t rows_;
  std::uint32_t cols_;
  bool is_hexagonal_;
  bool wraps_;
  // As numbers, so that the loop over the units has no branch.
  float row_shift_;
  float row_height_squared_;
  float x_period_;
  float y_period_;
};

}  // namespace ganglion
