#pragma once

#include <string>
#include <thread>

namespace ganglion::frontend {

/// Ends the process if a run that has lost a worker does not end by itself within a second. The
/// host's own PEs may be in the midst of a step that takes minutes.
class last_resort {
public:
  /// Any thread may call it, once.
  void arm(std::string message);

private:
  std::jthread timer_;  ///< Its destructor calls the ending off.
};

}  // namespace ganglion::frontend
