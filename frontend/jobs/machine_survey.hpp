#pragma once

#include <ganglion/registry.hpp>

#include "output/fact.hpp"
#include "output/json.hpp"

namespace ganglion::frontend {

struct machine_request {
  std::vector<std::string> route_ends;  ///< Empty, or two nodes' numbers or addresses.
  std::optional<std::string> pattern;
  std::optional<std::uint64_t> bytes;  ///< Of each packet, along the route or in the pattern.
};

struct machine_survey {
  json figures;
  std::vector<fact> facts;
};

/// Of the machine that a run of these settings would use.
machine_survey survey_machine(const setting& settings, const machine_request& asked,
                              const registry& types);

}  // namespace ganglion::frontend
