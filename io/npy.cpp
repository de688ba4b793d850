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

/// A list such as [('step', '<u8'), ("a.y", '<f4', (3,))].
std::vector<record_field> read_fields(std::string_view list, const input_file& file) {
  const auto skip_past = [&](std::size_t position) {
    if (position == std::string_view::npos) {
      refuse_header(file);
    }
    list.remove_prefix(std::min(list.find_first_not_of(", ", position + 1), list.size()));
  };
  std::vector<record_field> fields;
  for (skip_past(0); list.starts_with('(');) {
    record_field& added = fields.emplace_back();
    std::size_t end = 2;
    for (; end < list.size() && list[end] != list[1]; ++end) {
      end += list[end] == '\\' && end + 1 < list.size() ? 1 : 0;
      added.name += list[end];
    }
    skip_past(end);
    read_type(list, added.type, file);
    skip_past(4);
    if (list.starts_with('(')) {
      read_shape(list, added.type, file);
      skip_past(list.find(')'));
    }
    skip_past(list.find(')'));
  }
  return fields;
}

/// `take(count)` gives the next bytes.
template <class Take>
std::string read_header_text(const input_file& file, Take take) {
  const char version = take(magic.size() + 2)[magic.size()];
  std::size_t length = 0;
  unsigned shift = 0;
  for (const char byte : take(version == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  if (version < 1 || version > 3 || length > header_bytes_max) {
    refuse_header(file);
  }
  return take(length);
}

array_header parse_header(std::string_view text, const input_file& file) {
  array_header header;
  read_type(value_of("descr", text, file), header, file);
  header.is_column_major = value_of("fortran_order", text, file).starts_with("True");
  read_shape(value_of("shape", text, file), header, file);
  return header;
}

}  // namespace

bool looks_like_npy(std::string_view start) {
  return start.starts_with(magic);
}

std::unique_ptr<table> read_npy(input_file& file) {
  const std::string text =
      read_header_text(file, [&](std::size_t count) { return file.read_exactly(count, "header"); });
  if (const std::string_view type = value_of("descr", text, file); type.starts_with('[')) {
    array_header records;
    read_shape(value_of("shape", text.substr(text.rfind(']') + 1), file), records, file);
    if (records.dimensions.size() != 1) {
      file.refuse("its records must lie in one dimension");
    }
    return read_records(file, read_fields(type, file), records.dimensions.front());
  }
  return read_array(file, parse_header(text, file));
}

array_header take_npy_header(std::string& bytes, const input_file& file) {
  const auto take = [&](std::size_t count) {
    if (count > bytes.size()) {
      refuse_header(file);
    }
    std::string front = bytes.substr(0, count);
    bytes.erase(0, count);
    return front;
  };
  return parse_header(read_header_text(file, take), file);
}

}  // namespace ganglion
