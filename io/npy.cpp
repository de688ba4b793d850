// NumPy's format, versions 1 to 3: a magic string, a version, the length of a header, the header as
// a Python dictionary, and the values.

#include <fmt/format.h>

#include <charconv>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/text.hpp>

#include "binary_array.hpp"

namespace ganglion {

namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t header_bytes_max = std::size_t{1} << 16U;

[[noreturn]] void refuse_header(const input_file& file) {
  file.refuse("its .npy header is damaged; save the array again with numpy.save");
}

/// What follows a key in the header's dictionary.
std::string_view value_of(std::string_view key, std::string_view header, const input_file& file) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) {
    refuse_header(file);
  }
  return trim(header.substr(colon + 1));
}

void read_type(std::string_view value, array_header& header, const input_file& file) {
  // Such as '<f4': byte order, kind and size.
  const bool is_simple = value.size() > 4 && value[4] == value[0];
  if (is_simple) {
    header.is_big_endian = value[1] == '>';
    header.kind = value[2] == 'b' ? 'u' : value[2];
    header.value_bytes = value[3] - '0';
  }
  if (!is_simple || !is_readable_type(header.kind, header.value_bytes)) {
    file.refuse(
        fmt::format("its type {} is no plain number; save it with astype('float32'), or "
                    "as CSV if it holds text",
                    trim(value.substr(0, value.find(',')).substr(0, 20))));
  }
}

void read_shape(std::string_view value, array_header& header, const input_file& file) {
  if (!value.starts_with('(')) {
    refuse_header(file);
  }
  for (value = trim(value.substr(1)); !value.starts_with(')');) {
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(),
                                              header.dimensions.emplace_back());
    if (error != std::errc()) {
      refuse_header(file);
    }
    // Python 2 wrote 3L for 3.
    value.remove_prefix(std::min(value.size(), value.find_first_not_of("L, ", end - value.data())));
  }
}

}  // namespace

bool looks_like_npy(std::string_view start) {
  return start.starts_with(magic);
}

std::unique_ptr<table> read_npy(input_file& file) {
  const char version = file.read_exactly(magic.size() + 2, "header")[magic.size()];
  std::size_t length = 0;
  unsigned shift = 0;
  for (const char byte : file.read_exactly(version == 1 ? 2 : 4, "header")) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  if (version < 1 || version > 3 || length > header_bytes_max) {
    refuse_header(file);
  }
  const std::string text = file.read_exactly(length, "header");
  array_header header;
  read_type(value_of("descr", text, file), header, file);
  header.is_column_major = value_of("fortran_order", text, file).starts_with("True");
  read_shape(value_of("shape", text, file), header, file);
  return read_array(file, header);
}

}  // namespace ganglion
