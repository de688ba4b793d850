#pragma once

#include <fmt/format.h>

#include "helpers/experiments.hpp"

namespace ganglion::test {

using lines = std::vector<std::string>;

/// An experiment that runs the scratch file "test.nil". The network part starts in its line 2.
inline std::string nil_experiment(const std::string& network, const std::string& commands) {
  write_file("test.nil", fmt::format("begin\n{}\nbegin\n{}\nend\nend\n", network, commands));
  return "model = { kind = 'nil', program = 'test.nil' }";
}

inline lines printed_by(const std::string& network, const std::string& commands,
                        const overrides& changes = {}) {
  return run(nil_experiment(network, commands), changes).result<lines>("output");
}

inline std::string failure_of(const std::string& network, const std::string& commands,
                              const overrides& changes = {}) {
  return message_of<run_error>([&] { printed_by(network, commands, changes); });
}

}  // namespace ganglion::test
