#include "simulation/filed_field.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdlib>

#include <ganglion/io/durable_file.hpp>

namespace ganglion {

namespace {

[[noreturn]] void fail_to_spool(const std::system_error& error) {
  throw run_error("cannot write the weights beside the checkpoint: " + error.code().message());
}

std::int64_t version_of(const descriptor& file) {
  struct stat found {};
  checked(fstat(file.number(), &found));
  return found.st_mtim.tv_sec * std::int64_t{1'000'000'000} + found.st_mtim.tv_nsec;
}

}  // namespace

file_extent file_extent::of(const std::filesystem::path& file) {
  std::ignore = file_size(file);  // It throws for a pipe, on which opening would wait.
  const auto opened = std::make_shared<const descriptor>(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  const std::int64_t first_version = version_of(*opened);
  return {opened, 0, static_cast<std::uint64_t>(checked(lseek(opened->number(), 0, SEEK_END))),
          first_version};
}

std::vector<std::byte> file_extent::read() const {
  std::vector<std::byte> bytes(size);
  std::span rest(bytes);
  for (ssize_t count = 1; count > 0 && !rest.empty(); rest = rest.subspan(count)) {
    const auto offset = static_cast<off_t>(start + size - rest.size());
    count = checked(pread(file->number(), rest.data(), rest.size(), offset));
  }
  if (!rest.empty() || (version && version != version_of(*file))) {
    throw input_error("it was changed while it was being read; try again");
  }
  return bytes;
}

void file_extent::for_each_block(
    const std::function<void(std::span<const std::byte>)>& take) const {
  for (std::uint64_t offset = 0; offset < size; offset += filed_bytes_min) {
    take(part(offset, std::min<std::uint64_t>(filed_bytes_min, size - offset)).read());
  }
}

void append_rows(std::vector<std::size_t>& row_starts, std::span<const std::size_t> more) {
  const std::size_t before = row_starts.back();
  for (const std::size_t end : more.subspan(1)) {
    row_starts.push_back(before + end);
  }
}

std::vector<std::size_t> starts_of(std::span<const std::size_t> row_starts, index_range rows) {
  std::vector<std::size_t> starts;
  for (std::size_t row = rows.first; row <= rows.end; ++row) {
    starts.push_back(row_starts[row] - row_starts[rows.first]);
  }
  return starts;
}

// Not O_TMPFILE, which the file systems of clusters lack.
filed_field::filed_field(element_type element, const std::filesystem::path& folder) try
    : element_(element) {
  std::string name = folder / ".ganglion-XXXXXX";
  values_.file = std::make_shared<const descriptor>(mkostemp(name.data(), O_CLOEXEC));
  unlink(name.c_str());
} catch (const std::system_error& error) {
  fail_to_spool(error);
}

void filed_field::append(const field_values& rows) try {
  write_all(*values_.file, rows.bytes);
  values_.size += rows.bytes.size();
  append_rows(row_starts_, rows.row_starts);
} catch (const std::system_error& error) {
  fail_to_spool(error);
}

field_values filed_field::read(index_range rows) const try {
  const std::size_t before = row_starts_[rows.first];
  field_values part{element_, starts_of(row_starts_, rows)};
  part.bytes = values_.part(before * element_.size, part.row_starts.back() * element_.size).read();
  return part;
} catch (const std::system_error& error) {
  throw run_error("cannot read the checkpoint's weights: " + error.code().message());
}

}  // namespace ganglion
