#pragma once

#include <chrono>

#include <ganglion/observer.hpp>

namespace ganglion::frontend {

/// One line on standard error, which must be a terminal. It is wiped when the bar is destroyed.
class progress_bar final : public observer {
public:
  progress_bar() = default;
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;
  ~progress_bar() override;

  void on_progress(const progress& now) override;

private:
  using clock = std::chrono::steady_clock;

  std::string activity_;
  clock::time_point activity_start_;
  std::uint64_t first_step_ = 0;  ///< At that time. A resumed run starts in the middle.
  clock::time_point last_drawn_ = clock::now();
  bool is_shown_ = false;
};

}  // namespace ganglion::frontend
