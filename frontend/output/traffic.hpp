#pragma once

// Packets and what they cost, for programs and for people.

#include <ganglion/host.hpp>

#include "output/fact.hpp"
#include "output/json.hpp"

namespace ganglion::frontend {

json traffic_json(const traffic& sent);
std::vector<fact> describe(const traffic& sent, const topology& nodes, bool is_spiking = false);

/// The share of the simulated time in which a link was busy.
double use_of(const link_traffic& link, const bill& cost);

}  // namespace ganglion::frontend
