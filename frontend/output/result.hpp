#pragma once

// A run's result, for programs and for people.

#include <ganglion/experiment.hpp>

#include "output/fact.hpp"
#include "output/json.hpp"

namespace ganglion::frontend {

json result_json(const experiment& trial, const experiment_result& result);
/// Without the lists of all PEs and links, which grow with the machine.
json brief_result(json result);
std::vector<fact> summarise(const experiment& trial, const experiment_result& result);

std::string describe(const topology& nodes);
std::string describe(const network_size& size);

}  // namespace ganglion::frontend
