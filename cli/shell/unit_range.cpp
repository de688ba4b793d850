#include "shell/unit_range.hpp"

#include <fmt/format.h>

#include <ganglion/detail/unit_choice.hpp>
#include <ganglion/detail/wording.hpp>

#include "shell/arguments.hpp"

namespace ganglion::frontend {

namespace {

unit_ref unit_with_id(const network& net, std::uint64_t id) {
  std::uint64_t first = 0;
  for (std::size_t index = 0; index < net.layers().size(); ++index) {
    const layer& each = net.layers()[index];
    const auto added =
        std::ranges::find(each.added, id, [](const added_unit& unit) { return index_of(unit.id); });
    if (added != each.added.end() || (id >= first && id - first < each.original_size())) {
      const std::size_t member = added != each.added.end()
                                     ? each.original_size() + (added - each.added.begin())
                                     : id - first;
      return {id_at<layer_id>(index), static_cast<std::uint32_t>(member)};
    }
    first += each.original_size();
  }
  throw input_error(fmt::format("no unit has the id {}", id));
}

unit_range those_left(const network& net, layer_id id, const slice& chosen) {
  const layer& whole = net.at(id);
  unit_range found{id};
  for (std::size_t position = 0; position < chosen.size(); ++position) {
    if (!whole.removed.contains(chosen.member_at(position))) {
      found.members.push_back(chosen.member_at(position));
    }
  }
  if (found.members.empty()) {
    throw input_error(
        fmt::format("these units of layer {} have been removed", excerpt(whole.name)));
  }
  return found;
}

}  // namespace

unit_range find_units(const network& net, const std::string& text) {
  const bool is_a_name = std::ranges::count(net.layers(), text, &layer::name) > 0;
  if (!is_a_name && text.find_first_not_of("0123456789") == std::string::npos) {
    const unit_ref unit = unit_with_id(net, read_count(text, "a unit's id"));
    return those_left(net, unit.layer, {unit.member, 1, 1});
  }
  const std::size_t bracket = text.ends_with(']') ? text.find('[') : std::string::npos;
  const layer_id id = net.layer_named(text.substr(0, bracket));
  if (bracket == std::string::npos) {
    return {id, net.at(id).members(), true};
  }
  const std::string inside = text.substr(bracket + 1, text.size() - bracket - 2);
  return those_left(net, id, choose_units(net.at(id), inside, lone_range::members));
}

}  // namespace ganglion::frontend
