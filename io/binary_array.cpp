#include "binary_array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include <ganglion/detail/memory.hpp>
#include <ganglion/detail/wording.hpp>

namespace ganglion {

namespace {

/// IEEE 754 binary16.
struct half {
  std::uint16_t bits;

  explicit operator float() const {
    const int exponent = bits >> 10U & 31U;
    const auto fraction = static_cast<float>(bits & 1023U);
    float size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
    if (exponent == 31) {
      size = fraction == 0 ? std::numeric_limits<float>::infinity()
                           : std::numeric_limits<float>::quiet_NaN();
    }
    return bits >> 15U != 0 ? -size : size;
  }
};

/// From here on, a float does not hold every whole number.
constexpr float whole_numbers_end = 1U << 24U;

/// Fills `values` from `first` on.
using converter = void (*)(const char* bytes, std::span<float> values, std::size_t first,
                           exact_values& exact);

template <class Stored>
void convert(const char* bytes, std::span<float> values, std::size_t first, exact_values& exact) {
  for (std::size_t index = first; index < values.size(); ++index) {
    Stored value;
    std::memcpy(&value, bytes + (index - first) * sizeof(Stored), sizeof(Stored));
    values[index] = static_cast<float>(value);
    if constexpr (sizeof(Stored) >= 4 && !std::is_same_v<Stored, float>) {
      if (std::fabs(values[index]) >= whole_numbers_end && std::fabs(values[index]) <= 0x1p64F &&
          std::floor(static_cast<double>(value)) == static_cast<double>(value)) {
        exact[index] = static_cast<long double>(value);
      }
    }
  }
}

template <class... Stored>
converter converter_of_size(std::size_t bytes) {
  converter found = nullptr;
  ((found = sizeof(Stored) == bytes ? convert<Stored> : found), ...);
  return found;
}

converter find_converter(char kind, std::size_t bytes) {
  switch (kind) {
    case 'f':
      return converter_of_size<half, float, double>(bytes);
    case 'i':
      return converter_of_size<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(bytes);
    case 'u':
      return converter_of_size<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(bytes);
    default:
      return nullptr;
  }
}

void to_row_major(std::vector<float>& values, exact_values& exact,
                  const std::vector<std::size_t>& dimensions) {
  const auto moved = [&](std::size_t from) {
    std::size_t to = 0;
    for (const std::size_t size : dimensions) {
      to = to * size + from % size;
      from /= size;
    }
    return to;
  };
  std::vector<float> result(values.size());
  for (std::size_t from = 0; from < values.size(); ++from) {
    result[moved(from)] = values[from];
  }
  values = std::move(result);
  for (const auto& [from, whole] : std::exchange(exact, {})) {
    exact[moved(from)] = whole;
  }
}

[[noreturn]] void refuse_truncated(const input_file& file, const array_header& header) {
  file.refuse(
      fmt::format("it is truncated: its header promises {} values, which is more than it "
                  "holds; fetch or save the file again",
                  fmt::join(header.dimensions, " x ")));
}

void to_native_order(std::span<char> bytes, const array_header& type) {
  const bool must_swap = type.is_big_endian != (std::endian::native == std::endian::big);
  for (std::size_t at = 0; must_swap && at < bytes.size(); at += type.value_bytes) {
    std::ranges::reverse(bytes.subspan(at, type.value_bytes));
  }
}

std::vector<float> read_values(input_file& file, const array_header& header, std::size_t count,
                               exact_values& exact) {
  constexpr std::size_t chunk_values = 65536;
  const converter convert_into = find_converter(header.kind, header.value_bytes);
  std::vector<float> values;
  values.reserve(count);  // Only what is filled takes memory, so a false promise costs nothing.
  std::vector<char> bytes;
  while (values.size() < count) {
    const std::size_t wanted = std::min(chunk_values, count - values.size());
    bytes.resize(wanted * header.value_bytes);
    if (file.read(bytes) < bytes.size()) {
      refuse_truncated(file, header);
    }
    to_native_order(bytes, header);
    values.resize(values.size() + wanted);
    convert_into(bytes.data(), values, values.size() - wanted, exact);
  }
  // Reading on also makes gzip check its sum.
  if (file.read(std::span(bytes).first(1)) > 0) {
    file.refuse("it holds more than its header says; save one array to a file");
  }
  return values;
}

}  // namespace

bool is_readable_type(char kind, std::size_t value_bytes) {
  return find_converter(kind, value_bytes) != nullptr;
}

void to_floats(const array_header& type, std::string bytes, std::span<float> values) {
  to_native_order(bytes, type);
  exact_values unused;
  find_converter(type.kind, type.value_bytes)(bytes.data(), values, 0, unused);
}

std::unique_ptr<table> read_array(input_file& file, const array_header& header) {
  double count = 1;
  for (const std::size_t size : header.dimensions) {
    count *= static_cast<double>(size);
  }
  if (header.dimensions.empty() || !(count > 0)) {
    file.refuse("its array has no rows or no columns");
  }
  if (count * static_cast<double>(header.value_bytes) > file.bytes_max()) {
    refuse_truncated(file, header);
  }
  require_memory(2 * count * sizeof(float), file.name(), "use fewer rows");

  exact_values exact;
  auto values = read_values(file, header, static_cast<std::size_t>(count), exact);
  if (!file.is_strict()) {
    exact.clear();
  }
  if (header.is_column_major) {
    to_row_major(values, exact, header.dimensions);
  }
  table::layout shape{.name = file.name(),
                      .rows = header.dimensions.front(),
                      .cols = values.size() / header.dimensions.front(),
                      .row_shape = {header.dimensions.begin() + 1, header.dimensions.end()}};
  return make_array_table(std::move(shape), std::move(values), {}, std::move(exact));
}

}  // namespace ganglion
