#include "data/signs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <ganglion/detail/wording.hpp>

namespace ganglion {

sign_reader::sign_reader(parameters& model, const parameters& data) : data_(&data) {
  if (const setting* given = model.optional(
          "threshold", "for data that are not ±1 or 0 and 1: values above it are +1", "a number")) {
    threshold_ = static_cast<float>(given->as_real());
  }
}

void sign_reader::convert(dataset& data) {
  const auto holds = [](const examples& part, float value) {
    return std::ranges::count(part.inputs.values, value) > 0;
  };
  if (data.train.inputs.rows > 0) {
    were_bits_ = threshold_ || !holds(data.train, -1);
  }
  convert(data.train.inputs, were_bits_, "train", data.input_names);
  if (data.separate_test) {
    const bool are_bits = !holds(data.test(), -1) && (were_bits_ || holds(data.test(), 0.5F));
    convert(data.separate_test->inputs, are_bits, data_->has("test") ? "test" : "train",
            data.input_names);
  }
}

matrix sign_reader::coded_as_trained(matrix signs) const {
  for (float& value : signs.values) {
    value = were_bits_ ? (value + 1) / 2 : value;
  }
  return signs;
}

void sign_reader::convert(matrix& rows, bool are_bits, std::string_view key,
                          const std::vector<std::string>& names) const {
  if (threshold_) {
    for (float& value : rows.values) {
      value = value > *threshold_ ? 1.0F : -1.0F;
    }
    return;
  }
  for (std::size_t index = 0; index < rows.values.size(); ++index) {
    const float sign = are_bits ? 2 * rows.values[index] - 1 : rows.values[index];
    if (sign != 1 && sign != -1 && (sign != 0 || key != "test")) {
      data_->refuse(key, fmt::format("row {} holds {} under {}, but patterns are all ±1, or all 0 "
                                     "and 1; correct it, or give model.threshold",
                                     index / rows.cols + 1, rows.values[index],
                                     excerpt(names[index % rows.cols])));
    }
    rows.values[index] = sign + 0.0F;  // No -0.
  }
}

}  // namespace ganglion
