#include "matrices.hpp"

namespace ganglion {

matrix gather_matrix(host& net, layer_id layer, std::string_view field) {
  const field_values gathered = net.gather(layer, field);
  const auto values = gathered.as<float>();
  if ((gathered.row_starts.size() - 1) * gathered.row_starts[1] != values.size()) {
    throw run_error("an edit has left " + gathered.origin +
                    " with rows of several lengths, which this model cannot take");
  }
  return {gathered.row_starts.size() - 1, gathered.row_starts[1], {values.begin(), values.end()}};
}

matrix transposed(const matrix& source) {
  matrix result{source.cols, source.rows, std::vector<float>(source.values.size())};
  for (std::size_t row = 0; row < source.rows; ++row) {
    for (std::size_t col = 0; col < source.cols; ++col) {
      result.values[col * source.rows + row] = source.values[row * source.cols + col];
    }
  }
  return result;
}

std::size_t class_of(std::span<const float> outputs) {
  if (outputs.size() == 1) {
    return outputs.front() >= 0.5F ? 1 : 0;
  }
  return std::ranges::max_element(outputs) - outputs.begin();
}

named_array as_array(std::string name, matrix source) {
  return {std::move(name), {source.rows, source.cols}, std::move(source.values)};
}

}  // namespace ganglion
