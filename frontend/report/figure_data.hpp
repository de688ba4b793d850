#pragma once

#include <ganglion/findings.hpp>

#include "output/json.hpp"

namespace ganglion::frontend {

/// A model's figures, as the viewer takes them.
json figures_json(const std::vector<titled_figure>& figures);

}  // namespace ganglion::frontend
