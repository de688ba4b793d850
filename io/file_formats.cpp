#include <ganglion/io/file_formats.hpp>

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace ganglion {

std::string csv_cell(std::string text) {
  if (!text.empty() && std::string_view("=+-@\t\r").find(text.front()) != std::string_view::npos) {
    text.insert(text.begin(), '\'');
  }
  std::string cell(csv_write(nullptr, 0, text.data(), text.size()), ' ');
  csv_write(cell.data(), cell.size(), text.data(), text.size());
  return cell;
}

std::string npy_header(std::string_view type, std::string_view shape) {
  static_assert(std::endian::native == std::endian::little, "values are written as they lie");
  constexpr std::size_t alignment = 64;
  std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {:40}}}", type,
                                 fmt::format("({},)", shape));
  // Version 1 has a length of two bytes, and Latin-1. Version 3 has four, and UTF-8.
  const bool is_plain = text.size() < UINT16_MAX - alignment &&
                        std::ranges::all_of(text, [](unsigned char byte) { return byte < 128; });
  std::string start = {'\x93', 'N', 'U', 'M', 'P', 'Y', is_plain ? '\1' : '\3', '\0'};
  const std::size_t length_bytes = is_plain ? 2 : 4;
  text.append(alignment - (start.size() + length_bytes + text.size()) % alignment, ' ').back() =
      '\n';
  const std::size_t length = text.size();
  return start.append(reinterpret_cast<const char*>(&length), length_bytes) + text;
}

}  // namespace ganglion
