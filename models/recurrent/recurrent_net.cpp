#include "recurrent/recurrent_net.hpp"

#include <algorithm>

#include "batches.hpp"

namespace ganglion {

namespace {

feeder feed_all(channel_id channel, const matrix& rows, std::size_t first, std::size_t count) {
  return feed_columns(channel, rows, {first, first + count},
                      [](auto, std::size_t lane) { return lane; });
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

void recurrent_net::do_once(host& net, recurrent_pass pass, std::vector<feeder> feeders) const {
  net.repeat(
      {.phases = scheme_->phases_of(pass), .feeders = std::move(feeders), .is_preparation = true},
      1);
}

bool recurrent_net::relax(host& net, recurrent_pass update, recurrent_pass check) {
  const plan step{scheme_->phases_of(update), pace_};
  float unrest = 0;
  plan checking{.phases = scheme_->phases_of(check), .is_preparation = true};
  for (const channel_id slab : scheme_->wired().unrest) {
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
  do_once(net, recurrent_pass::start,
          {feed_all(scheme_->wired().inputs, rows, 0, layout_->inputs())});
  return relax(net, as_master ? recurrent_pass::relax_master : recurrent_pass::relax,
               recurrent_pass::check);
}

bool recurrent_net::relax_error(host& net, const matrix& rows) {
  do_once(net, recurrent_pass::compare,
          {feed_all(scheme_->wired().targets, rows, layout_->first_target(), layout_->outputs())});
  return relax(net, recurrent_pass::relax_error, recurrent_pass::check_error);
}

void recurrent_net::update_weights(host& net) const {
  do_once(net, recurrent_pass::learn);
}

}  // namespace ganglion
