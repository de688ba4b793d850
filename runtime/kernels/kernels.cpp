// The table of kernels. Highway compiles this file once for each target.

#include "kernels/kernels.hpp"

#include <ganglion/detail/simd.hpp>

// The kernels' tiles are arrays of vectors, which need a size that is known when they are compiled.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#include "kernels/convolution_kernels-inl.hpp"
#include "kernels/dense_kernels-inl.hpp"
#include "kernels/integer_kernels-inl.hpp"
#include "kernels/scan_kernels-inl.hpp"
#include "kernels/sparse_kernels-inl.hpp"
#include "kernels/spike_kernels-inl.hpp"
#include "kernels/zero_skipping_kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ganglion::HWY_NAMESPACE {

void accumulate_panels_of(summand term, const dense_weights<const float>& weights, source_values x,
                          lane_table<float> sums) {
  if (term != summand::product || !try_to_accumulate_nonzero(weights, x, sums)) {
    accumulate_dense(term, weights, x, sums);
  }
}

void descend_panels_of(const dense_weights<float>& weights, float* velocities, source_values x,
                       const descent& step) {
  if (!try_to_descend_nonzero(weights, velocities, x, step)) {
    descend_dense(weights, velocities, x, step);
  }
}

const kernel_set* target_kernels() {
  static constexpr kernel_set kernels{accumulate_panels_of,
                                      pull_dense,
                                      descend_panels_of,
                                      descend_row,
                                      accumulate_sparse,
                                      accumulate_by_source,
                                      accumulate_shared,
                                      try_to_narrow,
                                      pack_bytes,
                                      in_pairs,
                                      in_fours,
                                      find_least,
                                      all_finite,
                                      hash_floats,
                                      add_poisson,
                                      scatter_sources};
  return &kernels;
}

}  // namespace ganglion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

namespace ganglion {

namespace {

// A build for one target alone has no table to choose from.
#if (HWY_TARGETS & (HWY_TARGETS - 1)) == 0
const kernel_set* kernels_for(std::int64_t /*target*/) {
  return HWY_STATIC_DISPATCH(target_kernels)();
}
#else
HWY_EXPORT(target_kernels);

/// A choice of our own, so that runs in one process can use different targets.
const kernel_set* kernels_for(std::int64_t target) {
  hwy::ChosenTarget chosen;
  chosen.Update(target);
  return HWY_DISPATCH_TABLE(target_kernels)[chosen.GetIndex()]();
}
#endif

/// A better target has a lower bit, so this also covers those of later versions of Highway.
instruction_set loops_for(std::int64_t target) {
  if (target <= HWY_AVX3) {
    return instruction_set::avx512;
  }
  return target <= HWY_AVX2 ? instruction_set::avx2 : instruction_set::baseline;
}

}  // namespace

const std::vector<simd_target>& simd_targets() {
  static const std::vector<simd_target> targets = [] {
    std::vector<simd_target> found;
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      found.push_back({hwy::TargetName(target), loops_for(target), kernels_for(target)});
    }
    return found;
  }();
  return targets;
}

}  // namespace ganglion

#endif
