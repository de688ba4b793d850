#include <numeric>

#include <ganglion/scan.hpp>

#include "matrices.hpp"
#include "recurrent/scheme.hpp"

namespace ganglion {

namespace {

/// Where the cells of each unit and connection lie.
struct cell_order {
  cell_order(std::size_t unit_count, const matrix& connections) : units(unit_count) {
    std::vector<std::uint32_t> fan_ins(unit_count);
    std::vector<std::uint32_t> fan_outs(unit_count);
    for (std::size_t row = 0; row < connections.rows; ++row) {
      ++fan_outs[static_cast<std::size_t>(connections.row(row)[0])];
      ++fan_ins[static_cast<std::size_t>(connections.row(row)[1])];
    }
    for (std::size_t unit = 0; unit < unit_count; ++unit) {
      units[unit] = count + fan_ins[unit];
      into_units.push_back({count, units[unit]});
      out_of_units.push_back({units[unit], units[unit] + fan_outs[unit]});
      count = out_of_units.back().last + 1;
    }
    for (std::size_t row = 0; row < connections.rows; ++row) {
      const auto source = static_cast<std::size_t>(connections.row(row)[0]);
      const auto target = static_cast<std::size_t>(connections.row(row)[1]);
      sends.push_back(
          {out_of_units[source].last + 1 - fan_outs[source]--, units[target] - fan_ins[target]--});
    }
  }

  std::uint32_t count = 0;
  std::vector<std::uint32_t> units;
  std::vector<scan_segment> into_units;    ///< A unit's fan-in cells, and then itself.
  std::vector<scan_segment> out_of_units;  ///< A unit, and then its fan-out cells.
  std::vector<pattern::edge> sends;  ///< By connection: from its fan-out cell to its fan-in cell.
};

template <class Pair>
std::vector<Pair> reversed(std::vector<Pair> pairs) {
  for (auto& [one, other] : pairs) {
    std::swap(one, other);
  }
  return pairs;
}

class scan_scheme final : public recurrent_scheme {
public:
  scan_scheme(const slab_layout& layout, setting unit_keys, std::size_t lanes,
              const matrix& connections, std::size_t stages_min)
      : layout_(&layout),
        connections_(connections),
        cells_(std::reduce(layout.slabs.begin(), layout.slabs.end()), connections),
        stages_(std::max({stages_min, scan_stages_for(cells_.into_units),
                          scan_stages_for(cells_.out_of_units)})) {
    network& net = wired_.description;
    unit_keys.set("stages", stages_);
    net.add({"cells", "scan_cell", cells_.count, std::move(unit_keys), list_roles()});
    wired_.unrest = {net.reduce(net.output(layer, "unrest"), "greatest_unrest")};
    wired_.inputs = feed_slab("given", layout.input_slab);
    wired_.targets = feed_slab("target", layout.output_slab);
    net.connect(
        {net.output(layer, "product"), layer, "from_fan_out", pattern::edges::of(cells_.sends)});
    net.connect({net.output(layer, "target_error"), layer, "from_fan_in",
                 pattern::edges::of(reversed(cells_.sends))});
    add_scan(activity_, "copy activity", "spread activity", cells_.out_of_units);
    activity_.push_back({{layer, "weigh activity"}});
    add_scan(activity_, "add activity", "sum activity", cells_.into_units);
    add_scan(error_, "copy error", "spread error", reversed(cells_.into_units));
    error_.push_back({{layer, "send error"}});
    add_scan(error_, "weigh error", "sum error", reversed(cells_.out_of_units));
    net.reserve_lanes(lanes);
  }

  const wired_net& wired() const override { return wired_; }

  std::vector<phase> phases_of(recurrent_pass pass) const override {
    if (pass == recurrent_pass::learn) {
      return {{{layer, "coast"}}, {{layer, "add up"}}, {{layer, "ascend"}}};
    }
    constexpr std::array last{"start",   "relax",       "relax master", "check",
                              "compare", "relax error", "check error"};
    std::vector<phase> phases;
    if (pass != recurrent_pass::start && pass != recurrent_pass::compare) {
      phases = pass < recurrent_pass::compare ? activity_ : error_;
    }
    phases.push_back({{layer, last.at(index_of(pass))}});
    return phases;
  }

  matrix read_outputs(host& net, std::string_view field) const override {
    const matrix all = gather_matrix(net, layer, field);
    matrix outputs{layout_->outputs(), all.cols};
    for (const std::uint32_t cell : cells_of(layout_->output_slab)) {
      outputs.values.insert(outputs.values.end(), all.row(cell).begin(), all.row(cell).end());
    }
    return transposed(outputs);
  }

  matrix read_weights(host& net) const override {
    const matrix weights = gather_matrix(net, layer, "weight");
    matrix table = connections_;
    for (std::size_t row = 0; row < table.rows; ++row) {
      table.values[3 * row + 2] = weights.values[cells_.sends[row].source];
    }
    return table;
  }

  void add_results(findings& found, const host& net) const override {
    const std::size_t ratio = virtual_ratio(cells_.count, net.actors().working_pes);
    found.results.push_back({"virtual_processors", std::int64_t{cells_.count}});
    found.results.push_back({"vp_ratio", static_cast<std::int64_t>(ratio)});
  }

private:
  static constexpr layer_id layer{0};

  std::span<const std::uint32_t> cells_of(std::size_t slab) const {
    return std::span(cells_.units).subspan(layout_->first_units()[slab], layout_->slabs[slab]);
  }

  std::map<std::string, value_source> list_roles() const {
    std::map<std::string, std::vector<float>> fields;
    const auto set = [&](const char* name, std::uint32_t cell, float value) {
      fields.try_emplace(name, cells_.count).first->second[cell] = value;
    };
    for (std::size_t slab = 0; slab < layout_->slabs.size(); ++slab) {
      for (const std::uint32_t cell : cells_of(slab)) {
        set("is_unit", cell, 1);
        set("is_visible", cell, layout_->is_memory && slab == layout_->input_slab ? 1 : 0);
        set("is_output", cell, slab == layout_->output_slab ? 1 : 0);
        set("hears_errors", cell, layout_->hears_errors(slab) ? 1 : 0);
      }
    }
    for (std::size_t row = 0; row < connections_.rows; ++row) {
      set("weight", cells_.sends[row].source, connections_.row(row)[2]);
      set("is_fan_in", cells_.sends[row].target, 1);
    }
    std::map<std::string, value_source> initial;
    for (auto& [name, values] : fields) {
      initial[name] = list_of(std::move(values));
    }
    return initial;
  }

  channel_id feed_slab(const std::string& site, std::size_t slab) {
    std::vector<pattern::edge> edges;
    for (const std::uint32_t cell : cells_of(slab)) {
      edges.push_back({static_cast<std::uint32_t>(edges.size()), cell});
    }
    const channel_id feed = wired_.description.feed<float>(site, edges.size());
    wired_.description.connect({feed, layer, site, pattern::edges::of(std::move(edges))});
    return feed;
  }

  void add_scan(std::vector<phase>& phases, const std::string& starter, const std::string& name,
                const std::vector<scan_segment>& segments) {
    phases.push_back({{layer, starter}});
    std::ranges::move(connect_scan(wired_.description, layer, name, stages_, segments),
                      std::back_inserter(phases));
  }

  const slab_layout* layout_;
  matrix connections_;
  cell_order cells_;
  std::size_t stages_;
  wired_net wired_;
  std::vector<phase> activity_;  ///< All of a pass but its last phase.
  std::vector<phase> error_;
};

}  // namespace

std::unique_ptr<recurrent_scheme> make_scan_scheme(const slab_layout& layout,
                                                   const setting& unit_keys, std::size_t lanes,
                                                   const matrix& connections,
                                                   std::size_t stages_min) {
  return std::make_unique<scan_scheme>(layout, unit_keys, lanes, connections, stages_min);
}

}  // namespace ganglion
