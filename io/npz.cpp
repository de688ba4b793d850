#include <ganglion/io/npz.hpp>

#include <fmt/format.h>
#include <zip.h>

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>

#include <ganglion/error.hpp>
#include <ganglion/io/file_formats.hpp>

namespace ganglion {
namespace {

/// Returns false if it cannot be written.
bool write_archive(const std::filesystem::path& path, std::string_view rows,
                   std::span<const record_column> columns, std::size_t records) {
  zipFile archive = zipOpen64(path.c_str(), APPEND_STATUS_CREATE);
  bool is_whole = archive != nullptr;
  const auto write = [&](std::string_view bytes) {
    is_whole = is_whole && zipWriteInFileInZip(archive, bytes.data(),
                                               static_cast<unsigned>(bytes.size())) == ZIP_OK;
  };
  constexpr unsigned long names_are_utf8 = 1U << 11U;
  std::size_t offset = 0;
  for (const record_column& column : columns) {
    is_whole = is_whole && zipOpenNewFileInZip4_64(archive, (column.name + ".npy").c_str(), nullptr,
                                                   nullptr, 0, nullptr, 0, nullptr, 0, 0, 0, 0, 0,
                                                   0, nullptr, 0, 0, names_are_utf8, 1) == ZIP_OK;
    write(npy_header(column.type, fmt::format("{}{}{}", records, column.shape.empty() ? "" : ", ",
                                              column.shape)));
    for (std::size_t record = 0; record < records; ++record) {
      write(rows.substr(record * (rows.size() / records) + offset, column.bytes));
    }
    is_whole = is_whole && zipCloseFileInZip(archive) == ZIP_OK;
    offset += column.bytes;
  }
  return zipClose(archive, nullptr) == ZIP_OK && is_whole;
}

}  // namespace

void repack_as_archive(const std::filesystem::path& file, std::size_t header_bytes,
                       std::span<const record_column> columns, std::size_t records) {
  using boost::interprocess::read_only;
  const boost::interprocess::file_mapping opened(file.c_str(), read_only);
  const boost::interprocess::mapped_region mapped(opened, read_only);
  const std::string_view bytes(static_cast<const char*>(mapped.get_address()), mapped.get_size());
  const auto draft = canonical(file) += ".partial";
  if (!write_archive(draft, bytes.substr(header_bytes), columns, records)) {
    const std::string cause = std::generic_category().message(errno);
    remove(draft);
    throw run_error(
        fmt::format("cannot repack '{}': {}; numpy.load reads it with max_header_size={}",
                    file.string(), cause, header_bytes));
  }
  rename(draft, canonical(file));
}

}  // namespace ganglion
