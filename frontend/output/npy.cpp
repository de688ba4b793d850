#include "output/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ganglion/io/file_formats.hpp>

namespace ganglion::frontend {

void write_npy(output_file& file, const named_array& array) {
  file.write(npy_header(!array.integers.empty() ? "'<i8'"
                        : array.is_whole        ? "'<i4'"
                                                : "'<f4'",
                        fmt::format("{}", fmt::join(array.shape, ", "))));
  const auto write_all = [&](const auto& values) {
    file.write({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0])});
  };
  if (!array.integers.empty()) {
    write_all(array.integers);
  } else if (array.is_whole) {
    write_all(std::vector<std::int32_t>(array.values.begin(), array.values.end()));
  } else {
    write_all(array.values);
  }
}

}  // namespace ganglion::frontend
