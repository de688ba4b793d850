#pragma once

#include <sys/types.h>

#include <list>

#include <ganglion/detail/descriptor.hpp>
#include <ganglion/registry.hpp>

namespace ganglion::frontend {

/// Worker processes on loopback. They die with this object, or with its process, however that ends.
class local_workers {
public:
  /// Call it from the main thread. Throws `run_error` if one does not start.
  local_workers(std::size_t count, std::size_t threads, const std::vector<loaded_plugin>& plugins);

  /// Puts them in `[machine]`, in place of any others.
  void list_in(setting& experiment) const;

private:
  class child {
  public:
    explicit child(std::vector<std::string> arguments);
    child(const child&) = delete;
    child& operator=(const child&) = delete;
    ~child();

    /// Waits for it to say where it listens. Empty if it ends or freezes first.
    std::string await_address() const;

  private:
    pid_t id_ = -1;
    std::optional<descriptor> output_;
  };

  std::list<child> children_;
  std::vector<setting> addresses_;
};

}  // namespace ganglion::frontend
