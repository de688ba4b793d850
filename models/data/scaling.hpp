#pragma once

#include <ganglion/dataset.hpp>

namespace ganglion {

struct column_statistics {
  std::size_t count = 0;  ///< Of the values that are not missing.
  double mean = 0;
  double deviation = 0;
  float least = 0;
  float greatest = 0;
};

std::vector<column_statistics> summarise(const matrix& rows);

/// The key `scale`: each column becomes (x - offset) / divisor. Categories stay 0 or 1.
class scaling {
public:
  scaling(parameters& keys, default_scale usual);

  /// Gives the recipe the offsets and divisors that suit those columns of the training rows.
  void fit(dataset& data, input_span scaled) const;
  /// Changes both parts as the recipe says.
  void apply(dataset& data) const;

private:
  enum class kind { none, unit, standard, divide };

  const parameters* keys_;
  kind kind_ = kind::none;
  double divisor_ = 1;
};

}  // namespace ganglion
