// The recorder's binary files: a .npy file of records, or an archive with a .npy file for each
// field.

#include <fmt/format.h>
#include <unzip.h>

#include <ganglion/detail/memory.hpp>
#include <ganglion/detail/wording.hpp>

#include "binary_array.hpp"

namespace ganglion {

namespace {

/// With a column for each value of a field. `fill(field, row, values)` gives those.
template <class Fill>
std::unique_ptr<table> join_fields(const input_file& file, std::span<const record_field> fields,
                                   std::size_t rows, Fill fill) {
  double cols = 0;
  for (const record_field& field : fields) {
    cols += field.count();
  }
  if (rows == 0 || cols == 0) {
    file.refuse("it holds no record");
  }
  require_memory(cols * (2.0 * sizeof(float) * static_cast<double>(rows) + 64), file.name(),
                 "record less");
  table::layout shape{.name = file.name(), .rows = rows, .cols = static_cast<std::size_t>(cols)};
  for (const record_field& field : fields) {
    for (std::size_t index = 0; index < static_cast<std::size_t>(field.count()); ++index) {
      shape.column_names.push_back(
          field.type.dimensions.empty() ? field.name : fmt::format("{}[{}]", field.name, index));
    }
  }
  std::vector<float> values;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t field = 0; field < fields.size(); ++field) {
      const auto count = static_cast<std::size_t>(fields[field].count());
      values.resize(values.size() + count);
      fill(field, row, std::span(values).last(count));
    }
  }
  return make_array_table(std::move(shape), std::move(values));
}

/// The rest of the archive's present entry.
std::string read_entry(unzFile archive, const unz_file_info64& entry, const input_file& file) {
  constexpr unsigned chunk_bytes = 1U << 20U;
  require_memory(3.0 * static_cast<double>(entry.uncompressed_size), file.name(), "record less");
  std::string bytes;
  int count = unzOpenCurrentFile(archive) == UNZ_OK ? 1 : -1;
  while (count > 0) {
    const std::size_t held = bytes.size();
    bytes.resize(held + chunk_bytes);
    count = unzReadCurrentFile(archive, &bytes[held], chunk_bytes);
    bytes.resize(held + std::max(count, 0));
  }
  if (count < 0 || unzCloseCurrentFile(archive) != UNZ_OK) {
    file.refuse("the archive is damaged; record it again");
  }
  return bytes;
}

}  // namespace

double record_field::count() const {
  double values = 1;
  for (const std::size_t length : type.dimensions) {
    values *= static_cast<double>(length);
  }
  return values;
}

std::unique_ptr<table> read_records(input_file& file, std::span<const record_field> fields,
                                    std::size_t rows) {
  double bytes = 0;
  for (const record_field& field : fields) {
    bytes += field.count() * static_cast<double>(field.type.value_bytes * rows);
  }
  if (bytes > file.bytes_max()) {
    file.refuse("it is truncated: its header promises more records than it holds");
  }
  return join_fields(file, fields, rows, [&](std::size_t field, auto, std::span<float> values) {
    const array_header& type = fields[field].type;
    to_floats(type, file.read_exactly(values.size() * type.value_bytes, "records"), values);
  });
}

std::unique_ptr<table> try_read_recorded_archive(const input_file& file) {
  const std::unique_ptr<void, int (*)(unzFile)> archive(unzOpen64(file.name().c_str()), unzClose);
  std::vector<record_field> fields;
  std::vector<std::string> contents;
  std::size_t rows = 0;
  for (int found = archive ? unzGoToFirstFile(archive.get()) : UNZ_ERRNO; found == UNZ_OK;
       found = unzGoToNextFile(archive.get())) {
    unz_file_info64 entry{};
    std::string name(UINT16_MAX, '\0');
    unzGetCurrentFileInfo64(archive.get(), &entry, name.data(), name.size(), nullptr, 0, nullptr,
                            0);
    name.resize(entry.size_filename);
    if (fields.empty() && name != "step.npy") {
      break;
    }
    std::string& bytes = contents.emplace_back(read_entry(archive.get(), entry, file));
    record_field& added = fields.emplace_back(
        record_field{name.substr(0, name.rfind('.')), take_npy_header(bytes, file)});
    rows = fields.size() == 1 ? bytes.size() / added.type.value_bytes : rows;
    if (added.type.dimensions.empty() || added.type.dimensions.front() != rows ||
        added.type.is_column_major ||
        added.count() * static_cast<double>(added.type.value_bytes) !=
            static_cast<double>(bytes.size())) {
      file.refuse(fmt::format("its array {} has no row for each step", excerpt(added.name)));
    }
    added.type.dimensions.erase(added.type.dimensions.begin());
  }
  if (fields.empty()) {
    return nullptr;
  }
  return join_fields(
      file, fields, rows, [&](std::size_t field, std::size_t row, std::span<float> values) {
        const std::size_t length = contents[field].size() / rows;
        to_floats(fields[field].type, contents[field].substr(row * length, length), values);
      });
}

}  // namespace ganglion
