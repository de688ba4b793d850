#pragma once

#include "shell/workbench.hpp"

namespace ganglion::frontend {

/// Carries out the shell's commands, a line at a time.
class command_shell {
public:
  /// `types` must outlive it.
  command_shell(const registry& types, run_options options)
      : types_(&types), options_(std::move(options)) {}

  void open(const file_request& file);
  /// Returns false for `quit`. Throws for a command that is wrong or fails, and can go on after
  /// that.
  bool obey(const std::string& line);
  /// Ends what `go` began.
  void finish();

private:
  struct command {
    std::string_view name;
    std::string_view usage;
    std::string_view summary;
    void (*action)(command_shell&, arguments&);
  };

  static std::span<const command> commands();
  static bool is_script(const std::string& file);
  void carry_out(const std::string& line);
  void load(arguments& words);
  static void help(arguments& words);
  workbench& bench();
  void replace_bench(const file_request& file, const std::optional<std::filesystem::path>& saved);
  frontend::view& view_to_change();

  const registry* types_;
  run_options options_;
  std::unique_ptr<workbench> bench_;
  bool is_going_ = false;
  bool has_quit_ = false;
};

}  // namespace ganglion::frontend
