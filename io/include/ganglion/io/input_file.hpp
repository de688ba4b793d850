#pragma once

#include <filesystem>
#include <fstream>
#include <memory>
#include <span>
#include <string>

struct z_stream_s;

namespace ganglion {

/// A file's bytes, unzipped if they are gzipped. Every failure is an `input_error` that names it.
class input_file {
public:
  /// If it is not strict, bytes after the end of a gzip stream are passed over.
  explicit input_file(const std::filesystem::path& path, bool is_strict = true);

  bool is_strict() const { return is_strict_; }

  const std::string& name() const { return name_; }
  /// The first bytes, without using them up.
  std::string_view start() const { return start_; }
  /// The most that the file could hold, without reading it.
  double bytes_max() const { return bytes_max_; }

  /// Returns how many bytes it read: fewer than asked only at the end.
  std::size_t read(std::span<char> bytes);
  /// Refuses a file that ends first. `what` names the part being read.
  std::string read_exactly(std::size_t count, std::string_view what);
  std::string read_rest();

  [[noreturn]] void refuse(std::string_view why) const;

private:
  struct end_unzipping {
    void operator()(z_stream_s* stream) const;
  };

  std::size_t read_stream(std::span<char> bytes);
  std::size_t read_file(std::span<char> bytes);
  /// Reads on if fewer than `count` bytes are waiting, and gives those that are.
  std::string_view packed_ahead(std::size_t count);
  bool has_next_stream();
  std::size_t unzip(std::span<char> bytes);

  std::string name_;
  bool is_strict_;
  std::ifstream file_;
  std::string packed_;                                   ///< Read from the file, and not yet used.
  std::unique_ptr<z_stream_s, end_unzipping> unzipper_;  ///< Null unless it is gzipped.
  std::size_t packed_used_ = 0;
  bool is_between_streams_ = true;
  std::string start_;
  std::size_t start_used_ = 0;
  double bytes_max_ = 0;
};

}  // namespace ganglion
