#include "commands/stop_signals.hpp"

#include <atomic>
#include <chrono>
#include <csignal>

namespace ganglion::cli {

namespace {

using clock = std::chrono::steady_clock;

/// `timeout` signals its child and then its whole group, and that is one wish.
constexpr std::chrono::seconds echo_time{1};

std::atomic<clock::time_point>& first_signal() {
  static std::atomic<clock::time_point> time;
  return time;
}

void note_signal(int number) {
  const clock::time_point now = clock::now();
  if (clock::time_point first;
      !first_signal().compare_exchange_strong(first, now) && now - first > echo_time) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

}  // namespace

std::function<bool()> catch_stop_signals() {
  first_signal() = clock::time_point();
  struct sigaction action {};
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  return [] { return first_signal().load() != clock::time_point(); };
}

}  // namespace ganglion::cli
