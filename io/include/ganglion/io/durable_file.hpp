#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>

#include <ganglion/detail/descriptor.hpp>

namespace ganglion {

/// Makes the file, and holds its lock. Throws `std::system_error`, with `operation_would_block` if
/// someone else holds it.
descriptor take_lock(const std::filesystem::path& path);

/// Throws `std::system_error`.
void write_all(const descriptor& file, std::span<const std::byte> bytes);

/// Has `write` fill FILE.partial, syncs that, and renames it. The old file moves to `previous`, if
/// that is given. After a `run_error`, it is as it was.
void replace_durably(const std::filesystem::path& file,
                     const std::function<void(const descriptor& draft)>& write,
                     const std::optional<std::filesystem::path>& previous);

}  // namespace ganglion
