#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <utility>

#include "commands/commands.hpp"
#include "commands/stop_signals.hpp"
#include "shell/command_shell.hpp"
#include "shell/line_editor.hpp"

namespace ganglion::frontend {

namespace {

/// Ctrl-C stops one command, and SIGTERM the shell.
void forget_interrupts() {
  catch_stop_signals();
  on_termination(nullptr);
}

void converse(command_shell& shell) {
  line_editor editor;
  print("Type `help` for the commands.\n");
  for (bool goes_on = true; goes_on;) {
    flush_output();
    forget_interrupts();
    const auto line = editor.read();
    forget_interrupts();
    try {
      goes_on = line && shell.obey(*line);
    } catch (const std::runtime_error& error) {
      flush_output();
      fmt::print(stderr, "{}\n", error.what());
    }
  }
}

/// Takes LF, CR LF and CR as a line's end. It reads no further, since a program may be writing the
/// script as it sees the answers.
bool read_line(std::string& line, bool& follows_return) {
  line.clear();
  for (char next = 0; std::cin.get(next);) {
    const bool is_second_half = std::exchange(follows_return, next == '\r') && next == '\n';
    if (next != '\r' && next != '\n') {
      line += next;
    } else if (!is_second_half) {
      return true;
    }
  }
  return !line.empty();
}

/// The first command that fails ends it, since the later ones would act on another net than was
/// meant.
void follow_script(command_shell& shell, const std::function<bool()>& is_interrupted) {
  std::string line;
  bool follows_return = false;
  for (std::size_t number = 1; read_line(line, follows_return); ++number) {
    line.erase(line.find_last_not_of(" \t") + 1);
    line.erase(0, number == 1 && line.starts_with("\uFEFF") ? 3 : 0);
    try {
      if (!shell.obey(line)) {
        return;
      }
    } catch (const input_error& error) {
      throw input_error(fmt::format("line {} of the script: {}", number, error.what()));
    } catch (const run_error& error) {
      throw run_error(fmt::format("line {} of the script: {}", number, error.what()));
    }
    if (is_interrupted()) {
      throw interrupted(fmt::format("stopped in line {} of the script", number));
    }
    flush_output();
  }
}

}  // namespace

void run_shell(const file_request& file, std::size_t threads, const registry& types) {
  const std::function<bool()> is_interrupted = catch_stop_signals();
  command_shell shell(types, {.threads = threads, .should_stop = is_interrupted});
  if (!file.file.empty()) {
    shell.open(file);
  }
  if (isatty(STDIN_FILENO) != 0) {
    converse(shell);
  } else {
    follow_script(shell, is_interrupted);
  }
  shell.finish();
}

}  // namespace ganglion::frontend
