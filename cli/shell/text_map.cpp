#include "shell/text_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace ganglion::frontend {

namespace {

constexpr std::size_t cells_across_max = 40;
constexpr std::array shades{"··", "░░", "▒▒", "▓▓", "██"};

/// Of the finite values in a square. NaN if there is none.
double mean_of_square(std::span<const float> values, std::size_t cols, std::size_t top,
                      std::size_t left, std::size_t side) {
  double sum = 0;
  double count = 0;
  for (std::size_t row = top; row < top + side; ++row) {
    for (std::size_t col = left;
         col < std::min(left + side, cols) && row * cols + col < values.size(); ++col) {
      if (const float value = values[row * cols + col]; std::isfinite(value)) {
        sum += value;
        ++count;
      }
    }
  }
  return count > 0 ? sum / count : NAN;
}

}  // namespace

std::string draw_as_text(std::span<const float> values, std::size_t cols) {
  if (cols == 0) {
    cols = values.size() <= 16 ? std::max<std::size_t>(values.size(), 1)
                               : static_cast<std::size_t>(std::ceil(std::sqrt(values.size())));
  }
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (const float value : values) {
    least = std::isfinite(value) ? std::min<double>(least, value) : least;
    most = std::isfinite(value) ? std::max<double>(most, value) : most;
  }
  const std::size_t rows = (values.size() + cols - 1) / cols;
  const std::size_t side = (std::max(rows, cols) + cells_across_max - 1) / cells_across_max;
  std::string text;
  for (std::size_t top = 0; top < rows; top += side) {
    for (std::size_t left = 0; left < cols && top * cols + left < values.size(); left += side) {
      const double mean = mean_of_square(values, cols, top, left, side);
      const double share = most > least ? (mean - least) / (most - least) : 0;
      text += std::isnan(mean) ? "??" : shades.at(std::lround(share * (shades.size() - 1)));
    }
    text += '\n';
  }
  if (least > most) {
    return text + "no value is finite\n";
  }
  text += least == most
              ? fmt::format("{} all {:.4g}", shades.front(), least)
              : fmt::format("{} {:.4g} to {} {:.4g}", shades.front(), least, shades.back(), most);
  return text + (side > 1 ? fmt::format("; each cell is {0}x{0} units\n", side) : "\n");
}

}  // namespace ganglion::frontend
