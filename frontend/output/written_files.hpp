#pragma once

// Which files of a folder a run has written, and whether they are still as it left them.

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace ganglion::frontend {

/// The name and the hash of each. While a run puts its files in place, a name has two.
using written_files = std::multimap<std::string, std::uint64_t>;

constexpr auto written_files_name = ".ganglion-files.json";

std::uint64_t hash_file(const std::filesystem::path& file);

/// Those that the folder's list names, and that have not changed since. Version 0.1 kept no list,
/// so its files are known by the result that it wrote last.
written_files find_unchanged_files(const std::filesystem::path& folder);

/// Replaces the list at once. Throws `run_error`.
void list_written_files(const std::filesystem::path& folder, const written_files& files);

}  // namespace ganglion::frontend
