#pragma once

#include <nlohmann/json.hpp>

#include "helpers/checks.hpp"
#include "helpers/scratch.hpp"

namespace ganglion::test {

struct finished_program {
  int status;
  std::string out;
  std::string err;

  /// Requires success.
  nlohmann::json json() const;
};

/// Runs a shell command in the scratch folder, where `ganglion` is the program under test and
/// `$examples` the folder of examples.
finished_program shell(const std::string& command);
/// Checks that a command ends with `status`, and that its message has all of `parts`.
void check_refused(const std::string& command, const std::vector<std::string>& parts,
                   int status = 2);
/// What a report in the scratch folder carries for the viewer.
nlohmann::json read_report(const std::string& file);

}  // namespace ganglion::test
