#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

#include "report/figures.hpp"
#include "report/raster.hpp"

namespace ganglion::frontend {

namespace {

/// Up to this many cells are shapes, each with its tooltip. More are pixels.
constexpr std::size_t shapes_max = 2500;
constexpr std::size_t pixels_max = 32'000'000;
constexpr std::size_t side_pixels_max = 32'000;
constexpr std::size_t key_entries_max = 60;

struct cell_look {
  colour fill;
  std::string tooltip;
};

/// Lays out `count` tiles as pixels. `paint(tile, x, y)` gives the colour of a tile's pixel.
template <class Paint>
std::string draw_tiles(figure::lattice cells, std::size_t count, std::size_t width,
                       std::size_t height, std::size_t gap, Paint paint) {
  const std::size_t shift = cells.hexagonal ? (width + gap) / 2 : 0;
  const std::size_t across = cells.cols * (width + gap) - gap + shift;
  const std::size_t down = cells.rows * (height + gap) - gap;
  if (std::max(across, down) > side_pixels_max || across * down > pixels_max) {
    return "<p>This is too large to draw. The arrays beside this report hold the values.</p>";
  }
  raster picture(across, down);
  for (std::size_t tile = 0; tile < count; ++tile) {
    const std::size_t row = tile / cells.cols;
    const std::size_t left = tile % cells.cols * (width + gap) + row % 2 * shift;
    for (std::size_t y = 0; y < height; ++y) {
      for (std::size_t x = 0; x < width; ++x) {
        picture.at(left + x, row * (height + gap) + y) = paint(tile, x, y);
      }
    }
  }
  return picture.as_html(fmt::format("{} by {} cells", cells.rows, cells.cols));
}

template <class Look>
std::string draw_cells(figure::lattice cells, std::size_t count, Look look_of) {
  if (count > shapes_max) {
    const std::size_t side = cells.hexagonal ? 2 : 1;
    return draw_tiles(cells, count, side, side, 0,
                      [&](std::size_t cell, auto, auto) { return look_of(cell).fill; });
  }
  // A cell is 14 wide. Hexagons are 16 high, and their rows 12 apart.
  const std::size_t row_step = cells.hexagonal ? 12 : 14;
  const std::size_t width = 14 * cells.cols + (cells.hexagonal ? 7 : 0);
  std::string svg =
      fmt::format(R"(<svg class="cells" viewBox="0 0 {} {}" style="max-width:{}px">)", width,
                  row_step * cells.rows + (cells.hexagonal ? 4 : 0), 6 * width);
  for (std::size_t cell = 0; cell < count; ++cell) {
    const std::size_t row = cell / cells.cols;
    const cell_look look = look_of(cell);
    svg += fmt::format(R"(<path d="M{} {}{}" fill="{}"><title>{}: {}</title></path>)",
                       14 * (cell % cells.cols) + (cells.hexagonal ? row % 2 * 7 : 0),
                       row_step * row, cells.hexagonal ? "m7 0l7 4v8l-7 4l-7-4v-8z" : "h14v14h-14z",
                       look.fill.css(), cell, escape(look.tooltip));
  }
  return svg + "</svg>";
}

std::string short_number(double value) {
  return fmt::format("{:.4g}", value);
}

}  // namespace

std::string draw(const figure::pictures& shown) {
  const value_range range(shown.values);
  const std::size_t size = shown.height * shown.width * shown.channels;
  const auto paint = [&](std::size_t tile, std::size_t x, std::size_t y) {
    const auto level = [&](std::size_t channel) {
      const std::size_t pixel = tile * size + (y * shown.width + x) * shown.channels;
      const double share = range.share(shown.values[pixel + channel % shown.channels]);
      return static_cast<std::uint8_t>(std::isnan(share) ? 0 : std::lround(255 * share));
    };
    return colour{level(0), level(1), level(2)};
  };
  return draw_tiles(shown.cells, shown.values.size() / size, shown.width, shown.height, 1, paint);
}

std::string draw(const figure::heat_map& shown) {
  const value_range range(shown.values);
  const auto look_of = [&](std::size_t cell) {
    return cell_look{shade(range.share(shown.values[cell])), short_number(shown.values[cell])};
  };
  return draw_cells(shown.cells, shown.values.size(), look_of) +
         shade_legend(short_number(range.least), short_number(range.greatest));
}

std::string draw(const figure::label_map& shown) {
  const auto look_of = [&](std::size_t cell) {
    const std::int32_t label = shown.labels[cell];
    return label < 0 ? cell_look{{240, 240, 240}, "no label"}
                     : cell_look{category(label), shown.names[label]};
  };
  std::string key;
  for (std::size_t label = 0; label < std::min(shown.names.size(), key_entries_max); ++label) {
    key += swatch(category(label), shown.names[label]);
  }
  if (shown.names.size() > key_entries_max) {
    key += fmt::format("and {} more", with_commas(shown.names.size() - key_entries_max));
  }
  return draw_cells(shown.cells, shown.labels.size(), look_of) + R"(<p class="key">)" + key +
         "</p>";
}

}  // namespace ganglion::frontend
