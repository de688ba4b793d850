#include <fmt/format.h>

#include <cmath>

#include <ganglion/detail/wording.hpp>

#include "report/figures.hpp"
#include "report/markup.hpp"

namespace ganglion::frontend {

namespace {

constexpr std::size_t drawn_paths_max = 2000;
constexpr std::size_t named_layers_max = 12;
constexpr double cell = 20;

/// Each path keeps to a side of its cells by its start, so that those on one link lie apart.
std::string draw_path(const topology& grid, const unit_path& shown, std::size_t time_quantum) {
  const double share = shown.path.start / static_cast<double>(time_quantum);
  const double aside = (share - 0.5) * 0.7 * cell;
  std::string line;
  position last = grid.locate(shown.path.nodes.front());
  for (const node_id node : shown.path.nodes) {
    const position at = grid.locate(node);
    const bool wraps = std::fabs(at.x - last.x) + std::fabs(at.y - last.y) > 1;
    line += fmt::format("{}{:.1f} {:.1f}", line.empty() || wraps ? 'M' : 'L', cell * at.x + aside,
                        cell * at.y + aside);
    last = at;
  }
  return fmt::format(
      R"(<path d="{}" stroke="{}"><title>Unit {} to {}, slots {} to {}</title></path>)", line,
      shade(0.15 + 0.85 * share).css(), index_of(shown.source), index_of(shown.target),
      shown.path.start, shown.path.end() - 1);
}

std::string draw_pe(const topology& grid, node_id pe, const colour& fill,
                    const std::string& title) {
  return fmt::format(R"(<circle cx="{}" cy="{}" r="7" fill="{}"><title>{}</title></circle>)",
                     cell * grid.locate(pe).x, cell * grid.locate(pe).y, fill.css(), escape(title));
}

/// A failed link gets a bar across it.
std::string draw_faults(const topology& grid, std::size_t cols) {
  std::string svg;
  for (std::size_t index = 0; index < grid.pe_count(); ++index) {
    const auto pe = id_at<node_id>(index);
    if (grid.has_failed(pe)) {
      svg += draw_pe(grid, pe, {0, 0, 0}, grid.label(pe) + " has failed");
      continue;
    }
    const position at = grid.locate(pe);
    const auto is_cut = [&](std::size_t other) {
      return other < grid.pe_count() && !grid.has_failed(id_at<node_id>(other)) &&
             std::ranges::count(grid.neighbours(pe), id_at<node_id>(other)) == 0;
    };
    if ((index + 1) % cols != 0 && is_cut(index + 1)) {
      svg += fmt::format(R"(<path class="cut" d="M{} {}v{}"/>)", cell * (at.x + 0.5),
                         cell * (at.y - 0.5), cell);
    }
    if (is_cut(index + cols)) {
      svg += fmt::format(R"(<path class="cut" d="M{} {}h{}"/>)", cell * (at.x - 0.5),
                         cell * (at.y + 0.5), cell);
    }
  }
  return svg;
}

}  // namespace

std::string draw(const topology& grid, const slot_routes& slots, const network& net) {
  const position corner = grid.locate(id_at<node_id>(grid.pe_count() - 1));
  const position size{cell * (corner.x + 1), cell * (corner.y + 1)};
  std::string svg = fmt::format(
      R"svg(<pattern id="pes" x="-{0}" y="-{0}" width="{1}" height="{1}" patternUnits="userSpaceOnUse">)svg"
      R"svg(<rect x="1" y="1" width="{2}" height="{2}" fill="#f1f3f6"/></pattern>)svg"
      R"svg(<rect x="-{0}" y="-{0}" width="{3}" height="{4}" fill="url(#pes)"/>)svg",
      cell / 2, cell, cell - 2, size.x, size.y);
  const std::size_t every = (slots.paths.size() + drawn_paths_max - 1) / drawn_paths_max;
  for (std::size_t index = 0; index < slots.paths.size(); index += every) {
    svg += draw_path(grid, slots.paths[index], slots.time_quantum);
  }
  std::string key;
  std::size_t unit = 0;
  for (std::size_t index = 0; index < net.layers().size(); ++index) {
    const layer& units = net.layers()[index];
    key += index < named_layers_max ? swatch(category(index), units.name) : "";
    for (const std::size_t end = unit + units.size; unit < end; ++unit) {
      if (const node_id pe = slots.placement[unit]; pe != nowhere) {
        svg += draw_pe(grid, pe, category(index),
                       fmt::format("Unit {} of {}, on {}", unit, units.name, grid.label(pe)));
      }
    }
  }
  svg += draw_faults(grid, static_cast<std::size_t>(corner.x) + 1);
  if (every > 1) {
    key += fmt::format("One path in {} is drawn.", every);
  }
  return fmt::format(
             R"(<svg class="slots" viewBox="-{0} -{0} {1} {2}" style="max-width:{3}px">{4}</svg><p class="key">{5}</p>)",
             cell / 2, size.x, size.y, 2.5 * size.x, svg, key) +
         shade_legend("starts in slot 0", with_commas(slots.time_quantum));
}

}  // namespace ganglion::frontend
