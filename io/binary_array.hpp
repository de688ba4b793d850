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

/// Converts as many values as `values` has room for.
void to_floats(const array_header& type, std::string bytes, std::span<float> values);

/// One field of each record of a structured array. Its dimensions may be none.
struct record_field {
  std::string name;
  array_header type;

  double count() const;
};

/// The same as `read_array`, for so many records.
std::unique_ptr<table> read_records(input_file& file, std::span<const record_field> fields,
                                    std::size_t rows);

/// Takes the header off the bytes of a .npy file that lay within `file`.
array_header take_npy_header(std::string& bytes, const input_file& file);

}  // namespace ganglion
