#pragma once

#include <sys/file.h>
#include <unistd.h>

#include <system_error>
#include <utility>

namespace ganglion {

/// Returns a system call's result, or throws `std::system_error` if it has failed.
template <class Result>
Result checked(Result result) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category());
  }
  return result;
}

/// Owns a file descriptor.
class descriptor {
public:
  /// Takes the result of a call that opens one. Throws `std::system_error` if that failed.
  explicit descriptor(int number) : number_(checked(number)) {}
  descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  descriptor& operator=(descriptor&&) = delete;
  ~descriptor() {
    if (number_ >= 0) {
      close(number_);
    }
  }

  int number() const { return number_; }

  /// Takes the file's lock until it is closed. False if someone else holds it. A file system
  /// without locks cannot say so, and one run alone must still work there.
  bool try_to_lock() const {
    return flock(number_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
  }

private:
  int number_;
};

}  // namespace ganglion
