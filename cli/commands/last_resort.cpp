#include "commands/last_resort.hpp"

#include <condition_variable>
#include <cstdio>
#include <mutex>

namespace ganglion::frontend {

void last_resort::arm(std::string message) {
  timer_ = std::jthread([message = std::move(message)](const std::stop_token& called_off) {
    std::mutex mutex;
    std::unique_lock guard(mutex);
    std::condition_variable_any().wait_for(guard, called_off, std::chrono::seconds(1),
                                           [] { return false; });
    if (!called_off.stop_requested()) {
      std::fprintf(stderr, "ganglion: %s\n", message.c_str());
      // What was printed is kept, unless printing is what holds the host up.
      std::thread([] { std::fflush(stdout); }).detach();
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      std::_Exit(1);
    }
  });
}

}  // namespace ganglion::frontend
