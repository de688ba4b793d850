#pragma once

#include <ganglion/dataset.hpp>

#include "backprop/units.hpp"
#include "matrices.hpp"

namespace ganglion {

/// How well a net's outputs match the labels of some rows.
struct score {
  double loss = 0;  ///< The mean over the rows.
  std::optional<double> accuracy;
};

inline const std::vector<std::string> output_names{"softmax", "sigmoid", "linear"};

/// What the outputs are to learn: the labels as numbers, or one output for each class.
class task {
public:
  task() = default;
  /// `output` is that key, if it is given. `data` must outlive the task. Throws `input_error` if
  /// the labels do not suit the output.
  task(const dataset& data, const setting* output, const parameters& data_keys);

  static output_kind read_output(const setting& given);

  void remember(memo& notes) {
    notes("task.output", output_);
    notes("task.width", width_);
    notes("task.has_numeric_targets", has_numeric_targets_);
    notes("task.has_classes", has_classes_);
    notes("task.offsets", offsets_);
    notes("task.divisors", divisors_);
  }

  output_kind output() const { return output_; }
  std::size_t width() const { return width_; }
  bool has_numeric_targets() const { return has_numeric_targets_; }
  /// Whether the outputs name a class.
  bool has_classes() const { return has_classes_; }
  std::optional<std::string> note_unseen_class(const dataset& data) const;

  /// From now on the net learns the targets with a mean of 0 and a deviation of 1.
  void standardise(const matrix& targets);
  const std::vector<double>& offsets() const { return offsets_; }
  const std::vector<double>& divisors() const { return divisors_; }
  /// What the net is to learn.
  void write_scaled_targets(const examples& part, std::size_t row, std::span<float> wanted) const;
  /// Turns the net's outputs into the targets' own units.
  void unscale(matrix& outputs) const;

  float target(const examples& part, std::size_t row, std::size_t output) const;
  /// Row i of `outputs` is for row `rows[i]` of `part`.
  score judge(const matrix& outputs, const examples& part, std::span<const std::size_t> rows) const;

private:
  output_kind output_ = output_kind::softmax;
  std::size_t width_ = 0;
  bool has_numeric_targets_ = false;
  bool has_classes_ = false;
  std::vector<double> offsets_;  ///< By output. Empty unless the targets are standardised.
  std::vector<double> divisors_;
};

}  // namespace ganglion
