// The frame of a checkpoint file: its mark, version, header, arrays and checksum.

#include <fmt/format.h>
#include <unistd.h>
#include <xxhash.h>

#include <bit>
#include <fstream>

#include <ganglion/checkpoint.hpp>
#include <ganglion/detail/memory.hpp>
#include <ganglion/detail/overloaded.hpp>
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

class checksum {
public:
  checksum() { XXH3_64bits_reset(state_.get()); }

  void add(std::span<const std::byte> bytes) {
    XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
  }
  std::uint64_t value() const { return XXH3_64bits_digest(state_.get()); }

private:
  std::unique_ptr<XXH3_state_t, XXH_errorcode (*)(XXH3_state_t*)> state_{XXH3_createState(),
                                                                         XXH3_freeState};
};

template <class Value>
Value value_in(const file_extent& place) {
  Value value;
  std::memcpy(&value, place.part(0, sizeof(value)).read().data(), sizeof(value));
  return value;
}

bool starts_with_mark(std::istream& stream) {
  std::array<char, 8> mark{};
  stream.read(mark.data(), mark.size());
  return mark == preamble().mark;
}

// The checksum comes first, so that a damaged version is not taken for a newer one.
checkpoint unpack(const std::filesystem::path& file, std::size_t held_bytes_max) {
  file_extent bytes = file_extent::of(file);
  using mark = decltype(preamble::mark);
  if (bytes.size < sizeof(mark) || value_in<mark>(bytes) != preamble().mark) {
    throw input_error("it is no checkpoint, or its start is damaged");
  }
  if (bytes.size <= held_bytes_max) {
    require_memory(static_cast<double>(bytes.size), "it", "read it on a larger one");
  }
  const bool has_frame = bytes.size >= sizeof(preamble) + sizeof(std::uint64_t);
  bytes.size -= sizeof(std::uint64_t);
  checksum sum;
  bytes.for_each_block([&](auto block) { sum.add(block); });
  if (!has_frame || sum.value() != value_in<std::uint64_t>(bytes.part(bytes.size, 0))) {
    throw input_error("it is damaged or cut short, for its checksum is wrong; use another copy");
  }
  const auto start = value_in<preamble>(bytes);
  if (start.version < 1 || start.version > checkpoint_format) {
    throw input_error(
        fmt::format("it is in format {}, and this ganglion reads up to format {}; use a newer one",
                    start.version, checkpoint_format));
  }
  bytes = bytes.part(sizeof(start), bytes.size - sizeof(start));
  const auto header = bytes.part(0, std::min(start.header_bytes, bytes.size)).read();
  return take_in({reinterpret_cast<const char*>(header.data()), header.size()},
                 bytes.part(header.size(), bytes.size - header.size()), file.string(),
                 held_bytes_max);
}

checkpoint unpack_by_name(const std::filesystem::path& file, std::size_t held_bytes_max) {
  try {
    return unpack(file, held_bytes_max);
  } catch (const input_error& error) {
    throw input_error(fmt::format("{}: {}", file.string(), error.what()));
  } catch (const std::system_error& error) {
    throw input_error(fmt::format("{}: cannot read it: {}", file.string(), error.code().message()));
  }
}

void write_contents(const descriptor& draft, const checkpoint_contents& contents) {
  checksum sum;
  const auto put = [&](std::span<const std::byte> bytes) {
    sum.add(bytes);
    write_all(draft, bytes);
  };
  const preamble start{.header_bytes = contents.header.size()};
  put(std::as_bytes(std::span(&start, 1)));
  put(std::as_bytes(std::span(contents.header)));
  for (const auto& array : contents.arrays) {
    std::visit(overloaded{put, [&](const file_extent& filed) { filed.for_each_block(put); }},
               array);
  }
  const std::uint64_t last = sum.value();
  write_all(draft, std::as_bytes(std::span(&last, 1)));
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
  return unpack_by_name(file, SIZE_MAX);
}

checkpoint open_checkpoint(const std::filesystem::path& file) {
  return unpack_by_name(file, filed_bytes_min);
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
  std::error_code is_absent;
  const bool is_foreign = !has_written_ && file_size(file_, is_absent) > 0 && !is_absent &&
                          !holds_same_experiment(file_, saved);
  const auto previous = is_foreign
                            ? std::optional(name_for_previous(weakly_canonical(file_, is_absent)))
                            : std::nullopt;
  replace_durably(
      file_, [&](const descriptor& draft) { write_contents(draft, contents); }, previous);
  has_written_ = true;
  if (!previous) {
    return std::nullopt;
  }
  return fmt::format("'{}' held a checkpoint of another experiment or format, which is now '{}'",
                     file_.string(), previous->filename().string());
}

}  // namespace ganglion
