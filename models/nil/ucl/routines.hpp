#pragma once

#include <string>

namespace ganglion::nil::ucl {

/// The assembly of the routines and words that `program` names, and of those that they name.
std::string routines_for(std::string_view program);

}  // namespace ganglion::nil::ucl
