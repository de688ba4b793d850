// The table of kernels. Highway compiles this file once for each target.

#include "sites/kernels.hpp"

#include <ganglion/simd.hpp>

// The kernels' tiles are arrays of vectors, which need a size that is known when they are compiled.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sites/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#include "sites/dense_kernels-inl.hpp"
#include "sites/scan_kernels-inl.hpp"
#include "sites/sparse_kernels-inl.hpp"
#include "sites/whole_kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ganglion::HWY_NAMESPACE {

const kernel_set* target_kernels() {
  static constexpr kernel_set kernels{
      accumulate_dense, pull_dense,       descend_dense,    accumulate_sparse, accumulate_shared,
      try_to_narrow,    accumulate_pairs, accumulate_fours, find_least,        hash_floats};
  return &kernels;
}

}  // namespace ganglion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

namespace ganglion {

HWY_EXPORT(target_kernels);

const std::vector<simd_target>& simd_targets() {
  static const std::vector<simd_target> targets = [] {
    std::vector<simd_target> found;
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      // A choice of our own, so that runs in one process can use different targets.
      hwy::ChosenTarget chosen;
      chosen.Update(target);
      auto loops = target == HWY_AVX2 ? instruction_set::avx2 : instruction_set::baseline;
      loops = target == HWY_AVX3 || target == HWY_AVX3_DL ? instruction_set::avx512 : loops;
      found.push_back({hwy::TargetName(target), loops,
                       HWY_DISPATCH_TABLE(target_kernels)[chosen.GetIndex()]()});
    }
    return found;
  }();
  return targets;
}

}  // namespace ganglion

#endif
