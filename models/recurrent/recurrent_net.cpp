#include "recurrent/recurrent_net.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <set>

#include "batches.hpp"
#include "matrices.hpp"

namespace ganglion {

namespace {

feeder feed_all(channel_id channel, const matrix& rows, std::size_t first, std::size_t count) {
  return feed_columns(channel, rows, {first, first + count},
                      [](auto, std::size_t lane) { return lane; });
}

void do_once(host& net, phase turns, std::vector<feeder> feeders = {}) {
  net.repeat({.phases = {std::move(turns)}, .feeders = std::move(feeders), .is_preparation = true},
             1);
}

}  // namespace

settling_rule::settling_rule(parameters& keys)
    : tolerance(keys.real("settle_tolerance",
                          "a net has settled when no unit would change by as much",
                          {.fallback = 0.001, .above = 0})),
      steps_between_checks(keys.count("check_every", "steps between two checks for that",
                                      {.fallback = 4, .min = 1})),
      steps_max(keys.count("settle_steps", "the most steps that one relaxation may take",
                           {.fallback = 1000, .min = 1})) {}

recurrent_net::recurrent_net(const slab_layout& layout, const setting& unit_keys,
                             settling_rule settling, timing pace, std::size_t lanes)
    : layout_(&layout), settling_(settling), pace_(pace) {
  for (std::size_t slab = 0; slab < layout.slabs.size(); ++slab) {
    setting keys = unit_keys;
    keys.set("visible", layout.is_memory && slab == layout.input_slab);
    keys.set("output", slab == layout.output_slab);
    const layer_id added =
        net_.add({fmt::format("slab {}", slab), "recurrent", layout.slabs[slab], keys});
    unrest_.push_back(net_.reduce(net_.output(added, "unrest"), "greatest_unrest"));
  }
  inputs_ = net_.feed<float>("input", layout.inputs());
  targets_ = net_.feed<float>("target", layout.outputs());
  net_.connect({inputs_, id_at<layer_id>(layout.input_slab), "given", pattern::one_to_one{}});
  net_.connect({targets_, id_at<layer_id>(layout.output_slab), "target", pattern::one_to_one{}});

  // Only a slab that has weights to learn needs to hear of errors.
  std::set<std::size_t> listeners;
  for (const slab_layout::bundle& each : layout.bundles) {
    listeners.insert(each.to);
  }
  if (layout.is_memory) {
    listeners.erase(layout.input_slab);
  }
  for (const slab_layout::bundle& each : layout.bundles) {
    const auto to = id_at<layer_id>(each.to);
    const auto from = id_at<layer_id>(each.from);
    projection forward{net_.output(from, "z"), to, "in", pattern::complete{}, uniform{-0.5, 0.5}};
    if (each.percent < 100) {
      forward.pattern = pattern::chance{each.percent / 100};
    }
    bundles_.push_back(net_.connect(std::move(forward)));
    if (listeners.contains(each.from)) {
      net_.connect({net_.output(to, "y"), from, "back", pattern::mirror{bundles_.back()}});
    }
  }
  net_.reserve_lanes(lanes);
}

phase recurrent_net::everyone(const std::string& process) const {
  phase turns;
  for (std::size_t slab = 0; slab < layout_->slabs.size(); ++slab) {
    turns.push_back({id_at<layer_id>(slab), process});
  }
  return turns;
}

bool recurrent_net::relax(host& net, phase turns, const std::string& check) {
  const plan step{{std::move(turns)}, pace_};
  float unrest = 0;
  plan checking{.phases = {everyone(check)}, .is_preparation = true};
  for (const channel_id slab : unrest_) {
    checking.watchers.push_back(watcher::of<float>(slab, [&](auto, std::span<const float> lanes) {
      unrest = std::max(unrest, std::ranges::max(lanes));
    }));
  }
  bool has_settled = false;
  for (std::size_t& done = relaxation_steps_; !has_settled && done < settling_.steps_max;) {
    done += net.repeat(step, std::min(settling_.steps_between_checks, settling_.steps_max - done));
    unrest = 0;
    net.repeat(checking, 1);
    has_settled = unrest < settling_.tolerance;
  }
  forget_relaxation();
  return has_settled;
}

bool recurrent_net::relax_activity(host& net, const matrix& rows, bool as_master) {
  net.set_lanes(rows.rows);
  do_once(net, everyone("start"), {feed_all(inputs_, rows, 0, layout_->inputs())});
  phase turns = everyone("relax");
  if (as_master) {
    turns[layout_->input_slab].process = "relax held";
  }
  return relax(net, std::move(turns), "check");
}

bool recurrent_net::relax_error(host& net, const matrix& rows) {
  do_once(net, everyone("compare"),
          {feed_all(targets_, rows, layout_->first_target(), layout_->outputs())});
  return relax(net, everyone("relax error"), "check error");
}

void recurrent_net::update_weights(host& net) const {
  do_once(net, everyone("learn"));
}

matrix recurrent_net::read_outputs(host& net, std::string_view field) const {
  return transposed(gather_matrix(net, id_at<layer_id>(layout_->output_slab), field));
}

matrix recurrent_net::read_weights(host& net) const {
  std::vector<std::size_t> first_units(layout_->slabs.size());
  std::exclusive_scan(layout_->slabs.begin(), layout_->slabs.end(), first_units.begin(),
                      std::size_t{0});
  matrix table{0, 3};
  for (std::size_t slab = 0; slab < first_units.size(); ++slab) {
    const field_values gathered = net.gather(id_at<layer_id>(slab), "in.weights");
    auto weight = gathered.as<float>().begin();
    for (std::uint32_t member = 0; member < layout_->slabs[slab]; ++member) {
      for (std::size_t index = 0; index < bundles_.size(); ++index) {
        const slab_layout::bundle& each = layout_->bundles[index];
        for (const std::uint32_t source : each.to == slab ? net.sources_of(bundles_[index], member)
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

}  // namespace ganglion
