#pragma once

// Turns the body of a process into a loop over a block's columns, once for each instruction set.

#include <ganglion/detail/unit_definition.hpp>

#if defined(__clang__)
#define GANGLION_INDEPENDENT_ITERATIONS
#else
#define GANGLION_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

namespace ganglion::detail {

// The arguments are copies, so the compiler can see that no store changes them.
template <class Body>
inline void sweep(Body body, unit_run run) {
  for (std::size_t lane = 0; lane < run.lanes; ++lane) {
    // A unit reaches only its own cells.
    GANGLION_INDEPENDENT_ITERATIONS
    for (std::size_t index = run.first; index < run.end; ++index) {
      body(unit(index, lane, run.stride));
    }
  }
}

#if defined(__x86_64__)
// `flatten` pulls the body, and all that it calls, into the wider instruction set.
template <class Body>
[[gnu::target("avx2,fma"), gnu::flatten]] void sweep_avx2(const Body& body, const unit_run& run) {
  sweep(body, run);
}

template <class Body>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,fma"), gnu::flatten]] void sweep_avx512(
    const Body& body, const unit_run& run) {
  sweep(body, run);
}
#endif

template <class Body>
unit_loop compile_loop(Body body, [[maybe_unused]] instruction_set target) {
#if defined(__x86_64__)
  if (target == instruction_set::avx512) {
    return [body](const unit_run& run) { sweep_avx512(body, run); };
  }
  if (target == instruction_set::avx2) {
    return [body](const unit_run& run) { sweep_avx2(body, run); };
  }
#endif
  return [body](const unit_run& run) { sweep(body, run); };
}

}  // namespace ganglion::detail

#undef GANGLION_INDEPENDENT_ITERATIONS
