#pragma once

#include <span>
#include <string>

namespace ganglion::frontend {

/// Draws values as shades, in rows of `cols`, with a legend. With 0 it chooses a square. A large
/// map is shrunk by taking means.
std::string draw_as_text(std::span<const float> values, std::size_t cols);

}  // namespace ganglion::frontend
