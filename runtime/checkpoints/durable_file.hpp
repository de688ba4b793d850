#pragma once

#include <filesystem>
#include <span>
#include <vector>

namespace ganglion {

/// Writes `parts` to "`file`.partial", syncs that, renames it and syncs the folder. So `file` is
/// always whole, old or new. Throws `run_error`.
void replace_durably(const std::filesystem::path& file,
                     const std::vector<std::span<const std::byte>>& parts);

}  // namespace ganglion
