#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include <ganglion/detail/descriptor.hpp>
#include <ganglion/detail/selection.hpp>
#include <ganglion/field_values.hpp>

namespace ganglion {

/// Some bytes of an open file. They stay readable when the file is renamed or removed.
struct file_extent {
  std::shared_ptr<const descriptor> file;
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  /// If set, the file's time of change, in ns. A checksum holds only for as long as that stays.
  std::optional<std::int64_t> version;

  /// All of a file, as it is now.
  static file_extent of(const std::filesystem::path& file);

  file_extent part(std::uint64_t offset, std::uint64_t length) const {
    return {file, start + offset, length, version};
  }
  // These throw `std::system_error`, and `input_error` if the file has another version.
  std::vector<std::byte> read() const;
  /// A few megabytes at a time.
  void for_each_block(const std::function<void(std::span<const std::byte>)>& take) const;
};

/// Puts the rows that `more` describes after those of `row_starts`.
void append_rows(std::vector<std::size_t>& row_starts, std::span<const std::size_t> more);
/// The starts of some rows, counted from the first of them.
std::vector<std::size_t> starts_of(std::span<const std::size_t> row_starts, index_range rows);

/// A `field_values` whose values lie in a file, so that no process need hold them all.
class filed_field {
public:
  filed_field(element_type element, std::vector<std::size_t> row_starts, file_extent values)
      : element_(element), row_starts_(std::move(row_starts)), values_(std::move(values)) {}
  /// An empty one, in a file of `folder` that has no name. Throws `run_error`, as `append` does.
  filed_field(element_type element, const std::filesystem::path& folder);

  void append(const field_values& rows);
  /// Requires rows that it has. Throws `run_error`.
  field_values read(index_range rows) const;

  element_type element() const { return element_; }
  const std::vector<std::size_t>& row_starts() const { return row_starts_; }
  const file_extent& values() const { return values_; }

private:
  element_type element_;
  std::vector<std::size_t> row_starts_{0};
  file_extent values_;
};

/// A smaller field is simply held.
constexpr std::size_t filed_bytes_min = std::size_t{1} << 21U;

}  // namespace ganglion
