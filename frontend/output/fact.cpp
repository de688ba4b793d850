#include "output/fact.hpp"

#include <fmt/format.h>

namespace ganglion::frontend {

std::string as_lines(const std::vector<fact>& facts) {
  std::size_t width = 18;
  for (const fact& line : facts) {
    width = std::max(width, line.name.size());
  }
  std::string text;
  for (const fact& line : facts) {
    text += fmt::format("{:{}}  {}\n", line.name, width, line.value);
  }
  return text;
}

}  // namespace ganglion::frontend
