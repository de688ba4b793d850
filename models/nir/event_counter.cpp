#include "nir/event_counter.hpp"

namespace ganglion::nir {

event_counter::event_counter(host& net, const std::vector<bool>& reads_late) {
  const network& whole = net.net();
  for (std::size_t index = 0; index < reads_late.size(); ++index) {
    const projection& each = whole.projections()[index];
    const layer_id from = std::get<channel::output>(whole.at(each.source)).layer;
    fan_outs& own = layers_[from];
    own.all.resize(whole.at(from).size);
    own.late.resize(own.all.size());
    // In a complete projection, the first target stands for all.
    const auto targets = static_cast<std::uint32_t>(whole.at(each.target).size);
    const std::uint32_t alike =
        std::holds_alternative<pattern::complete>(each.pattern) ? targets : 1;
    for (std::uint32_t target = 0; target < targets; target += alike) {
      for (const std::uint32_t source : net.sources_of(id_at<projection_id>(index), target)) {
        own.all[source] += alike;
        own.late[source] += reads_late[index] ? alike : 0;
      }
    }
  }
}

std::uint64_t event_counter::count(host& net) const {
  std::uint64_t events = 0;
  for (const auto& [layer, own] : layers_) {
    const field_values sent = net.gather(layer, "sent");
    const field_values last = net.gather(layer, "y");
    const std::span<const std::uint32_t> counts = sent.as<std::uint32_t>();
    const std::span<const float> outputs = last.as<float>();
    for (std::size_t member = 0; member < std::min(own.all.size(), counts.size()); ++member) {
      events += std::uint64_t{counts[member]} * own.all[member];
      events -= outputs[member] != 0 && counts[member] > 0 ? own.late[member] : 0;
    }
  }
  return events;
}

}  // namespace ganglion::nir
