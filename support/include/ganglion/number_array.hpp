#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace ganglion {

/// Numbers that a program hands over in place of a file or a list. See `setting::array`.
struct number_array {
  struct cell {
    std::uint32_t row;
    std::uint32_t col;
  };

  std::vector<std::size_t> shape;  ///< The first counts the rows.
  /// Row by row, or one for each of `cells`.
  std::variant<std::vector<float>, std::vector<double>, std::vector<std::int64_t>> values;
  bool is_whole = false;   ///< Whether the floats stand for small integers.
  bool is_sparse = false;  ///< Then it has two dimensions, and all but its `cells` are 0.
  std::vector<cell> cells;

  std::size_t value_count() const {
    return std::visit([](const auto& all) { return all.size(); }, values);
  }
  double at(std::size_t index) const {
    return std::visit([&](const auto& all) { return static_cast<double>(all[index]); }, values);
  }
  /// Whether the values and cells fit the shape.
  bool is_sound() const;
  std::uint64_t hash() const;
  /// Such as "an array of 3 x 4".
  std::string describe() const;
};

}  // namespace ganglion
