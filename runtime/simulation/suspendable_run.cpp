#include "simulation/suspendable_run.hpp"

#include <boost/context/protected_fixedsize_stack.hpp>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

namespace ganglion {

namespace {

/// As much as a thread has. Only the pages that are used take memory.
constexpr std::size_t stack_bytes = std::size_t{8} << 20U;

// AddressSanitizer must be told of each change of stack, and Debian's Boost.Context does not.
#ifdef __SANITIZE_ADDRESS__
void leave_for(std::span<const std::byte> stack) {
  __sanitizer_start_switch_fiber(nullptr, stack.data(), stack.size());
}

std::span<const std::byte> arrive() {
  const void* bottom = nullptr;
  std::size_t size = 0;
  __sanitizer_finish_switch_fiber(nullptr, &bottom, &size);
  return {static_cast<const std::byte*>(bottom), size};
}
#else
void leave_for(std::span<const std::byte> /*stack*/) {}

std::span<const std::byte> arrive() {
  return {};
}
#endif

}  // namespace

suspendable_run::suspendable_run(simulation& target, std::function<void()> body)
    : parts_(&simulation_parts::of(target)), body_(std::move(body)) {
  boost::context::protected_fixedsize_stack stacks(stack_bytes);
  const boost::context::stack_context stack = stacks.allocate();
  model_stack_ = {static_cast<const std::byte*>(stack.sp) - stack.size, stack.size};
  model_side_ = {std::allocator_arg, boost::context::preallocated(stack.sp, stack.size, stack),
                 stacks, [this](boost::context::fiber&& caller) {
                   caller_stack_ = arrive();
                   caller_side_ = std::move(caller);
                   try {
                     if (!is_abandoned_) {
                       body_();
                     }
                   } catch (...) {
                     failure_ = std::current_exception();
                   }
                   leave_for(caller_stack_);
                   return std::move(caller_side_);
                 }};
}

suspendable_run::~suspendable_run() {
  is_abandoned_ = true;
  if (model_side_) {
    parts_->pauses.set(
        [this](const plan* step, const bookmark& here) { return suspend(step, here); }, 0, 0, 0);
    enter();
  }
}

void suspendable_run::enter() {
  leave_for(model_stack_);
  model_side_ = std::move(model_side_).resume();
  arrive();
  parts_->pauses.set({}, parts_->net.position().steps);
}

bool suspendable_run::advance_to(std::optional<std::uint64_t> last_step) {
  parts_->pauses.set(
      [this](const plan* step, const bookmark& here) { return suspend(step, here); }, 0, last_step,
      0, [this](const plan& step) { first_callbacks_ = with_callbacks({}, &step).callbacks; });
  enter();
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  return static_cast<bool>(model_side_);
}

bool suspendable_run::suspend(const plan* step, const bookmark& here) {
  if (!is_abandoned_) {
    step_ = step;
    here_ = here;
    run_position& position = parts_->net.position();
    const bool was_aside = std::exchange(position.is_aside, false);
    leave_for(caller_stack_);
    caller_side_ = std::move(caller_side_).resume();
    caller_stack_ = arrive();
    position.is_aside = was_aside;
    position.steps = here.first_step + here.steps_done;  // Steps by hand do not count.
  }
  if (is_abandoned_) {
    throw reached_last_step("the run was left where it had paused");
  }
  return true;
}

void suspendable_run::reset_callbacks() {
  if (step_ != nullptr && step_->remember) {
    memo::give_back(first_callbacks_, step_->remember);
  }
}

}  // namespace ganglion
