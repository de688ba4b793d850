#pragma once

#include <ganglion/checkpoint.hpp>

#include "simulation/filed_field.hpp"

// Between a checkpoint and what its file holds: a header in JSON, and the arrays that it points to.

namespace ganglion {

struct checkpoint_contents {
  std::string header;
  /// They lie in the checkpoint, or in its files.
  std::vector<std::variant<std::span<const std::byte>, file_extent>> arrays;
};

checkpoint_contents lay_out(const checkpoint& saved);

/// `name` becomes the origin of its settings. Throws `input_error` if the header is ill-formed.
/// Fields of more than `held_bytes_max` stay in the file.
checkpoint take_in(std::string_view header, const file_extent& arrays, const std::string& name,
                   std::size_t held_bytes_max);

/// As `read_checkpoint`, but large fields stay in the file until they are restored.
checkpoint open_checkpoint(const std::filesystem::path& file);

/// Only what says whose checkpoint it is.
checkpoint take_in_identity(std::string_view header, const std::string& name);

}  // namespace ganglion
