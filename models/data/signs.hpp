#pragma once

#include <ganglion/dataset.hpp>

namespace ganglion {

/// Turns the rows of a dataset into patterns of ±1.
class sign_reader {
public:
  /// Reads `threshold` from `model`.
  sign_reader(parameters& model, const parameters& data);

  /// Each part holds ±1, or 0 and 1. In the test rows, the value halfway between marks what is
  /// unknown, and becomes 0. Test rows that could be either are coded as the training rows are.
  /// Throws `input_error` for any other value.
  void convert(dataset& data);
  /// Turns ±1 into 0 and 1, if the training rows held no -1.
  matrix coded_as_trained(matrix signs) const;
  void remember(memo& notes) { notes("signs.were_bits", were_bits_); }

private:
  void convert(matrix& rows, bool are_bits, std::string_view key,
               const std::vector<std::string>& names) const;

  const parameters* data_;
  std::optional<float> threshold_;
  bool were_bits_ = false;
};

}  // namespace ganglion
