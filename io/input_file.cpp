#include <ganglion/io/input_file.hpp>

#include <fmt/format.h>
#include <zlib.h>

#include <limits>
#include <utility>

#include <ganglion/detail/memory.hpp>
#include <ganglion/error.hpp>

namespace ganglion {

namespace {

constexpr std::size_t chunk_bytes = std::size_t{1} << 18U;
constexpr std::size_t start_bytes = 8;
/// The most that DEFLATE can shrink anything.
constexpr double compression_max = 1032;

constexpr std::string_view gzip_mark = "\x1F\x8B";

std::string last_system_error() {
  return std::generic_category().message(errno);
}

}  // namespace

input_file::input_file(const std::filesystem::path& path, bool is_strict)
    : name_(path.string()), is_strict_(is_strict), file_(path, std::ios::binary) {
  if (!file_) {
    refuse("cannot open it: " + last_system_error());
  }
  // zlib's own files would pass over whatever follows a stream, such as rows that were appended.
  if (packed_ahead(gzip_mark.size()).starts_with(gzip_mark)) {
    constexpr int with_gzip_header = 16 + MAX_WBITS;
    unzipper_.reset(std::make_unique<z_stream>().release());
    inflateInit2(unzipper_.get(), with_gzip_header);
  }
  start_.resize(start_bytes);
  start_.resize(read_stream(start_));
  std::error_code has_no_size;  // A pipe, say.
  const auto size = static_cast<double>(std::filesystem::file_size(path, has_no_size));
  bytes_max_ = has_no_size ? std::numeric_limits<double>::infinity()
                           : size * (unzipper_ ? compression_max : 1);
}

void input_file::end_unzipping::operator()(z_stream_s* stream) const {
  const std::unique_ptr<z_stream> owned(stream);
  inflateEnd(stream);
}

void input_file::refuse(std::string_view why) const {
  throw input_error(fmt::format("{}: {}", name_, why));
}

std::size_t input_file::read_file(std::span<char> bytes) {
  if (file_.read(bytes.data(), std::ssize(bytes)).bad()) {
    refuse("cannot read it: " + last_system_error());
  }
  return file_.gcount();
}

std::string_view input_file::packed_ahead(std::size_t count) {
  if (packed_.size() - packed_used_ < count) {
    const std::size_t held = packed_.erase(0, std::exchange(packed_used_, 0)).size();
    packed_.resize(chunk_bytes);
    packed_.resize(held + read_file(std::span(packed_).subspan(held)));
  }
  return std::string_view(packed_).substr(packed_used_);
}

// Streams may follow each other, and tapes are padded with zeros.
bool input_file::has_next_stream() {
  while (packed_ahead(1).starts_with('\0')) {
    ++packed_used_;
  }
  const std::string_view next = packed_ahead(gzip_mark.size());
  if (!next.empty() && !next.starts_with(gzip_mark) && is_strict_) {
    refuse(
        "other bytes follow the end of its gzip data; unzip it, add what belongs there, and zip it "
        "again");
  }
  return next.starts_with(gzip_mark);
}

std::size_t input_file::unzip(std::span<char> bytes) {
  z_stream& stream = *unzipper_;
  std::size_t count = 0;
  while (count < bytes.size() && (!is_between_streams_ || has_next_stream())) {
    const std::size_t waiting = packed_ahead(1).size();
    const std::size_t room = std::min(bytes.size() - count, chunk_bytes);
    stream.next_in = reinterpret_cast<Bytef*>(packed_.data() + packed_used_);
    stream.avail_in = static_cast<uInt>(waiting);
    stream.next_out = reinterpret_cast<Bytef*>(bytes.data() + count);
    stream.avail_out = static_cast<uInt>(room);
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      refuse(fmt::format("its gzip data is {}; fetch or save the file again",
                         status == Z_BUF_ERROR ? "truncated" : "damaged"));
    }
    packed_used_ += waiting - stream.avail_in;
    count += room - stream.avail_out;
    is_between_streams_ = status == Z_STREAM_END;
    if (is_between_streams_) {
      inflateReset(&stream);
    }
  }
  return count;
}

std::size_t input_file::read_stream(std::span<char> bytes) {
  if (unzipper_) {
    return unzip(bytes);
  }
  const std::size_t held = packed_.copy(bytes.data(), bytes.size(), packed_used_);
  packed_used_ += held;
  return held + read_file(bytes.subspan(held));
}

std::size_t input_file::read(std::span<char> bytes) {
  const std::size_t held = start_.copy(bytes.data(), bytes.size(), start_used_);
  start_used_ += held;
  return held + read_stream(bytes.subspan(held));
}

std::string input_file::read_exactly(std::size_t count, std::string_view what) {
  std::string bytes(count, '\0');
  if (read(bytes) < count) {
    refuse(fmt::format("it is truncated within its {}; fetch or save the file again", what));
  }
  return bytes;
}

std::string input_file::read_rest() {
  // The text, its cells and their numbers are all in memory at once.
  constexpr double growth = 8;
  std::string bytes;
  for (std::size_t count = chunk_bytes; count == chunk_bytes;) {
    const std::size_t size = bytes.size();
    require_memory(static_cast<double>(size) * growth, name_, "use fewer rows, or save it as .npy");
    bytes.resize(size + chunk_bytes);
    count = read(std::span(bytes).subspan(size));
    bytes.resize(size + count);
  }
  return bytes;
}

}  // namespace ganglion
