#pragma once

namespace ganglion {

/// Makes one visitor for `std::visit` from a function for each alternative.
template <class... Functions>
struct overloaded : Functions... {
  using Functions::operator()...;
};

template <class... Functions>
overloaded(Functions...) -> overloaded<Functions...>;

}  // namespace ganglion
