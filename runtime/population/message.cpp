#include <ganglion/message.hpp>

#include <algorithm>

namespace ganglion {

addresses::addresses(unit_type* owner)
    : definition_(&owner->definition()), reference_(definition_->layer_references.size()) {
  owner->definition().layer_references.emplace_back();
  owner->definition().may_send = true;
}

addresses::addresses(unit_type* owner, std::string_view key, std::string_view help)
    : addresses(owner) {
  if (const setting* name = owner->keys().required(key, help, "a layer's name")) {
    owner->definition().layer_references.back() = *name;
  }
}

address addresses::operator[](std::size_t member) const {
  return {layer(), static_cast<std::uint32_t>(std::min<std::size_t>(member, UINT32_MAX - 1))};
}

bool addresses::has(std::size_t member) const {
  return member < size() &&
         !definition_->net->at(layer()).removed.contains(static_cast<std::uint32_t>(member));
}

receivers::receivers(std::span<const address> several) : several_(std::in_place) {
  std::vector<address> sorted(several.begin(), several.end());
  std::ranges::sort(sorted);
  for (const address each : sorted) {
    if (!several_->empty() && several_->back().layer == each.layer &&
        each.member <= several_->back().end) {
      several_->back().end = each.member + 1;
    } else {
      several_->push_back(address_range::only(each));
    }
  }
}

receivers::receivers(const addresses& all) : several_(std::in_place) {
  const layer& whole = all.definition_->net->at(all.layer());
  std::uint32_t first = 0;
  const auto add_up_to = [&](std::uint32_t end) {
    if (first < end) {
      several_->push_back({all.layer(), first, end});
    }
    first = end + 1;
  };
  std::ranges::for_each(whole.removed, add_up_to);
  add_up_to(static_cast<std::uint32_t>(whole.size));
}

timer::timer(unit_type* owner, std::string name, std::uint64_t first_steps)
    : definition_(&owner->definition()), index_(definition_->timers.size()) {
  owner->definition().timers.push_back({std::move(name), first_steps});
}

process_builder& process_builder::when_due(const timer& awaited) {
  process_->handlers.push_back({event_handler::event::timer, awaited.index()});
  process_->waits_for_an_event = true;
  return *this;
}

}  // namespace ganglion
