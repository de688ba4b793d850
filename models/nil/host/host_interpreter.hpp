#pragma once

#include <ganglion/random.hpp>

#include "nil/host/data_files.hpp"
#include "nil/host/step_driver.hpp"

namespace ganglion::nil {

/// Runs the manipulation part on the host, and commands from a shell among its variables.
class host_interpreter final : surroundings {
public:
  /// The first two must outlive it. Files are relative to `folder`.
  host_interpreter(const program& whole, live_nodes& nodes, step_driver pace,
                   std::filesystem::path folder, std::uint64_t seed);

  /// From its start, or from where a bookmark left it.
  void run_program();
  void run_commands(const code& commands);

  const step_driver& pace() const { return steps_; }
  /// The first `lines_kept_max` that it has printed.
  const std::vector<std::string>& printed() const { return printed_; }
  const data_files& files() const { return files_; }
  std::vector<std::string>& warnings() { return warnings_; }
  void remember(memo& notes);

  static constexpr std::size_t lines_kept_max = 10'000;

private:
  float draw() override { return random_.uniform({.moment = draws_++}); }
  void look_up(std::size_t next) override;
  void carry_out(const instruction& request, const code& whole, operands& stack) override;

  void execute(const code& whole, std::size_t start);
  /// Notes where the program would go on from, if it is the program that runs.
  void mark(std::size_t start, bool is_between_steps);
  void steer(const instruction& request, const code& whole, operands& stack);
  void inspect(const instruction& request, const code& whole, operands& stack);
  void edit(const instruction& request, const code& whole, operands& stack);
  void use_file(const instruction& request, operands& stack);

  void input(const instruction& request, const code& whole, operands& stack);
  std::vector<std::uint32_t> pop_nodes(const instruction& request, operands& stack);
  void read_status(std::uint32_t node);
  void print(type kind, double value);
  void end_line();
  void warn(const code& whole, offset place, const std::string& why);
  double intern(const std::string& text);
  host& net() const { return nodes_->states().net(); }

  const program* program_;
  live_nodes* nodes_;
  step_driver steps_;
  data_files files_;
  node_builder builder_;
  randomness random_;
  operands stack_;
  bool runs_program_ = false;
  std::string line_;
  std::map<std::string, std::size_t> text_numbers_;
  std::set<offset> warned_at_;

  // What a checkpoint keeps.
  std::uint64_t start_ = 0;
  bool is_between_steps_ = false;
  std::uint64_t draws_ = 0;
  std::vector<double> variables_;
  std::vector<std::string> texts_{""};  ///< A string's value is its position here.
  std::map<std::pair<std::uint32_t, std::uint32_t>, double>
      statuses_;  ///< From `readst`, by node and cell.
  std::vector<std::string> printed_;
  std::vector<std::string> warnings_;
};

}  // namespace ganglion::nil
