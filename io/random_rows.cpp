#include <ganglion/detail/memory.hpp>
#include <ganglion/io/formats.hpp>
#include <ganglion/parameters.hpp>

namespace ganglion {

std::unique_ptr<table> draw_random_rows(const setting& recipe, const randomness& random) {
  parameters keys(recipe);
  const setting* shape = keys.required("random", "how many ±1 to draw", "[rows, columns]");
  keys.finish();
  if (!shape->is_list() || shape->as_list().size() != 2) {
    shape->expected("[rows, columns]");
  }
  constexpr integer_rule rule{.min = 1, .max = INT32_MAX};
  const auto rows = static_cast<std::uint32_t>(shape->as_list()[0].as_integer(rule));
  const auto cols = static_cast<std::uint32_t>(shape->as_list()[1].as_integer(rule));
  shape->blame([&] { require_memory(2.0 * rows * cols * sizeof(float), "this", "draw fewer"); });
  std::vector<float> values;
  values.reserve(std::size_t{rows} * cols);
  for (std::uint32_t row = 0; row < rows; ++row) {
    for (std::uint32_t col = 0; col < cols; ++col) {
      values.push_back(random.below(2, {row, col}) == 0 ? -1 : 1);
    }
  }
  return make_array_table({recipe.place(), rows, cols}, std::move(values));
}

}  // namespace ganglion
