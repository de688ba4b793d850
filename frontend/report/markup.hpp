#pragma once

// Pieces that the report's figures share.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace ganglion::frontend {

/// Safe as text or as an attribute's value, in HTML and in SVG.
std::string escape(std::string_view text);

struct colour {
  std::uint8_t red;
  std::uint8_t green;
  std::uint8_t blue;

  std::string css() const;
};

/// From pale at 0 to dark at 1. NaN is red.
colour shade(double share);
/// Neighbouring indices get colours that are far apart.
colour category(std::size_t index);

/// The least and the greatest finite value.
struct value_range {
  explicit value_range(std::span<const float> values);

  /// From 0 to 1, or NaN for a value that is not finite.
  double share(float value) const;

  double least = 0;
  double greatest = 0;
};

/// The key to `shade`.
std::string shade_legend(std::string_view least, std::string_view greatest);
/// One entry of a key.
std::string swatch(colour fill, std::string_view name);

}  // namespace ganglion::frontend
