#include "pe/event_coding.hpp"

#include <bit>

namespace ganglion {

void code_as_events(content::posting& packed) {
  // By their bits, so that -0 arrives as it left.
  const std::span all(reinterpret_cast<const std::uint32_t*>(packed.values.data()),
                      packed.values.size() / sizeof(float));
  std::uint32_t events = 0;
  std::uint32_t spikes = 0;
  for (const std::uint32_t bits : all) {
    events += bits != 0 ? 1 : 0;
    spikes += bits == std::bit_cast<std::uint32_t>(1.0F) ? 1 : 0;
  }
  const std::size_t words = events == spikes ? events : std::size_t{2} * events;
  if (words >= all.size() || all.size() > UINT32_MAX) {
    return;
  }
  const payload coded(words * sizeof(std::uint32_t));
  auto* const places = reinterpret_cast<std::uint32_t*>(coded.data());
  // Without a branch, which would be mispredicted at each event.
  for (std::uint32_t place = 0, found = 0; found < events; ++place) {
    places[found] = place;
    found += all[place] != 0 ? 1 : 0;
  }
  for (std::size_t index = events; index < words; ++index) {
    places[index] = all[places[index - events]];
  }
  packed.coding = events == spikes ? value_coding::spikes : value_coding::events;
  packed.values = coded;
}

}  // namespace ganglion
