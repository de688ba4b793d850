#include <fmt/format.h>

#include <ganglion/detail/routes.hpp>
#include <ganglion/detail/wording.hpp>

#include "report/figures.hpp"
#include "report/markup.hpp"

namespace ganglion::frontend {

namespace {

constexpr std::size_t drawn_nodes_max = 5000;
constexpr std::size_t numbered_nodes_max = 150;
constexpr double spacing = 60;

/// Both directions of a link.
struct link_load {
  std::uint64_t packets = 0;
  std::uint64_t bytes = 0;
};

class machine_drawing {
public:
  machine_drawing(const topology& nodes, const traffic& sent) : nodes_(&nodes) {
    for (const link joined : links(nodes)) {
      loads_[{joined.low, joined.high}] = {};
    }
    for (const link_traffic& used : sent.links) {
      link_load& load = loads_[std::minmax(used.from, used.to)];
      load.packets += used.packets;
      load.bytes += used.bytes;
      bytes_max_ = std::max(bytes_max_, static_cast<double>(load.bytes));
    }
  }

  std::string as_html() const {
    std::string shapes;
    // The busiest links go on top.
    std::vector<std::pair<ends, link_load>> by_load(loads_.begin(), loads_.end());
    std::ranges::stable_sort(by_load, {}, [](const auto& entry) { return entry.second.bytes; });
    for (const auto& [joined, load] : by_load) {
      shapes += draw_link(joined, load);
    }
    position least = place(node_id{0});
    position most = least;
    for (std::size_t index = 0; index < nodes_->node_count(); ++index) {
      const position at = place(id_at<node_id>(index));
      least = {std::min(least.x, at.x), std::min(least.y, at.y)};
      most = {std::max(most.x, at.x), std::max(most.y, at.y)};
      shapes += draw_node(id_at<node_id>(index));
    }
    constexpr double margin = 40;
    const double width = most.x - least.x + 2 * margin;
    return fmt::format(
               R"(<svg class="machine" viewBox="{:.0f} {:.0f} {:.0f} {:.0f}" style="max-width:{:.0f}px">{}</svg>)",
               least.x - margin, least.y - margin, width, most.y - least.y + 2 * margin,
               1.4 * width, shapes) +
           (bytes_max_ > 0 ? shade_legend("0 B", byte_size(bytes_max_)) : "");
  }

private:
  using ends = std::pair<node_id, node_id>;

  position place(node_id node) const {
    const position at = nodes_->locate(node);
    return {spacing * at.x, spacing * at.y};
  }

  std::string draw_link(ends joined, link_load load) const {
    const position from = place(joined.first);
    const position to = place(joined.second);
    const position span{to.x - from.x, to.y - from.y};
    const double length = std::hypot(span.x, span.y);
    // A long link along a row or a column bows out, or it would hide behind the short ones.
    const bool is_level = std::min(std::fabs(span.x), std::fabs(span.y)) < 1;
    const double bow = is_level && length > 1.5 * spacing ? 0.8 * spacing / length : 0;
    const double share = load.bytes > 0 ? static_cast<double>(load.bytes) / bytes_max_ : 0;
    return fmt::format(
        R"(<path d="M{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}" {}><title>{} to {}: {}, {}</title></path>)",
        from.x, from.y, from.x + span.x / 2 + bow * span.y, from.y + span.y / 2 - bow * span.x,
        to.x, to.y,
        load.bytes > 0
            ? fmt::format(R"(stroke="{}" stroke-width="{:.1f}")", shade(share).css(), 3 + 3 * share)
            : R"(class="idle")",
        nodes_->label(joined.first), nodes_->label(joined.second), counted(load.packets, "packet"),
        byte_size(static_cast<double>(load.bytes)));
  }

  std::string draw_node(node_id node) const {
    const position at = place(node);
    const bool is_numbered = nodes_->node_count() <= numbered_nodes_max;
    const auto* circle =
        nodes_->has_failed(node) ? R"(<circle class="failed" r="13"/>)" : R"(<circle r="13"/>)";
    return fmt::format(
        R"svg(<g transform="translate({:.1f} {:.1f})"><title>{}, address {}</title>{}{}</g>)svg",
        at.x, at.y, nodes_->label(node), escape(nodes_->address(node)),
        nodes_->is_pe(node) ? circle : R"(<rect x="-13" y="-13" width="26" height="26"/>)",
        is_numbered ? fmt::format("<text>{}</text>", index_of(node)) : "");
  }

  const topology* nodes_;
  std::map<ends, link_load> loads_;
  double bytes_max_ = 0;
};

}  // namespace

std::string draw(const topology& nodes, const traffic& sent) {
  if (nodes.node_count() > drawn_nodes_max) {
    return fmt::format("<p>A machine of more than {} nodes is not drawn.</p>",
                       with_commas(drawn_nodes_max));
  }
  return machine_drawing(nodes, sent).as_html();
}

}  // namespace ganglion::frontend
