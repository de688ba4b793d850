#pragma once

#include <span>

#include "nil/code/code.hpp"

namespace ganglion::nil {

class operands {
public:
  void push(double value) { values_.push_back(value); }
  double pop() {
    const double value = values_.back();
    values_.pop_back();
    return value;
  }
  std::int64_t pop_whole() { return static_cast<std::int64_t>(pop()); }
  double& top() { return values_.back(); }
  void clear() { values_.clear(); }

private:
  std::vector<double> values_;
};

/// What code needs from outside its own memory.
class surroundings {
public:
  virtual ~surroundings() = default;
  /// In [0, 1).
  virtual float draw() { return 0; }
  /// Called now and then by loops, with the instruction that comes next. It may throw.
  virtual void look_up(std::size_t /*next*/) {}
  /// It may throw `fault`.
  virtual void carry_out(const instruction& /*request*/, const code& /*whole*/,
                         operands& /*stack*/) {}
};

/// What is wrong with an instruction. The interpreter adds its place.
struct fault {
  std::string why;
  std::string details;  ///< To follow the line that is shown.
};

std::string describe_bad_index(std::int64_t index, std::string_view vector, std::int64_t length);

/// With its line.
std::string describe(const operation_fault& found, const source& origin);

/// Runs `whole` from `start` to a `halt`, and leaves its results on `stack`. Throws `run_error`.
void interpret(const code& whole, std::size_t start, std::span<double> memory, operands& stack,
               surroundings& around);

}  // namespace ganglion::nil
