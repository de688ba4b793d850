#include "terminal/progress_bar.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include <ganglion/detail/wording.hpp>

#include "terminal/terminal.hpp"

namespace ganglion::frontend {

namespace {

constexpr std::chrono::milliseconds redraw_time{100};
constexpr std::size_t bar_cells = 24;
constexpr auto wipe_line = "\r\x1b[K";

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

progress_bar::~progress_bar() {
  if (is_shown_) {
    std::fputs(wipe_line, stderr);
  }
}

void progress_bar::on_progress(const progress& now) {
  const auto time = clock::now();
  if (activity_ != now.activity || now.steps_done < first_step_) {
    activity_ = now.activity;
    activity_start_ = time;
    first_step_ = now.steps_done;
  }
  if (time - last_drawn_ < redraw_time) {
    return;
  }
  std::string line = activity_;
  if (now.steps_done > first_step_ && now.steps_planned > 0) {
    const double share =
        std::min(1.0, static_cast<double>(now.steps_done) / static_cast<double>(now.steps_planned));
    const auto steps_left = static_cast<double>(now.steps_planned - now.steps_done);
    const double spent = std::chrono::duration<double>(time - activity_start_).count();
    const auto amount = [&](std::uint64_t steps) {
      return with_commas(now.time_step ? std::llround(static_cast<double>(steps) * *now.time_step)
                                       : steps);
    };
    line += fmt::format(" [{:{}}] {:3.0f}%  {} of {}  {:.0f} s left",
                        std::string(static_cast<std::size_t>(share * bar_cells), '#'), bar_cells,
                        100 * share, amount(now.steps_done),
                        amount(now.steps_planned) + (now.time_step ? " ms" : ""),
                        spent * steps_left / static_cast<double>(now.steps_done - first_step_));
  }
  // A line that wrapped could not be wiped.
  print(wipe_line + line.substr(0, terminal_columns() - 1), stderr);
  last_drawn_ = time;
  is_shown_ = true;
}

}  // namespace ganglion::frontend
