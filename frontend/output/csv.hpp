#pragma once

#include <ganglion/findings.hpp>

namespace ganglion::frontend {

/// RFC 4180, in UTF-8. See `csv_cell`.
std::string as_csv(const named_table& table);

}  // namespace ganglion::frontend
