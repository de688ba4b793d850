#pragma once

#include "nil/form/form.hpp"

namespace ganglion::nil::ucl {

/// The assembly of a node's whole memory. Throws `input_error` for a constant that no word holds.
std::string write_assembly(const form::function& whole);

// Labels in it, by positions from 0.
std::string variable_label(std::size_t index);
std::string process_label(std::size_t index);

}  // namespace ganglion::nil::ucl
