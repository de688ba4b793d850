#include "protocol/packet.hpp"

namespace ganglion {

packet_load load_of(const packet& item) {
  if (const auto* train = std::get_if<content::fed>(&item.content)) {
    return {train->channel, packet_header_bytes + train->values.size() / train->steps, train->steps,
            train->ticks_per_step};
  }
  return std::visit(
      [](const auto& content) {
        packet_load load{.bytes = packet_header_bytes};
        if constexpr (requires { content.values; }) {
          load = {content.channel, packet_header_bytes + content.values.size()};
        }
        if constexpr (requires { content.positions; }) {
          load.bytes += content.positions ? content.positions->size() * sizeof(std::uint32_t) : 0;
        }
        return load;
      },
      item.content);
}

}  // namespace ganglion
