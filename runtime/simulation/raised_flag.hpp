#pragma once

#include <utility>

namespace ganglion {

/// Holds a flag true for as long as it lives.
class raised_flag {
public:
  explicit raised_flag(bool& flag) : flag_(&flag), before_(std::exchange(flag, true)) {}
  raised_flag(const raised_flag&) = delete;
  raised_flag& operator=(const raised_flag&) = delete;
  ~raised_flag() { *flag_ = before_; }

  bool was_raised() const { return before_; }

private:
  bool* flag_;
  bool before_;
};

}  // namespace ganglion
