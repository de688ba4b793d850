#include "fabric/controller_client.hpp"

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

namespace ganglion {

namespace {

constexpr std::size_t held_packets_max = std::size_t{1} << 20U;

std::int64_t count_deliveries(const packet_at_controller& whole) {
  std::size_t count = 0;
  for (const packet_part& part : *whole.parts) {
    count += count_nodes(common_ranges(part.targets, whole.targets));
  }
  return static_cast<std::int64_t>(count);
}

routed_packet at_controller(packet_at_controller contents, const partitioned_model& model) {
  return routed_packet(
      std::make_shared<const packet_in_transit>(packet_in_transit{std::move(contents), &model}));
}

}  // namespace

controller_client::controller_client(const partitioned_model& model, node& owner)
    : model_(&model), owner_(&owner) {
  start_anew();
}

void controller_client::start_anew() {
  const controller_description& description = model_->controllers().description();
  instance_.emplace(model_->types(), description.type, keys_.emplace(description.parameters));
  own().node = owner_->id();
  own().level = model_->nodes().level(owner_->id());
  deliveries_owed_ = 0;
  has_heard_from_below_ = false;
}

void controller_client::receive(packet&& item) {
  if (auto* given = std::get_if<content::commanded>(&item.content)) {
    commands_.push_back(std::move(*given));
  } else if (auto* due = std::get_if<content::due_count>(&item.content)) {
    due_.emplace(item.tick, std::move(*due));
  } else if (const auto* stage = std::get_if<content::leg>(&item.content)) {
    arrived_[stage->round].push_back(std::move(item));
  }
}

void controller_client::advance() {
  for (const content::commanded& given : std::exchange(commands_, {})) {
    owner_->collect(given.serial, carry_out(*given.command));
  }
  while (due_ && arrived_[due_->second.round].size() == due_->second.at(owner_->id())) {
    take_round();
  }
}

void controller_client::take_round() {
  const auto [tick, due] = *std::exchange(due_, std::nullopt);
  packet_batch legs = std::exchange(arrived_[due.round], {});
  std::ranges::stable_sort(legs, {}, &packet::source);
  if (job_trace* log = owner_->job_trace_for(due.is_of_traffic)) {
    log->received(tick, legs.size(), due.round);
  }
  const std::size_t held_before = own().held.size();
  has_heard_from_below_ |= see(legs, tick);
  // What the PEs send reaches level n in round n - 1, unless a fault makes it go round.
  const std::uint32_t round = due.round + 1;
  const bool has_cause =
      has_heard_from_below_ || own().held.size() > (round == own().level ? 0 : held_before);
  if (round >= own().level && has_cause) {
    end_tick();
  }
  send(round, due.is_of_traffic);
  require_promise_kept(round >= own().level);
  owner_->close_round(tick, {round, due.is_of_traffic, may_release()});
}

void controller_client::begin(timed_turn& turn) {
  const std::size_t held_before = own().held.size();
  has_heard_from_below_ |= see(turn.packets, turn.tick);
  turn.holds_another = own().held.size() > held_before;
  if (turn.ends_tick && (has_heard_from_below_ || !own().held.empty())) {
    end_tick();
  }
  send(1, turn.command.counts != accounting_level::nothing);
  require_promise_kept(turn.ends_tick || !own().on_tick_end);
  turn.outlook.needs_turns = may_release();
  owner_->end_timed_turn();
}

template <class Call>
void controller_client::call_own(const Call& call) {
  const auto type = [&] { return excerpt(model_->controllers().description().type); };
  try {
    call();
  } catch (...) {
    rethrow_naming("a handler of the controller type " + type());
  }
  if (own().held.size() > held_packets_max) {
    throw run_error(fmt::format("the controller type {} holds more than {}; forward or drop some",
                                type(), counted(held_packets_max, "packet")));
  }
}

bool controller_client::see(const packet_batch& legs, std::uint64_t tick) {
  own().tick = tick;
  bool is_any_from_below = false;
  for (const packet& item : legs) {
    const auto& stage = std::get<content::leg>(item.content);
    const routed_packet seen = at_controller(
        {item.source, model_->nodes().level(item.source) < own().level, false, stage.parts,
         std::ranges::lower_bound(*stage.onward, owner_->id(), {}, &onward_targets::controller)
             ->targets},
        *model_);
    is_any_from_below |= seen.is_from_below();
    deliveries_owed_ += own().changes_no_result ? count_deliveries(seen.contents()) : 0;
    call_own([&] { own().on_packet(seen); });
  }
  return is_any_from_below;
}

void controller_client::end_tick() {
  has_heard_from_below_ = false;
  if (own().on_tick_end) {
    call_own(own().on_tick_end);
  }
}

void controller_client::send(std::uint32_t round, bool is_traffic) {
  for (const routed_packet& each : std::exchange(own().forwarded, {})) {
    const packet_in_transit& whole = each.contents();
    deliveries_owed_ -= own().changes_no_result ? count_deliveries(whole) : 0;
    packet next = make_leg(model_->nodes(), owner_->id(), whole.targets, whole.parts);
    next.tick = own().tick;
    next.is_traffic = is_traffic;
    std::get<content::leg>(next.content).round = round;
    std::get<content::leg>(next.content).is_relayed = !whole.is_new;
    owner_->post_directly(std::move(next));
  }
}

void controller_client::require_promise_kept(bool has_ended_tick) const {
  if (own().changes_no_result && has_ended_tick && (deliveries_owed_ != 0 || !own().held.empty())) {
    throw run_error(fmt::format(
        "the controller type {} says that it changes no result, but in tick {} it has {} a packet",
        excerpt(model_->controllers().description().type), own().tick,
        !own().held.empty()    ? "held on to"
        : deliveries_owed_ > 0 ? "dropped"
                               : "doubled"));
  }
}

reply controller_client::carry_out(const host_command::any& given) {
  reply result;
  if (const auto* steps = std::get_if<host_command::run>(&given)) {
    // Outputs that are only on their way up are the timekeeper's to judge.
    result.is_unsettled = steps->program->kind == program_kind::inspection && may_release() &&
                          std::ranges::any_of(own().held, [&](const routed_packet& each) {
                            return !own().changes_no_result || has_message(*each.contents().parts);
                          });
  } else if (std::holds_alternative<host_command::save_nodes>(given)) {
    save(result);
  } else if (const auto* saved = std::get_if<host_command::load_nodes>(&given)) {
    start_anew();
    if (const auto found = saved->nodes.find(owner_->id()); found != saved->nodes.end()) {
      load(*found->second);
    }
  } else if (const auto* asked = std::get_if<host_command::ask>(&given)) {
    if (std::holds_alternative<query::reset>(asked->question)) {
      start_anew();
    } else if (std::holds_alternative<query::retire>(asked->question) ||
               std::holds_alternative<query::set_lanes>(asked->question)) {
      prepare_for_edits();
    }
  }
  return result;
}

template <class Change>
void controller_client::change_held(Change change) {
  for (const routed_packet& each : std::exchange(own().held, {})) {
    packet_at_controller whole = static_cast<const packet_at_controller&>(each.contents());
    std::vector<packet_part> parts;
    std::vector<node_range> targets;
    for (packet_part part : *whole.parts) {
      part.targets = common_ranges(part.targets, whole.targets);
      change(part);
      if (!part.targets.empty()) {
        targets.insert(targets.end(), part.targets.begin(), part.targets.end());
        parts.push_back(std::move(part));
      }
    }
    if (!parts.empty()) {
      whole.parts = std::make_shared<const std::vector<packet_part>>(std::move(parts));
      whole.targets = merge_ranges(std::move(targets));
      own().held.push_back(at_controller(std::move(whole), *model_));
    }
  }
}

// Outputs were cut to fit their readers as they were, and are all posted again. A message keeps
// only the receivers that it has yet to reach, since those may move.
void controller_client::prepare_for_edits() {
  change_held([&](packet_part& part) {
    auto* letter = std::get_if<content::message>(&part.content);
    if (letter == nullptr) {
      return part.targets.clear();
    }
    std::vector<address> left;
    for (const address_range each : letter->sent->receivers) {
      for (std::uint32_t member = each.first; member < each.end; ++member) {
        if (!model_->net().at(each.layer).removed.contains(member) &&
            holds(part.targets, model_->owner(each.layer, member))) {
          left.push_back({each.layer, member});
        }
      }
    }
    auto narrowed = std::make_shared<sent_message>(*letter->sent);
    const receivers rest(left);
    narrowed->receivers.assign(rest.ranges().begin(), rest.ranges().end());
    letter->sent = std::move(narrowed);
  });
}

void controller_client::release() {
  if (model_->present().is_restart) {
    return start_anew();
  }
  change_held([&](packet_part& part) {
    part.targets = holders_of(*model_, *std::get<content::message>(part.content).sent);
  });
}

void controller_client::save(reply& result) const {
  auto saved = std::make_shared<saved_node>();
  for (const controller_definition::variable& each : own().variables) {
    each.element.make_canonical(
        saved->variables.emplace_back(each.data, each.data + each.element.size));
  }
  for (const routed_packet& each : own().held) {
    saved->held.push_back(each.contents());
  }
  saved->has_heard_from_below = has_heard_from_below_;
  result.nodes[owner_->id()] = std::move(saved);
}

void controller_client::load(const saved_node& saved) {
  if (!std::ranges::equal(saved.variables, own().variables, {}, &std::vector<std::byte>::size,
                          [](const auto& each) { return each.element.size; })) {
    throw run_error(
        fmt::format("the saved variables of the controller type {} are not those that it has now",
                    excerpt(model_->controllers().description().type)));
  }
  for (std::size_t index = 0; index < saved.variables.size(); ++index) {
    std::ranges::copy(saved.variables[index], own().variables[index].data);
  }
  for (const packet_at_controller& each : saved.held) {
    own().held.push_back(at_controller(each, *model_));
    deliveries_owed_ += own().changes_no_result ? count_deliveries(each) : 0;
  }
  has_heard_from_below_ = saved.has_heard_from_below;
}

std::string controller_client::describe_wait() const {
  return due_ ? fmt::format("in tick {} for the packets of round {}", due_->first,
                            due_->second.round)
              : "";
}

}  // namespace ganglion
