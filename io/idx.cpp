// IDX: two zero bytes, a type, the number of dimensions, their sizes, and the values; big-endian.

#include "binary_array.hpp"

namespace ganglion {

namespace {

std::optional<array_header> header_for(char type) {
  switch (type) {
    case 0x08:
      return array_header{'u', 1, true};
    case 0x09:
      return array_header{'i', 1, true};
    case 0x0B:
      return array_header{'i', 2, true};
    case 0x0C:
      return array_header{'i', 4, true};
    case 0x0D:
      return array_header{'f', 4, true};
    case 0x0E:
      return array_header{'f', 8, true};
    default:
      return std::nullopt;
  }
}

}  // namespace

bool looks_like_idx(std::string_view start) {
  return start.size() >= 3 && start[0] == 0 && start[1] == 0 && header_for(start[2]);
}

std::unique_ptr<table> read_idx(input_file& file) {
  const std::string magic = file.read_exactly(4, "header");
  array_header header = *header_for(magic[2]);
  while (header.dimensions.size() < static_cast<unsigned char>(magic[3])) {
    std::size_t& size = header.dimensions.emplace_back();
    for (const char byte : file.read_exactly(4, "header")) {
      size = size << 8U | static_cast<unsigned char>(byte);
    }
  }
  return read_array(file, header);
}

}  // namespace ganglion
