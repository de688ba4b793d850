#pragma once

#include <ganglion/checkpoint.hpp>

// Between a checkpoint and what its file holds: a header in JSON, and the arrays that it points to.

namespace ganglion {

struct checkpoint_contents {
  std::string header;
  std::vector<std::span<const std::byte>> arrays;  ///< They lie in the checkpoint.
};

checkpoint_contents lay_out(const checkpoint& saved);

/// `name` becomes the origin of its settings. Throws `input_error` if the header is ill-formed.
checkpoint take_in(std::string_view header, std::span<const std::byte> arrays,
                   const std::string& name);

/// Only what says whose checkpoint it is.
checkpoint take_in_identity(std::string_view header, const std::string& name);

}  // namespace ganglion
