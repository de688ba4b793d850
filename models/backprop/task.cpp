#include "backprop/task.hpp"

#include <algorithm>

#include <ganglion/detail/wording.hpp>

#include "data/scaling.hpp"

namespace ganglion {

namespace {

template <class Test>
bool all_targets(const dataset& data, Test test) {
  return std::ranges::all_of(data.train.targets.values, test) &&
         std::ranges::all_of(data.test().targets.values, test);
}

}  // namespace

output_kind task::read_output(const setting& given) {
  return static_cast<output_kind>(given.as_choice(output_names));
}

task::task(const dataset& data, const setting* output, const parameters& data_keys) {
  if (data.train.classes.empty()) {
    data_keys.refuse("label", "back-propagation needs labels; give label or train_labels");
  }
  if (!data.stray_label.empty() &&
      (output == nullptr || read_output(*output) != output_kind::softmax)) {
    throw input_error(
        data.stray_label +
        R"( is not a number, as the other labels are; mend it, or set output = "softmax" in [model] if they are classes)");
  }
  const std::size_t targets = data.train.targets.cols;
  const bool are_whole = all_targets(data, [](float value) { return value == std::floor(value); });
  const bool are_shares = all_targets(data, [](float value) { return value >= 0 && value <= 1; });
  // Several targets of 0 and 1 that are not one class in a row each say yes or no.
  const bool are_flags = targets > 1 && are_whole && are_shares;
  output_ = are_flags ? output_kind::sigmoid : output_kind::linear;
  output_ = data.has_amounts ? output_ : output_kind::softmax;
  output_ = output != nullptr ? read_output(*output) : output_;
  has_numeric_targets_ = targets > 0 && (output_ == output_kind::linear ||
                                         (output_ == output_kind::sigmoid && are_shares));
  const std::size_t classes = data.class_names.size();
  width_ = has_numeric_targets_ ? targets : classes;
  has_classes_ = !has_numeric_targets_ || (are_whole && are_shares && !data.has_amounts &&
                                           classes == std::max<std::size_t>(targets, 2));
  if (has_numeric_targets_) {
    return;
  }
  if (output != nullptr && !are_whole && (targets == 1 || output_ == output_kind::sigmoid)) {
    output->refuse(output_ == output_kind::sigmoid
                       ? R"(a sigmoid reaches only labels from 0 to 1; use "linear")"
                       : R"(the labels have fractions, so they are no classes; use "linear")");
  }
  if (classes < 2) {
    data_keys.refuse("label", "every row is of the class " + excerpt(data.class_names.front()) +
                                  ", so there is nothing to learn; choose another column");
  }
}

std::optional<std::string> task::note_unseen_class(const dataset& data) const {
  if (!has_classes_) {
    return std::nullopt;
  }
  std::vector<bool> is_trained(data.class_names.size());
  for (const std::uint32_t each : data.train.classes) {
    is_trained[each] = true;
  }
  const auto unseen = std::find(is_trained.begin(), is_trained.end(), false);
  if (unseen == is_trained.end()) {
    return std::nullopt;
  }
  return "the class " + excerpt(data.class_names[unseen - is_trained.begin()]) +
         " is in no training row, so it cannot be learnt";
}

void task::standardise(const matrix& targets) {
  for (const column_statistics& column : summarise(targets)) {
    offsets_.push_back(column.mean);
    divisors_.push_back(column.deviation > 0 ? column.deviation : 1);
  }
}

void task::write_scaled_targets(const examples& part, std::size_t row,
                                std::span<float> wanted) const {
  for (std::size_t output = 0; output < width_; ++output) {
    const float own = target(part, row, output);
    wanted[output] =
        offsets_.empty() ? own : static_cast<float>((own - offsets_[output]) / divisors_[output]);
  }
}

void task::unscale(matrix& outputs) const {
  for (std::size_t index = 0; !offsets_.empty() && index < outputs.values.size(); ++index) {
    float& value = outputs.values[index];
    value = static_cast<float>(value * divisors_[index % width_] + offsets_[index % width_]);
  }
}

float task::target(const examples& part, std::size_t row, std::size_t output) const {
  if (has_numeric_targets_) {
    return part.targets.row(row)[output];
  }
  return part.classes[row] == output ? 1.0F : 0.0F;
}

score task::judge(const matrix& outputs, const examples& part,
                  std::span<const std::size_t> rows) const {
  double loss = 0;
  double right = 0;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const auto given = outputs.row(index);
    const std::size_t row = rows[index];
    right += has_classes_ && class_of(given) == part.classes[row] ? 1 : 0;
    if (output_ == output_kind::softmax) {
      loss -= maths::log(std::max(given[part.classes[row]], std::numeric_limits<float>::min()));
      continue;
    }
    for (std::size_t output = 0; output < width_; ++output) {
      const double error = double{given[output]} - target(part, row, output);
      loss += error * error / 2;
    }
  }
  const auto count = static_cast<double>(rows.size());
  return {loss / count, has_classes_ ? std::optional(right / count) : std::nullopt};
}

}  // namespace ganglion
