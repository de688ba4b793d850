#include "output/slots.hpp"

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

namespace ganglion::cli {

json slots_json(const slot_routes& slots) {
  json paths = json::array();
  for (const unit_path& each : slots.paths) {
    paths.push_back({{"from", each.source},
                     {"to", each.target},
                     {"start", each.path.start},
                     {"nodes", each.path.nodes}});
  }
  return {{"time_quantum", slots.time_quantum},
          {"placement", slots.placement},
          {"paths", std::move(paths)}};
}

fact describe(const slot_routes& slots) {
  std::size_t hops = 0;
  for (const unit_path& each : slots.paths) {
    hops += each.path.nodes.size() - 1;
  }
  return {"slots",
          fmt::format("a time quantum of {}; {} of {} in all", with_commas(slots.time_quantum),
                      counted(slots.paths.size(), "path"), counted(hops, "hop"))};
}

}  // namespace ganglion::cli
