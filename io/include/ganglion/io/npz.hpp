#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace ganglion {

/// `numpy.load` refuses a longer header, unless it is told to trust the file.
constexpr std::size_t numpy_header_bytes_max = 10'000;

/// One field of a structured array.
struct record_column {
  std::string name;
  std::string type;   ///< As for `npy_header`.
  std::string shape;  ///< Within a record.
  std::size_t bytes;  ///< In a record.
};

/// Replaces a structured array with NumPy's archive of an array for each field. `numpy.load` tells
/// the two by their content, and both are indexed by name. After a `run_error` the file is as it
/// was.
void repack_as_archive(const std::filesystem::path& file, std::size_t header_bytes,
                       std::span<const record_column> columns, std::size_t records);

}  // namespace ganglion
