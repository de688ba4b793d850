#include "memories/recall_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace ganglion {

namespace {

/// A bit for each value that is `sign`.
std::vector<std::uint64_t> pack(const matrix& rows, std::size_t words, float sign) {
  std::vector<std::uint64_t> bits(rows.rows * words);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    for (std::size_t col = 0; col < rows.cols; ++col) {
      bits[row * words + col / 64] |= std::uint64_t{rows.row(row)[col] == sign} << (col % 64);
    }
  }
  return bits;
}

}  // namespace

std::vector<finding> score_recall(const matrix& stored, const matrix& recalled) {
  const std::size_t words = (stored.cols + 63) / 64;
  const auto patterns = pack(stored, words, 1);
  const auto ups = pack(recalled, words, 1);
  const auto downs = pack(recalled, words, -1);
  double restored = 0;
  double right = 0;
  for (std::size_t row = 0; row < recalled.rows; ++row) {
    std::size_t best = 0;
    for (std::size_t pattern = 0; pattern < stored.rows && best < stored.cols; ++pattern) {
      std::size_t agreed = 0;
      for (std::size_t word = 0; word < words; ++word) {
        const std::uint64_t wanted = patterns[pattern * words + word];
        agreed += std::popcount((wanted & ups[row * words + word]) |
                                (~wanted & downs[row * words + word]));
      }
      best = std::max(best, agreed);
    }
    restored += best == stored.cols ? 1 : 0;
    right += static_cast<double>(best);
  }
  return {{"restored", restored / static_cast<double>(recalled.rows)},
          {"bits_right", right / static_cast<double>(recalled.values.size())}};
}

titled_figure draw_rows(std::string title, std::string_view what, const matrix& rows,
                        const std::optional<std::array<std::size_t, 3>>& picture) {
  constexpr std::size_t shown_max = 24;
  constexpr std::size_t across = 12;
  const std::size_t count = std::min(rows.rows, shown_max);
  const auto values = std::span(rows.values).first(count * rows.cols);
  titled_figure drawn{std::move(title), count < rows.rows
                                            ? fmt::format("The first {} {}.", count, what)
                                            : fmt::format("The {}.", what)};
  if (picture) {
    const auto [height, width, channels] = *picture;
    drawn.figure = figure::pictures{{(count + across - 1) / across, across},
                                    height,
                                    width,
                                    channels,
                                    {values.begin(), values.end()}};
  } else {
    drawn.figure = figure::heat_map{{count, rows.cols}, {values.begin(), values.end()}};
  }
  return drawn;
}

}  // namespace ganglion
