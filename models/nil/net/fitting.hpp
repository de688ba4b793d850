#pragma once

#include <map>

#include "nil/compiler/function.hpp"
#include "nil/net/node_builder.hpp"

namespace ganglion::nil {

/// The value of each dimension, by its cell. Throws `run_error`, at the place in `origin`, unless
/// the lists of `request` suit the header of `type`.
std::map<std::uint32_t, std::size_t> fit_lists(const node_request& request, const function& type,
                                               const source& origin);

}  // namespace ganglion::nil
