#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace ganglion {

/// A file that is being written. Every failure is a `run_error` that names it.
class output_file {
public:
  /// `name` is what messages call it.
  output_file(const std::filesystem::path& path, std::string name);

  void write(std::string_view bytes);
  /// Replaces its first bytes, and hands all so far to the system.
  void rewrite_start(std::string_view bytes);
  void flush();
  /// Only once this returns is everything known to be written.
  void close();

private:
  [[noreturn]] void fail() const;

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
};

}  // namespace ganglion
