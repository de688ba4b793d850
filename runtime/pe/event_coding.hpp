#pragma once

// The values of an `event_output` in a packet.

#include "protocol/packet.hpp"

namespace ganglion {

/// Leaves a posting of floats with only those that are not 0, if that makes it smaller.
void code_as_events(content::posting& packed);

/// Calls `visit(place, value)` for each that such a posting holds.
template <class Visit>
void for_each_event(const content::posting& packed, Visit visit) {
  const bool has_values = packed.coding == value_coding::events;
  const std::size_t count = packed.values.size() / (has_values ? 8 : 4);
  const auto* places = reinterpret_cast<const std::uint32_t*>(packed.values.data());
  const auto* values = reinterpret_cast<const float*>(places + count);
  for (std::size_t index = 0; index < count; ++index) {
    visit(places[index], has_values ? values[index] : 1.0F);
  }
}

}  // namespace ganglion
