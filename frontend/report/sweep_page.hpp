#pragma once

#include "output/sweep_table.hpp"

namespace ganglion::frontend {

/// A plot of each figure that is shown, and the table.
std::string sweep_page(const std::string& title, const sweep_table& table);

}  // namespace ganglion::frontend
