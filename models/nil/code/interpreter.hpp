#pragma once

#include <span>

#include "nil/code/code.hpp"

namespace ganglion::nil {

class operands {
public:
  void push(double value) {
    if (count_ == room_) [[unlikely]] {
      values_.resize(room_ = 2 * room_ + 8);
    }
    values_[count_++] = value;
  }
  double pop() { return values_[--count_]; }
  std::int64_t pop_whole() { return static_cast<std::int64_t>(pop()); }
  double& top() { return values_[count_ - 1]; }
  void clear() { count_ = 0; }

private:
  // `push_back` is not inlined, and was a fifth of the interpreter's work.
  std::vector<double> values_;
  std::size_t count_ = 0;
  std::size_t room_ = 0;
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
