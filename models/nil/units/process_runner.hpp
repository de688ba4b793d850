#pragma once

#include <ganglion/unit.hpp>

#include "nil/compiler/function.hpp"

namespace ganglion::nil {

/// Runs a function's code for the units of one block.
class process_runner final : surroundings {
public:
  /// Both must outlive it.
  process_runner(unit_definition& block, const function& compiled);

  void run(const guarded_process& process, unit u, std::span<double> memory);
  std::pair<std::uint32_t, std::uint32_t> slots_of(const guarded_range& range,
                                                   std::span<double> memory) {
    return function_->slots_of(range, memory, stack_, *this);
  }

private:
  float draw() override;
  void look_up(std::size_t next) override;

  const unit_definition* block_;
  const function* function_;
  operands stack_;
  ganglion::draw next_draw_;
  std::size_t looks_ = 0;
};

/// The runtime's name for one of a function's processes.
std::string process_name(const function& compiled, std::size_t index);

}  // namespace ganglion::nil
