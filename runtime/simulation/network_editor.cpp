#include "simulation/network_editor.hpp"

#include "network/edits.hpp"
#include "population/fields.hpp"

namespace ganglion {

namespace {

/// Hooks may ask for edits whose own hooks ask for more, but not for ever.
constexpr std::size_t rounds_max = 100;

query::retire retire_those_gone(const network& before, const wired_network& after) {
  std::set<unit_ref> gone;
  for (std::size_t index = 0; index < before.layers().size(); ++index) {
    const layer& old = before.layers()[index];
    for (const std::uint32_t member : after.net().layers()[index].removed) {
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
  field_mover(const wired_network& before, const wired_network& after, const field_address& field)
      : before_(&before), after_(&after), field_(field) {}

  void move(const field_values& old, field_values& fresh) {
    if (field_.what >= field_address::kind::mailboxes) {
      // Rows differ in length, and a new unit's is empty.
      fresh.bytes = old.bytes;
      std::ranges::fill(std::ranges::copy(old.row_starts, fresh.row_starts.begin()).out,
                        fresh.row_starts.end(), old.row_starts.back());
      return;
    }
    const std::size_t size = old.element.size;
    for (const std::uint32_t member : after_->net().at(field_.layer).members()) {
      if (member >= before_->net().at(field_.layer).size) {
        break;
      }
      const std::byte* from = old.bytes.data() + old.row_starts[member] * size;
      std::byte* to = fresh.bytes.data() + fresh.row_starts[member] * size;
      const std::size_t length = old.row_starts[member + 1] - old.row_starts[member];
      const bool is_resized = fresh.row_starts[member + 1] - fresh.row_starts[member] != length;
      if (field_.what == field_address::kind::connections &&
          (is_resized || may_have_gained(member))) {
        move_connections(member, from, to);
      } else {
        std::copy_n(from, length * size, to);
      }
    }
  }

private:
  // The description's own projections only ever lose connections, and theirs are slow to list.
  bool may_have_gained(std::uint32_t member) {
    return std::ranges::any_of(after_->schema().at(field_.layer).projections_by_input[field_.index],
                               [&](projection_id id) {
                                 if (!after_->net().at(id).is_added) {
                                   return false;
                                 }
                                 after_->wirings()[index_of(id)]->connections_of(member, new_row_);
                                 return !new_row_.empty();
                               });
  }

  // A site's old projections are the first of its new ones, and ranks tell connections apart.
  void move_connections(std::uint32_t member, const std::byte* from, std::byte* to) {
    for (const projection_id id :
         before_->schema().at(field_.layer).projections_by_input[field_.index]) {
      if (before_->schema().at(id).shares_with) {
        continue;
      }
      before_->wirings()[index_of(id)]->connections_of(member, old_row_);
      after_->wirings()[index_of(id)]->connections_of(member, new_row_);
      for_each_survivor(old_row_, new_row_, [&](std::size_t was, std::size_t now) {
        std::copy_n(from + was * sizeof(float), sizeof(float), to + now * sizeof(float));
      });
      from += old_row_.size() * sizeof(float);
      to += new_row_.size() * sizeof(float);
    }
  }

  const wired_network* before_;
  const wired_network* after_;
  field_address field_;
  std::vector<connection> old_row_;
  std::vector<connection> new_row_;
};

std::vector<edit_request> collect_requests(deployment& net) {
  return net.ask(query::retire{std::make_shared<const std::set<unit_ref>>()}).requests;
}

}  // namespace

network_editor::network_editor(deployment& net) : net_(&net) {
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
  const revision before = net_->model().present();
  revision next = net_->prepare(edits, false);
  net_->come_to_rest();
  auto requests = net_->ask(retire_those_gone(before.net->net(), *next.net)).requests;
  std::vector<std::pair<named_field, field_values>> moving;
  for (const layer_id layer : next.layers_moved_since(before)) {
    for (const named_field& field : fields_of(before.net->schema(), layer)) {
      moving.emplace_back(field, net_->gather(layer, field.name));
    }
  }
  net_->adopt(std::move(next), edits);
  std::ranges::move(collect_requests(*net_), std::back_inserter(requests));
  for (const auto& [field, kept] : moving) {
    field_values fresh = net_->gather(field.address.layer, field.name);
    field_mover(*before.net, net_->model().wired(), field.address).move(kept, fresh);
    net_->assign(field.address.layer, field.name, std::move(fresh));
  }
  log_.insert(log_.end(), edits.begin(), edits.end());
  return requests;
}

void network_editor::rewind_to(const std::vector<edit::any>& edits) {
  if (!log_.empty() || !edits.empty()) {
    net_->adopt(net_->prepare(edits, true), edits);
    log_ = edits;
  }
}

}  // namespace ganglion
