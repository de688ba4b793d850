#pragma once

#include <cstdint>
#include <span>

#include <ganglion/detail/element.hpp>
#include <ganglion/detail/simd.hpp>

namespace ganglion {

/// The result of the "argmin" and "argmax" reductions of a float output. Ties go to the lowest
/// member, and NaN counts as the worst value there is.
struct extreme {
  float value;
  std::uint32_t member;
};

/// Makes one value from an output of all of a layer's units. PEs fold their own shares, and nodes
/// combine the results up a tree.
struct reduction_type {
  element_type input;
  element_type result;
  void (*fold)(const void* values, std::span<const std::uint32_t> members, const simd_target& simd,
               void* result);
  void (*combine)(void* result, const void* other);
};

/// `Rule` has the types `input` and `result`, and the static functions `result of(input, member)`
/// and `result combine(result, result)`. The tree depends on the machine, so `combine` must be
/// exactly associative and commutative: a float sum is not.
template <class Rule>
reduction_type reduction_by() {
  using input = typename Rule::input;
  using result = typename Rule::result;
  return {element_of<input>(), element_of<result>(),
          [](const void* values, std::span<const std::uint32_t> members, const simd_target&,
             void* folded) {
            const auto* inputs = static_cast<const input*>(values);
            result total = Rule::of(inputs[0], members[0]);
            for (std::size_t i = 1; i < members.size(); ++i) {
              total = Rule::combine(total, Rule::of(inputs[i], members[i]));
            }
            *static_cast<result*>(folded) = total;
          },
          [](void* folded, const void* other) {
            auto& total = *static_cast<result*>(folded);
            total = Rule::combine(total, *static_cast<const result*>(other));
          }};
}

}  // namespace ganglion
