#pragma once

#include <boost/context/fiber.hpp>

#include "simulation/simulation_parts.hpp"

namespace ganglion {

/// A model's `run` on a stack of its own, so that it can stand still between two steps while others
/// use the simulation. Going on costs nothing that grows with the steps so far.
class suspendable_run {
public:
  /// `target` must outlive it. Nothing runs yet.
  suspendable_run(simulation& target, std::function<void()> body);
  suspendable_run(const suspendable_run&) = delete;
  suspendable_run& operator=(const suspendable_run&) = delete;
  /// A body that is suspended leaves by `reached_last_step`.
  ~suspendable_run();

  /// Runs until that step is done, or it is asked to stop. Returns false if the body has returned
  /// first, and throws what that throws. Any thread may call it.
  bool advance_to(std::optional<std::uint64_t> last_step);

  // While it is suspended.
  bookmark place() const { return with_callbacks(here_, step_); }
  /// Gives the callbacks of the present repeat the state that they had at its start.
  void reset_callbacks();

private:
  void enter();
  bool suspend(const plan* step, const bookmark& here);

  simulation_parts* parts_;
  std::function<void()> body_;
  boost::context::fiber model_side_;   ///< Set while it does not run, until it has ended.
  boost::context::fiber caller_side_;  ///< Set while it runs.
  std::exception_ptr failure_;
  bool is_abandoned_ = false;
  const plan* step_ = nullptr;
  bookmark here_;
  memo_entries first_callbacks_;
  std::span<const std::byte> model_stack_;  ///< These two are for AddressSanitizer.
  std::span<const std::byte> caller_stack_;
};

}  // namespace ganglion
