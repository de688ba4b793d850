#pragma once

#include <list>
#include <thread>

#include <ganglion/worker.hpp>

namespace ganglion::test {

/// Workers on loopback, each served by a thread of this process.
class worker_threads {
public:
  /// `types` must outlive them. The address of `options` is not used.
  worker_threads(std::size_t count, const registry& types, worker_options options = {.threads = 1});
  worker_threads(const worker_threads&) = delete;
  worker_threads& operator=(const worker_threads&) = delete;
  ~worker_threads();

  std::vector<endpoint> addresses() const;
  /// As a TOML list.
  std::string listed() const;

private:
  std::list<worker> workers_;
  std::vector<std::jthread> threads_;
};

}  // namespace ganglion::test
