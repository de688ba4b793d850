#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "transport/rank_links.hpp"

namespace ganglion {

/// Lets all of a process's threads use its `rank_links`.
///
/// MPI has to be polled. Threads that wait for a packet do that themselves, so none is woken on the
/// way. One more thread looks now and then, for when all the others sleep or work.
class rank_post {
public:
  using reader = std::function<void(rank_links::letter)>;

  /// Loads the module. Throws `input_error` if that cannot be done.
  rank_post();

  const rank_links& links() const { return *links_; }
  void send(rank_links::letter sent);
  /// It gets one letter at a time. While there is no reader, letters wait.
  void set_reader(reader next);
  void look_for_mail();
  /// Waits for all ranks to do the same. From then on there are no `links`, and letters are
  /// dropped.
  void shut_down();

private:
  std::unique_ptr<rank_links> links_;
  std::mutex links_mutex_;
  std::mutex reader_mutex_;
  reader reader_;
  std::jthread watch_;
};

}  // namespace ganglion
