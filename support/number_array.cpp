#include <ganglion/number_array.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <ganglion/random.hpp>

namespace ganglion {

bool number_array::is_sound() const {
  if (is_sparse) {
    return shape.size() == 2 && cells.size() == value_count() &&
           std::ranges::all_of(cells,
                               [&](cell one) { return one.row < shape[0] && one.col < shape[1]; });
  }
  double count = 1;
  for (const std::size_t length : shape) {
    count *= static_cast<double>(length);
  }
  return !shape.empty() && count == static_cast<double>(value_count());
}

std::uint64_t number_array::hash() const {
  const auto add = [](std::uint64_t sum, const auto& list) {
    return hash_bytes(std::as_bytes(std::span(list)), sum);
  };
  return std::visit([&](const auto& all) { return add(add(add(0, shape), cells), all); }, values);
}

std::string number_array::describe() const {
  return fmt::format("{} of {}", is_sparse ? "a sparse matrix" : "an array",
                     fmt::join(shape, " x "));
}

}  // namespace ganglion
