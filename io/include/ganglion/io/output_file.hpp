#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <ganglion/detail/descriptor.hpp>

namespace ganglion {

/// A file that is being written. Every failure is a `run_error` that names it.
///
/// The bytes of one `write` go to the system together, so a process that is killed leaves whole
/// records.
class output_file {
public:
  /// `name` is what messages call it. A file that another run is writing is refused.
  output_file(const std::filesystem::path& path, std::string name);

  output_file(output_file&&) = default;
  /// Keeps what it can of a file that was not closed.
  ~output_file();

  void write(std::string_view bytes);
  /// Bytes that always follow what has been written, such as a closing bracket. A pipe gets them
  /// only on closing.
  void set_tail(std::string bytes);
  /// Hands all so far to the system, and then replaces its first bytes.
  void rewrite_start(std::string_view bytes);
  void flush();
  /// Only once this returns is everything known to be written.
  void close();

private:
  /// Turns a `std::system_error` into a `run_error`.
  template <class Action>
  void attempt(Action action) const;
  void hand_over(std::string_view bytes, std::size_t offset) const;

  std::string name_;
  std::optional<descriptor> file_;
  bool is_regular_ = false;
  std::size_t written_ = 0;  ///< Without the tail.
  std::size_t size_ = 0;
  std::string waiting_;
  std::string tail_;
};

}  // namespace ganglion
