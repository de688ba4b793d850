#pragma once

// Pieces of the files that we write.

#include <string>
#include <string_view>

namespace ganglion {

/// A text as a cell of RFC 4180. One that a spreadsheet would run as a formula gets an apostrophe
/// in front.
std::string csv_cell(std::string text);

/// All of a .npy file that comes before its values. `type` is NumPy's description of one, and
/// `shape` a list of sizes, both as Python writes them. The length depends on `shape` only if that
/// has over 40 characters, so the header of a file that grows can be written again.
std::string npy_header(std::string_view type, std::string_view shape);

}  // namespace ganglion
