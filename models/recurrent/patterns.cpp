#include "recurrent/patterns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include <ganglion/detail/wording.hpp>

namespace ganglion {

namespace {

/// Labels are numbers to reach if there is one for each output, unless they are out of reach and
/// would do as classes, as 1 and 2 would.
bool takes_labels_as_numbers(const dataset& data, std::size_t outputs) {
  const auto is_in_reach = [](float value) { return value >= 0 && value <= 1; };
  return data.train.targets.cols == outputs &&
         (std::ranges::all_of(data.train.targets.values, is_in_reach) ||
          !has_class_for_each(data, outputs));
}

matrix with_targets(const examples& part, std::size_t outputs, bool as_numbers) {
  if (part.classes.empty()) {
    return part.inputs;
  }
  matrix rows{part.inputs.rows, part.inputs.cols + outputs};
  for (std::size_t row = 0; row < rows.rows; ++row) {
    std::ranges::copy(part.inputs.row(row), std::back_inserter(rows.values));
    for (std::size_t output = 0; output < outputs; ++output) {
      const float of_class = part.classes[row] == (outputs == 1 ? 1 : output) ? 1 : 0;
      rows.values.push_back(
          as_numbers && part.targets.cols == outputs ? part.targets.row(row)[output] : of_class);
    }
  }
  return rows;
}

void require_fit(const dataset& data, const slab_layout& layout, const parameters& keys) {
  const bool has_labels = !layout.is_memory && !data.train.classes.empty();
  const std::size_t width = has_labels ? layout.inputs() : layout.first_target() + layout.outputs();
  if (data.train.inputs.cols != width) {
    keys.refuse(
        "train",
        fmt::format(
            "the rows have {}{}, but the slabs take {}{}",
            counted(data.train.inputs.cols, "column"), has_labels ? " besides the labels" : "",
            counted(layout.inputs(), "input"),
            width > layout.inputs() ? " and then " + counted(layout.outputs(), "target") : ""));
  }
  if (has_labels && data.train.targets.cols != layout.outputs() &&
      !has_class_for_each(data, layout.outputs())) {
    keys.refuse("train", fmt::format("the training and test labels are of {} classes, but the "
                                     "output slab has {}; give it one for each",
                                     data.class_names.size(), counted(layout.outputs(), "unit")));
  }
}

std::span<const float> nearest_row(const matrix& rows, std::span<const float> probe) {
  std::pair<double, std::size_t> nearest{HUGE_VAL, 0};
  for (std::size_t row = 0; row < rows.rows; ++row) {
    double squares = 0;
    for (std::size_t col = 0; col < rows.cols; ++col) {
      const double apart = rows.row(row)[col] - probe[col];
      squares += apart * apart;
    }
    nearest = std::min(nearest, {squares, row});
  }
  return rows.row(nearest.second);
}

}  // namespace

bool has_class_for_each(const dataset& data, std::size_t outputs) {
  return data.class_names.size() == std::max<std::size_t>(outputs, 2);
}

recurrent_patterns arrange_patterns(const dataset& data, const slab_layout& layout,
                                    const parameters& data_keys) {
  require_fit(data, layout, data_keys);
  const std::size_t appended = layout.is_memory ? 0 : layout.outputs();
  const bool as_numbers = takes_labels_as_numbers(data, appended);
  recurrent_patterns patterns{with_targets(data.train, appended, as_numbers),
                              with_targets(data.test(), appended, as_numbers)};
  patterns.test_has_targets = patterns.test.cols == patterns.train.cols && !data.test_is_cue;
  // A mapping's input is added to its unit's sigmoid, so a slab that is both has no such bounds.
  const bool is_bounded = layout.is_memory || layout.input_slab != layout.output_slab;
  for (std::size_t row = 0; is_bounded && row < patterns.train.rows; ++row) {
    for (const float target : patterns.train.row(row).subspan(layout.first_target())) {
      if (target < 0 || target > 1) {
        data_keys.refuse(
            "train",
            fmt::format(
                "row {} has the target {}, but a unit reaches only 0 to 1; rescale the targets",
                row + 1, target));
      }
    }
  }
  return patterns;
}

std::optional<double> share_right(const recurrent_patterns& patterns, const slab_layout& layout,
                                  const matrix& outputs) {
  if (!patterns.test_has_targets) {
    return std::nullopt;
  }
  double right = 0;
  for (std::size_t row = 0; row < outputs.rows; ++row) {
    const auto wanted = layout.is_memory ? nearest_row(patterns.train, patterns.test.row(row))
                                         : patterns.test.row(row).subspan(layout.inputs());
    const auto side = [](float value) { return value >= 0.5F; };
    right += std::ranges::equal(outputs.row(row), wanted, {}, side, side) ? 1 : 0;
  }
  return right / static_cast<double>(outputs.rows);
}

matrix commonest_answers(const recurrent_patterns& patterns, const slab_layout& layout) {
  std::map<std::vector<float>, std::size_t> counts;
  for (std::size_t row = 0; row < patterns.train.rows; ++row) {
    std::vector<float> sides;
    for (const float target : patterns.train.row(row).subspan(layout.inputs())) {
      sides.push_back(target >= 0.5F ? 1 : 0);
    }
    ++counts[sides];
  }
  const auto commonest =
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  matrix answers{patterns.test.rows, layout.outputs()};
  for (std::size_t row = 0; row < answers.rows; ++row) {
    std::ranges::copy(commonest->first, std::back_inserter(answers.values));
  }
  return answers;
}

}  // namespace ganglion
