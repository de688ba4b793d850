#pragma once

#include <ganglion/maths.hpp>
#include <ganglion/parameters.hpp>

namespace ganglion {

/// A schedule: first (last / first)^progress.
class decay {
public:
  /// `given` is [first, last], one number for both, or null.
  decay(const setting* given, double first, double last, const real_rule& rule)
      : first_(first), last_(last) {
    if (given != nullptr && given->is_number()) {
      first_ = last_ = given->as_real(rule);
    } else if (given != nullptr) {
      if (!given->is_list() || given->as_list().size() != 2) {
        given->expected("[first, last], or one number");
      }
      first_ = given->as_list()[0].as_real(rule);
      last_ = given->as_list()[1].as_real(rule);
    }
    log_ratio_ = maths::log(last_ / first_);
  }

  /// Says that it is the default of a key.
  void tell(parameters& keys, std::string_view name) const {
    keys.assume(name, setting::list({first_, last_}));
  }

  double first() const { return first_; }
  double last() const { return last_; }
  double at(double progress) const { return first_ * maths::exp(log_ratio_ * progress); }
  /// At one of `steps` steps, the first of which has `first`, and the last `last`.
  double at(std::uint64_t step, std::uint64_t steps) const {
    return at(steps > 1 ? static_cast<double>(step) / static_cast<double>(steps - 1) : 0);
  }

private:
  double first_;
  double last_;
  double log_ratio_;
};

}  // namespace ganglion
