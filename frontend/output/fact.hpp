#pragma once

#include <string>
#include <vector>

namespace ganglion::frontend {

/// A line of a summary.
struct fact {
  std::string name;
  std::string value;
};

/// In two columns.
std::string as_lines(const std::vector<fact>& facts);

}  // namespace ganglion::frontend
