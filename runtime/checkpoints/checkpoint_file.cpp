// The frame of a checkpoint file: its mark, version, header, arrays and checksum.

#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include <bit>
#include <fstream>

#include <ganglion/checkpoint.hpp>
#include <ganglion/memory.hpp>

#include "checkpoints/contents.hpp"
#include "checkpoints/durable_file.hpp"

namespace ganglion {

namespace {

static_assert(std::endian::native == std::endian::little, "numbers are stored as they lie");

constexpr std::uint64_t format_version = 1;

struct preamble {
  std::array<char, 8> mark{'G', 'A', 'N', 'G', 'L', 'I', 'O', 'N'};
  std::uint64_t version = format_version;
  std::uint64_t header_bytes = 0;
};

std::uint64_t checksum_of(const std::vector<std::span<const std::byte>>& parts) {
  const std::unique_ptr<XXH3_state_t, XXH_errorcode (*)(XXH3_state_t*)> state(XXH3_createState(),
                                                                              XXH3_freeState);
  XXH3_64bits_reset(state.get());
  for (const auto part : parts) {
    XXH3_64bits_update(state.get(), part.data(), part.size());
  }
  return XXH3_64bits_digest(state.get());
}

bool starts_with_mark(std::istream& stream) {
  std::array<char, 8> mark{};
  stream.read(mark.data(), mark.size());
  return mark == preamble().mark;
}

std::vector<std::byte> read_marked_file(const std::filesystem::path& file) {
  std::error_code error;
  const std::size_t size = file_size(file, error);
  std::ifstream stream;
  if (!error) {
    stream.open(file, std::ios::binary);
    error.assign(stream ? 0 : errno, std::generic_category());
  }
  if (error) {
    throw input_error("cannot read it: " + error.message());
  }
  if (!starts_with_mark(stream)) {
    throw input_error("it is no checkpoint, or its start is damaged");
  }
  require_memory(2 * static_cast<double>(size), "it", "resume it on a larger one");
  std::vector<std::byte> bytes(size);
  stream.seekg(0).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  return bytes;
}

// The checksum comes first, so that a damaged version is not taken for a newer one.
checkpoint unpack(std::span<const std::byte> bytes, const std::string& name) {
  preamble start;
  std::uint64_t checksum = 0;
  const bool has_frame = bytes.size() >= sizeof(start) + sizeof(checksum);
  if (has_frame) {
    std::memcpy(&start, bytes.data(), sizeof(start));
    std::memcpy(&checksum, bytes.last(sizeof(checksum)).data(), sizeof(checksum));
    bytes = bytes.first(bytes.size() - sizeof(checksum));
  }
  if (!has_frame || checksum != checksum_of({bytes})) {
    throw input_error("it is damaged or cut short, for its checksum is wrong; use another copy");
  }
  if (start.version != format_version) {
    throw input_error(
        fmt::format("it is in format {}, and this ganglion reads format {}; use a newer one",
                    start.version, format_version));
  }
  bytes = bytes.subspan(sizeof(start));
  const std::size_t header_bytes = std::min<std::size_t>(start.header_bytes, bytes.size());
  return take_in({reinterpret_cast<const char*>(bytes.data()), header_bytes},
                 bytes.subspan(header_bytes), name);
}

}  // namespace

checkpoint read_checkpoint(const std::filesystem::path& file) {
  try {
    return unpack(read_marked_file(file), file.string());
  } catch (const input_error& error) {
    throw input_error(fmt::format("{}: {}", file.string(), error.what()));
  }
}

void write_checkpoint(const std::filesystem::path& file, const checkpoint& saved) {
  const checkpoint_contents contents = lay_out(saved);
  const preamble start{.header_bytes = contents.header.size()};
  std::vector<std::span<const std::byte>> parts{std::as_bytes(std::span(&start, 1)),
                                                std::as_bytes(std::span(contents.header))};
  parts.insert(parts.end(), contents.arrays.begin(), contents.arrays.end());
  const std::uint64_t checksum = checksum_of(parts);
  parts.push_back(std::as_bytes(std::span(&checksum, 1)));
  replace_durably(file, parts);
}

void require_room_for_checkpoint(const std::filesystem::path& file) {
  const auto refuse = [&](std::string_view why) {
    throw input_error(fmt::format("cannot save a checkpoint as '{}': {}", file.string(), why));
  };
  std::error_code error;
  const auto target = weakly_canonical(absolute(file, error), error);
  if (error || !target.has_filename()) {
    refuse("give a file's name");
  }
  if (access(target.parent_path().c_str(), W_OK | X_OK) != 0) {
    refuse(std::generic_category().message(errno));
  }
  if (!exists(target, error)) {
    return;
  }
  // `--checkpoint data.csv` is an easy slip, and the data may be the only copy.
  const auto is_checkpoint = [&] {
    std::ifstream stream(target, std::ios::binary);
    return starts_with_mark(stream);
  };
  if (!is_regular_file(target) || (file_size(target) > 0 && !is_checkpoint())) {
    refuse("something else is there; remove it, or choose another name");
  }
}

}  // namespace ganglion
