#pragma once

#include <string>
#include <vector>

namespace ganglion {

struct child_outcome {
  std::string output;
  bool has_succeeded;
};

enum class child_errors { dropped, with_output };

/// Runs a program to its end, with no shell. Throws `std::system_error` if it cannot be started.
child_outcome run_child(std::vector<std::string> command, child_errors errors);

}  // namespace ganglion
