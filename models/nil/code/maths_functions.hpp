#pragma once

#include <array>
#include <string_view>

#include <ganglion/nil_unit.hpp>

namespace ganglion::nil {

struct maths_function {
  enum class gives { real, integer, as_its_arguments };

  std::string_view name;
  std::size_t arity;
  gives result;
  double (*of)(double, double);

  template <double (*Function)(double)>
  static constexpr maths_function of_one(std::string_view name, gives result = gives::real) {
    return {name, 1, result, [](double x, double) { return Function(x); }};
  }
};

inline constexpr std::array maths_functions{
    maths_function::of_one<functions::exp>("exp"),
    maths_function::of_one<functions::log>("log"),
    maths_function::of_one<functions::sqrt>("sqrt"),
    maths_function{"pow", 2, maths_function::gives::real, functions::pow},
    maths_function::of_one<functions::sin>("sin"),
    maths_function::of_one<functions::cos>("cos"),
    maths_function::of_one<functions::tanh>("tanh"),
    maths_function::of_one<functions::sigmoid>("sigmoid"),
    maths_function::of_one<functions::floor>("floor", maths_function::gives::integer),
    maths_function::of_one<functions::ceil>("ceil", maths_function::gives::integer),
    maths_function::of_one<functions::round>("round", maths_function::gives::integer),
    maths_function::of_one<functions::abs>("abs", maths_function::gives::as_its_arguments),
    maths_function{"min", 2, maths_function::gives::as_its_arguments, functions::min},
    maths_function{"max", 2, maths_function::gives::as_its_arguments, functions::max},
    maths_function{"mod", 2, maths_function::gives::as_its_arguments, functions::mod}};

}  // namespace ganglion::nil
