#include "builtin_types.hpp"
#include "kernels/kernels.hpp"

namespace ganglion {

namespace {

/// `Sign` is 1 for the least value, and -1 for the greatest.
template <int Sign>
struct extreme_rule {
  using input = float;
  using result = extreme;

  static extreme of(float value, std::uint32_t member) {
    return {std::isnan(value) ? Sign * std::numeric_limits<float>::infinity() : value, member};
  }
  static extreme combine(extreme a, extreme b) {
    return Sign * b.value < Sign * a.value || (b.value == a.value && b.member < a.member) ? b : a;
  }
};

}  // namespace

void add_builtin_reductions(registry& types) {
  reduction_type argmin = reduction_by<extreme_rule<1>>();
  argmin.fold = [](const void* values, std::span<const std::uint32_t> members,
                   const simd_target& simd, void* result) {
    const auto* floats = static_cast<const float*>(values);
    const std::size_t least = simd.kernels->find_least(floats, members.size());
    *static_cast<extreme*>(result) = extreme_rule<1>::of(floats[least], members[least]);
  };
  types.reductions.add("argmin", "The least output, and whose it is", argmin);
  types.reductions.add("argmax", "The greatest output, and whose it is",
                       reduction_by<extreme_rule<-1>>());
}

}  // namespace ganglion
