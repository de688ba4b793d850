#include "helpers/workers.hpp"

namespace ganglion::test {

worker_threads::worker_threads(std::size_t count, const registry& types, worker_options options) {
  options.address = {"127.0.0.1", 0};
  while (workers_.size() < count) {
    threads_.emplace_back([&server = workers_.emplace_back(types, options)] {
      while (server.serve_one_run()) {
      }
    });
  }
}

worker_threads::~worker_threads() {
  for (worker& server : workers_) {
    server.stop();
  }
}

std::vector<endpoint> worker_threads::addresses() const {
  std::vector<endpoint> all;
  for (const worker& server : workers_) {
    all.push_back(server.address());
  }
  return all;
}

std::string worker_threads::listed() const {
  std::string text = "[";
  for (const endpoint& address : addresses()) {
    text += "'" + address.text() + "', ";
  }
  return text + "]";
}

}  // namespace ganglion::test
