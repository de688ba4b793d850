// The frame of a checkpoint file: its mark, version, header, arrays and checksum.

#include <fmt/format.h>
#include <unistd.h>
#include <xxhash.h>

#include <bit>
#include <fstream>

#include <ganglion/checkpoint.hpp>
#include <ganglion/detail/memory.hpp>
#include <ganglion/io/durable_file.hpp>

#include "simulation/checkpoint_contents.hpp"
#include "simulation/checkpoint_identity.hpp"

namespace ganglion {

namespace {

static_assert(std::endian::native == std::endian::little, "numbers are stored as they lie");

struct preamble {
  std::array<char, 8> mark{'G', 'A', 'N', 'G', 'L', 'I', 'O', 'N'};
  std::uint64_t version = checkpoint_format;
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
  if (start.version < 1 || start.version > checkpoint_format) {
    throw input_error(
        fmt::format("it is in format {}, and this ganglion reads up to format {}; use a newer one",
                    start.version, checkpoint_format));
  }
  bytes = bytes.subspan(sizeof(start));
  const std::size_t header_bytes = std::min<std::size_t>(start.header_bytes, bytes.size());
  return take_in({reinterpret_cast<const char*>(bytes.data()), header_bytes},
                 bytes.subspan(header_bytes), name);
}

/// It reads only the header. What cannot be read is not known to be the same.
bool holds_same_experiment(const std::filesystem::path& file, const checkpoint& saved) try {
  std::ifstream stream(file, std::ios::binary);
  preamble start;
  stream.read(reinterpret_cast<char*>(&start), sizeof(start));
  std::string header(std::min<std::uint64_t>(start.header_bytes, file_size(file)), ' ');
  stream.read(header.data(), std::ssize(header));
  require_same_experiment(take_in_identity(header, file.string()), saved.experiment,
                          saved.files_hash);
  return start.version == checkpoint_format;
} catch (const std::runtime_error&) {
  return false;
}

std::filesystem::path name_for_previous(const std::filesystem::path& file) {
  for (std::size_t number = 1;; ++number) {
    auto name = std::filesystem::path(file) +=
        number == 1 ? ".previous" : fmt::format(".previous-{}", number);
    if (std::error_code renaming_tells; !exists(symlink_status(name, renaming_tells))) {
      return name;
    }
  }
}

}  // namespace

checkpoint read_checkpoint(const std::filesystem::path& file) {
  try {
    return unpack(read_marked_file(file), file.string());
  } catch (const input_error& error) {
    throw input_error(fmt::format("{}: {}", file.string(), error.what()));
  }
}

void keep_old_defaults(setting& experiment, const checkpoint& saved, const registry& types) {
  if (saved.first_format == 1 && types.fill_old_defaults) {
    types.fill_old_defaults(experiment, saved);
  }
}

checkpoint_writer::checkpoint_writer(std::filesystem::path file) : file_(std::move(file)) {
  const auto refuse = [&](std::string_view why) {
    throw input_error(fmt::format("cannot save a checkpoint as '{}': {}", file_.string(), why));
  };
  std::error_code error;
  const auto target = weakly_canonical(absolute(file_, error), error);
  if (error || !target.has_filename()) {
    refuse("give a file's name");
  }
  if (access(target.parent_path().c_str(), W_OK | X_OK) != 0) {
    refuse(std::generic_category().message(errno));
  }
  // `--checkpoint data.csv` is an easy slip, and the data may be the only copy.
  const auto is_checkpoint = [&] {
    std::ifstream stream(target, std::ios::binary);
    return starts_with_mark(stream);
  };
  if (exists(target, error) &&
      (!is_regular_file(target) || (file_size(target) > 0 && !is_checkpoint()))) {
    refuse("something else is there; remove it, or choose another name");
  }
  lock_path_ = target.parent_path() / fmt::format(".{}.lock", target.filename().string());
  try {
    lock_.emplace(take_lock(lock_path_));
  } catch (const std::system_error& fault) {
    refuse(fault.code() == std::errc::operation_would_block
               ? "another run saves there; choose another name"
               : fault.code().message());
  }
}

checkpoint_writer::~checkpoint_writer() {
  unlink(lock_path_.c_str());
}

std::optional<std::string> checkpoint_writer::write(const checkpoint& saved) {
  const checkpoint_contents contents = lay_out(saved);
  const preamble start{.header_bytes = contents.header.size()};
  std::vector<std::span<const std::byte>> parts{std::as_bytes(std::span(&start, 1)),
                                                std::as_bytes(std::span(contents.header))};
  parts.insert(parts.end(), contents.arrays.begin(), contents.arrays.end());
  const std::uint64_t checksum = checksum_of(parts);
  parts.push_back(std::as_bytes(std::span(&checksum, 1)));

  std::error_code is_absent;
  const bool is_foreign = !has_written_ && file_size(file_, is_absent) > 0 && !is_absent &&
                          !holds_same_experiment(file_, saved);
  const auto previous =
      is_foreign ? std::optional(name_for_previous(weakly_canonical(file_))) : std::nullopt;
  replace_durably(file_, parts, previous);
  has_written_ = true;
  if (!previous) {
    return std::nullopt;
  }
  return fmt::format("'{}' held a checkpoint of another experiment or format, which is now '{}'",
                     file_.string(), previous->filename().string());
}

}  // namespace ganglion
