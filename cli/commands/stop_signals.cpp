#include "commands/stop_signals.hpp"

#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

#include "terminal/terminal.hpp"

namespace ganglion::frontend {
namespace {

using clock = std::chrono::steady_clock;

/// `timeout` signals its child and then its whole group, and that is one wish.
constexpr std::chrono::seconds echo_time{1};

std::atomic<clock::time_point>& first_signal() {
  static std::atomic<clock::time_point> time;
  return time;
}

std::atomic<void (*)(int)>& termination_handler() {
  static std::atomic<void (*)(int)> handler;
  return handler;
}

sigset_t set_of(int number) {
  sigset_t just_one;
  sigemptyset(&just_one);
  sigaddset(&just_one, number);
  return just_one;
}

void die_of(int number) {
  const sigset_t fatal = set_of(number);
  std::signal(number, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &fatal, nullptr);
  std::raise(number);
}

void note_signal(int number) {
  const clock::time_point now = clock::now();
  clock::time_point first;
  first_signal().compare_exchange_strong(first, now);
  if (number == SIGHUP) {
    std::signal(SIGPIPE,
                SIG_IGN);  // Whoever read the output has gone too, and the save comes first.
  } else if (first != clock::time_point() && now - first > echo_time) {
    die_of(number);
  }
}

}  // namespace

void relay_termination() {
  const sigset_t awaited = set_of(SIGTERM);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);  // So that the thread takes no other signal.
  std::thread([awaited] {
    for (int number = 0; sigwait(&awaited, &number) == 0;) {
      const auto handler = termination_handler().load();
      (handler != nullptr ? handler : die_of)(number);
    }
  }).detach();
  sigaddset(&before, SIGTERM);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void on_termination(void (*handler)(int)) {
  termination_handler() = handler;
  struct sigaction before {};
  sigaction(SIGHUP, nullptr, &before);
  if (before.sa_handler != SIG_IGN) {
    std::signal(SIGHUP, handler != nullptr ? handler : SIG_DFL);
  }
}

std::function<bool()> catch_stop_signals() {
  first_signal() = clock::time_point();
  std::signal(SIGINT, note_signal);
  on_termination(note_signal);
  return [] { return first_signal().load() != clock::time_point() || output_fault(); };
}

}  // namespace ganglion::frontend
