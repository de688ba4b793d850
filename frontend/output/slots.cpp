#include "output/slots.hpp"

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

namespace ganglion::frontend {

json slots_json(const slot_routes& slots) {
  json paths = json::array();
  for (const unit_path& each : slots.paths) {
    paths.push_back({{"from", each.source},
                     {"to", each.target},
                     {"start", each.path.start},
                     {"nodes", each.path.nodes}});
  }
  return {{"time_quantum", slots.time_quantum},
          {"use", slots.use()},
          {"placement", slots.placement},
          {"paths", std::move(paths)}};
}

fact describe(const slot_routes& slots) {
  return {"slots",
          fmt::format("a time quantum of {}; {} of {} in all, which use {:.3g}% of the slots",
                      with_commas(slots.time_quantum), counted(slots.paths.size(), "path"),
                      counted(slots.hops(), "hop"), 100 * slots.use())};
}

}  // namespace ganglion::frontend
