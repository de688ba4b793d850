#include "nil/units/process_runner.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ganglion::nil {

process_runner::process_runner(unit_definition& block, const function& compiled)
    : block_(&block), function_(&compiled) {
  block.draws_random_numbers =
      std::ranges::count(compiled.body.instructions, op::chance, &instruction::what) > 0;
}

void process_runner::run(const guarded_process& process, unit u, std::span<double> memory) {
  constexpr unsigned draw_bits = 20;
  next_draw_ = {block_->members[u.index()], block_->tick,
                static_cast<std::uint32_t>(u.lane() << draw_bits)};
  looks_ = 0;
  interpret(function_->body, process.start, memory, stack_, *this);
}

float process_runner::draw() {
  ++next_draw_.variant;
  return block_->random.uniform(next_draw_);
}

// Giving up spoils the run, so a process that is merely long gets some time to end.
void process_runner::look_up(std::size_t /*next*/) {
  constexpr std::size_t looks_of_grace = 2000;
  if (++looks_ > looks_of_grace && block_->should_give_up()) {
    throw fault{"this loop was still running when the run was asked to stop"};
  }
}

std::string process_name(const function& compiled, std::size_t index) {
  return fmt::format("process {} of {}", index + 1, compiled.name);
}

}  // namespace ganglion::nil
