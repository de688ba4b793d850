#pragma once

#include <string>
#include <vector>

namespace ganglion {

struct kernel_set;

/// The instruction sets that a unit type's loops are compiled for.
enum class instruction_set { baseline, avx2, avx512 };

/// One way to run the same arithmetic. All give the same bits.
struct simd_target {
  std::string name;
  instruction_set unit_loops = instruction_set::baseline;
  const kernel_set* kernels = nullptr;
};

/// The targets that this processor has, fastest first.
const std::vector<simd_target>& simd_targets();

}  // namespace ganglion
