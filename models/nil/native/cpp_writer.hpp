#pragma once

#include "nil/form/form.hpp"

namespace ganglion::nil {

/// A file of C++ that exports, for the nth function from 1, a list of `process_maker` named
/// `exported_name(n)`. Of the program's text only names are in it, and those only in comments.
std::string write_cpp(std::span<const form::function> functions);

std::string exported_name(std::size_t number);

}  // namespace ganglion::nil
