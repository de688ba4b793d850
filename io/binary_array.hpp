#pragma once

#include <ganglion/io/formats.hpp>

namespace ganglion {

/// What the header of an IDX or .npy file promises.
struct array_header {
  char kind = 'f';  ///< 'f' for floats, 'i' for signed and 'u' for unsigned integers.
  std::size_t value_bytes = 4;
  bool is_big_endian = false;
  bool is_column_major = false;
  std::vector<std::size_t> dimensions;  ///< The first counts the rows.
};

bool is_readable_type(char kind, std::size_t value_bytes);

/// Reads the values, which must be all that is left of the file.
std::unique_ptr<table> read_array(input_file& file, const array_header& header);

}  // namespace ganglion
