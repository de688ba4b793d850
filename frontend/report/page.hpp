#pragma once

#include <ganglion/experiment.hpp>

namespace ganglion::frontend {

std::string report_page(const std::string& title, const experiment& trial,
                        const experiment_result& result);

}  // namespace ganglion::frontend
