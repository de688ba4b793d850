#include <fmt/format.h>

#include "matrices.hpp"
#include "recurrent/scheme.hpp"

namespace ganglion {

namespace {

class slab_scheme final : public recurrent_scheme {
public:
  slab_scheme(const slab_layout& layout, const setting& unit_keys, std::size_t lanes)
      : layout_(&layout) {
    network& net = wired_.description;
    for (std::size_t slab = 0; slab < layout.slabs.size(); ++slab) {
      setting keys = unit_keys;
      keys.set("visible", layout.is_memory && slab == layout.input_slab);
      keys.set("output", slab == layout.output_slab);
      const layer_id added =
          net.add({fmt::format("slab {}", slab), "recurrent", layout.slabs[slab], keys});
      wired_.unrest.push_back(net.reduce(net.output(added, "unrest"), "greatest_unrest"));
    }
    wired_.inputs = net.feed<float>("input", layout.inputs());
    wired_.targets = net.feed<float>("target", layout.outputs());
    net.connect(
        {wired_.inputs, id_at<layer_id>(layout.input_slab), "given", pattern::one_to_one{}});
    net.connect(
        {wired_.targets, id_at<layer_id>(layout.output_slab), "target", pattern::one_to_one{}});

    for (const slab_layout::bundle& each : layout.bundles) {
      const auto to = id_at<layer_id>(each.to);
      const auto from = id_at<layer_id>(each.from);
      projection forward{net.output(from, "z"), to, "in", pattern::complete{}, uniform{-0.5, 0.5}};
      if (each.percent < 100) {
        forward.pattern = pattern::chance{each.percent / 100};
      }
      bundles_.push_back(net.connect(std::move(forward)));
      if (layout.hears_errors(each.from)) {
        net.connect({net.output(to, "y"), from, "back", pattern::mirror{bundles_.back()}});
      }
    }
    net.reserve_lanes(lanes);
  }

  const wired_net& wired() const override { return wired_; }

  std::vector<phase> phases_of(recurrent_pass pass) const override {
    constexpr std::array processes{"start",   "relax",       "relax",       "check",
                                   "compare", "relax error", "check error", "learn"};
    phase turns;
    for (std::size_t slab = 0; slab < layout_->slabs.size(); ++slab) {
      turns.push_back({id_at<layer_id>(slab), processes.at(index_of(pass))});
    }
    if (pass == recurrent_pass::relax_master) {
      turns[layout_->input_slab].process = "relax held";
    }
    return {turns};
  }

  matrix read_outputs(host& net, std::string_view field) const override {
    return transposed(gather_matrix(net, id_at<layer_id>(layout_->output_slab), field));
  }

  matrix read_weights(host& net) const override {
    const std::vector<std::size_t> first_units = layout_->first_units();
    matrix table{0, 3};
    for (std::size_t slab = 0; slab < first_units.size(); ++slab) {
      const field_values gathered = net.gather(id_at<layer_id>(slab), "in.weights");
      auto weight = gathered.as<float>().begin();
      for (std::uint32_t member = 0; member < layout_->slabs[slab]; ++member) {
        for (std::size_t index = 0; index < bundles_.size(); ++index) {
          const slab_layout::bundle& each = layout_->bundles[index];
          for (const std::uint32_t source : each.to == slab
                                                ? net.sources_of(bundles_[index], member)
                                                : std::vector<std::uint32_t>()) {
            table.values.insert(table.values.end(),
                                {static_cast<float>(first_units[each.from] + source),
                                 static_cast<float>(first_units[slab] + member), *weight++});
            ++table.rows;
          }
        }
      }
    }
    return table;
  }

private:
  const slab_layout* layout_;
  wired_net wired_;
  std::vector<projection_id> bundles_;
};

}  // namespace

std::unique_ptr<recurrent_scheme> make_slab_scheme(const slab_layout& layout,
                                                   const setting& unit_keys, std::size_t lanes) {
  return std::make_unique<slab_scheme>(layout, unit_keys, lanes);
}

}  // namespace ganglion
