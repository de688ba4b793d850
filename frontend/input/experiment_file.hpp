#pragma once

#include <ganglion/io/toml.hpp>
#include <ganglion/registry.hpp>

namespace ganglion::frontend {

/// What the commands that take an experiment have in common.
struct file_request {
  std::string file;
  std::vector<std::string> overrides;  ///< Each is KEY=VALUE.
  bool as_json = false;
  std::string command;  ///< The whole command line, for a report.
  // For a caller that has settings, and no text.
  std::optional<setting> contents;  ///< In place of the file's.
  std::vector<setting> changes;     ///< Each has its dotted key in its origin.
};

/// Each has its dotted key in its origin.
std::vector<setting> parse_overrides(const file_request& request);

/// The file's settings, with the overrides applied. Its plug-ins are added to `types`. Throws
/// `input_error`.
setting read_whole_file(const file_request& request, registry& types);
/// The same without `[sweep]`, which only that command reads.
setting read_experiment(const file_request& request, registry& types);

/// The same, but it runs no code that the file names. `on_note` hears of each plug-in that `types`
/// therefore lacks.
setting read_untrusted_experiment(const file_request& request, const registry& types,
                                  const std::function<void(const std::string& note)>& on_note);

struct assignment {
  setting_origin origin;
  std::string value;
};

/// Cuts the KEY=VALUE of a command-line option in two.
assignment split_assignment(const std::string& text, const std::string& option,
                            const file_request& request);

}  // namespace ganglion::frontend
