#pragma once

#include <ganglion/findings.hpp>
#include <ganglion/io/output_file.hpp>

namespace ganglion::frontend {

/// In NumPy's format 1.0.
void write_npy(output_file& file, const named_array& array);

}  // namespace ganglion::frontend
