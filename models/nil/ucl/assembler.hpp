#pragma once

#include <map>

#include "nil/ucl/processor.hpp"

namespace ganglion::nil::ucl {

struct assembly {
  ucl::image image;  ///< Empty if it does not fit.
  std::map<std::string, std::size_t, std::less<>> labels;
  std::size_t size = 0;  ///< In words.
};

/// docs/nil-targets.md has the notation. The text is the compiler's own, so a mistake in it is a
/// `std::logic_error`.
assembly assemble(std::string_view text);

}  // namespace ganglion::nil::ucl
