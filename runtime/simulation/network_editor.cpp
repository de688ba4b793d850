#include "simulation/network_editor.hpp"

#include "network/edits.hpp"
#include "population/fields.hpp"
#include "simulation/snapshots.hpp"

namespace ganglion {

namespace {

/// Hooks may ask for edits whose own hooks ask for more, but not for ever.
constexpr std::size_t rounds_max = 100;

std::size_t count_ids(const network& net) {
  std::size_t count = 0;
  for (const layer& each : net.layers()) {
    count += each.size;
  }
  return count;
}

query::retire retire_those_gone(const network& before, const network& after) {
  std::set<unit_ref> gone;
  for (std::size_t index = 0; index < before.layers().size(); ++index) {
    const layer& old = before.layers()[index];
    for (const std::uint32_t member : after.layers()[index].removed) {
      if (member < old.size && !old.removed.contains(member)) {
        gone.insert({id_at<layer_id>(index), member});
      }
    }
  }
  return {std::make_shared<const std::set<unit_ref>>(std::move(gone))};
}

/// Copies the values of one field that both nets have, from the old net's into the new one's.
class field_mover {
public:
  field_mover(const partitioned_model& before, const partitioned_model& after,
              const field_address& field)
      : before_(&before), after_(&after), field_(field) {}

  void move(const field_values& old, field_values& fresh) {
    const std::size_t size = old.element.size;
    for (const std::uint32_t member : after_->net().at(field_.layer).members()) {
      if (member >= before_->net().at(field_.layer).size) {
        break;
      }
      const std::byte* from = old.bytes.data() + old.row_starts[member] * size;
      std::byte* to = fresh.bytes.data() + fresh.row_starts[member] * size;
      if (field_.what == field_address::kind::connections) {
        move_connections(member, from, to);
      } else {
        std::copy_n(from, (old.row_starts[member + 1] - old.row_starts[member]) * size, to);
      }
    }
  }

private:
  // A site's old projections are the first of its new ones, and ranks tell connections apart.
  void move_connections(std::uint32_t member, const std::byte* from, std::byte* to) {
    for (const projection_id id :
         before_->schema().at(field_.layer).projections_by_input[field_.index]) {
      if (before_->schema().at(id).shares_with) {
        continue;
      }
      before_->wiring(id).connections_of(member, old_row_);
      after_->wiring(id).connections_of(member, new_row_);
      for (std::size_t was = 0, now = 0; was < old_row_.size() && now < new_row_.size(); ++was) {
        if (old_row_[was].rank == new_row_[now].rank) {
          std::copy_n(from + was * sizeof(float), sizeof(float), to + now++ * sizeof(float));
        }
      }
      from += old_row_.size() * sizeof(float);
      to += new_row_.size() * sizeof(float);
    }
  }

  const partitioned_model* before_;
  const partitioned_model* after_;
  field_address field_;
  std::vector<connection> old_row_;
  std::vector<connection> new_row_;
};

std::vector<edit_request> collect_requests(deployment& net) {
  return net.ask(query::retire{std::make_shared<const std::set<unit_ref>>()}).requests;
}

}  // namespace

network_editor::network_editor(deployment& net) : net_(&net), original_(net.model().net()) {
  const schema& types = net.model().schema();
  for (std::size_t layer = 0; layer < types.layer_count(); ++layer) {
    if (types.at(id_at<layer_id>(layer)).definition().edits_the_net) {
      grant(collect_requests(net));
      break;
    }
  }
}

void network_editor::apply(const std::vector<edit::any>& edits) {
  if (!edits.empty()) {
    grant(apply_round(edits));
  }
}

void network_editor::grant(std::vector<edit_request> requests) {
  try {
    for (std::size_t round = 0; !requests.empty(); ++round) {
      if (round == rounds_max) {
        throw input_error(fmt::format("hooks still ask for more after {} rounds", rounds_max));
      }
      requests = apply_round(settle_requests(std::move(requests), net_->model().net()));
    }
  } catch (const input_error& error) {
    throw run_error(fmt::format("after step {}, a unit asked for an edit that cannot be made: {}",
                                net_->position().steps, error.what()));
  }
}

std::vector<edit_request> network_editor::apply_round(const std::vector<edit::any>& edits) {
  const network& present = net_->model().net();
  auto planned = net_->draw_up(edited(present, net_->model().schema(), edits), count_ids(present));
  auto requests = net_->ask(retire_those_gone(present, planned->net())).requests;
  snapshot state = save_state(*net_);

  const auto before = net_->rebuild(std::move(planned));
  std::ranges::move(collect_requests(*net_), std::back_inserter(requests));
  net_->set_lanes(state.lanes);
  for (std::size_t index = 0; index < state.layers.size(); ++index) {
    const auto layer = id_at<layer_id>(index);
    for (const named_field& field : fields_of(net_->model().schema(), layer)) {
      field_values fresh = net_->gather(layer, field.name);
      field_values& kept = state.layers[index].at(field.name);
      field_mover(*before, net_->model(), field.address).move(kept, fresh);
      kept = std::move(fresh);
    }
  }
  restore_state(*net_, state);
  log_.insert(log_.end(), edits.begin(), edits.end());
  return requests;
}

void network_editor::rewind_to(const std::vector<edit::any>& edits) {
  if (!log_.empty() || !edits.empty()) {
    net_->rebuild(net_->draw_up(edited(original_, net_->model().schema(), edits), SIZE_MAX));
    log_ = edits;
  }
}

}  // namespace ganglion
