#pragma once

#include <span>
#include <string_view>

namespace ganglion::nil {

struct maths_function {
  enum class gives { real, integer, as_its_arguments };

  std::string_view name;
  std::size_t arity;
  gives result;
  double (*of)(double, double);
};

/// Each gives the same bits on every machine.
std::span<const maths_function> maths_functions();

}  // namespace ganglion::nil
