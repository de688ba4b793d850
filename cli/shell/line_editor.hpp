#pragma once

#include <memory>
#include <optional>
#include <string>

namespace ganglion::frontend {

/// Reads lines from the terminal, with editing and a history that is kept in ~/.ganglion_history.
class line_editor {
public:
  line_editor();
  line_editor(const line_editor&) = delete;
  line_editor& operator=(const line_editor&) = delete;
  ~line_editor();

  /// Nothing at the end of input. Ctrl-C gives an empty line.
  std::optional<std::string> read();

private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace ganglion::frontend
