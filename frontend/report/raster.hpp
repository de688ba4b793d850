#pragma once

#include <vector>

#include "report/markup.hpp"

namespace ganglion::frontend {

/// A picture that starts white.
class raster {
public:
  raster(std::size_t width, std::size_t height)
      : width_(width), height_(height), pixels_(width * height, {255, 255, 255}) {}

  colour& at(std::size_t x, std::size_t y) { return pixels_[y * width_ + x]; }
  /// An `img` element that holds the picture as a PNG.
  std::string as_html(std::string_view description) const;

private:
  std::size_t width_;
  std::size_t height_;
  std::vector<colour> pixels_;
};

}  // namespace ganglion::frontend
