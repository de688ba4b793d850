#include "checkpoints/durable_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <ganglion/descriptor.hpp>
#include <ganglion/error.hpp>

namespace ganglion {

namespace {

/// The draft has one name, so that killed runs leave no heap of them. Two runs that save to one
/// file take turns, and the second may find that the first has renamed the draft that it waited
/// for.
descriptor open_draft(const std::filesystem::path& path) {
  for (;;) {
    descriptor draft(open(path.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
    struct stat opened {};
    struct stat named {};
    flock(draft.number(), LOCK_EX);  // Where there are no locks, one run alone is still safe.
    checked(fstat(draft.number(), &opened));
    if (stat(path.c_str(), &named) == 0 && named.st_ino == opened.st_ino) {
      return draft;
    }
  }
}

void write_whole(const descriptor& draft, const std::vector<std::span<const std::byte>>& parts) {
  checked(ftruncate(draft.number(), 0));
  for (std::span<const std::byte> rest : parts) {
    while (!rest.empty()) {
      rest = rest.subspan(checked(write(draft.number(), rest.data(), rest.size())));
    }
  }
  checked(fsync(draft.number()));
}

}  // namespace

void replace_durably(const std::filesystem::path& file,
                     const std::vector<std::span<const std::byte>>& parts) {
  try {
    const auto target = weakly_canonical(absolute(file));  // A link stays a link.
    const auto draft_path = std::filesystem::path(target) += ".partial";
    const descriptor draft = open_draft(draft_path);
    try {
      if (struct stat old{}; stat(target.c_str(), &old) == 0) {
        fchmod(draft.number(), old.st_mode);  // A private file stays private.
      }
      write_whole(draft, parts);
      rename(draft_path, target);
    } catch (const std::system_error&) {
      unlink(draft_path.c_str());
      throw;
    }
    const descriptor folder(open(target.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
    checked(fsync(folder.number()));
  } catch (const std::system_error& error) {
    throw run_error(
        fmt::format("cannot save the checkpoint '{}': {}", file.string(), error.code().message()));
  }
}

}  // namespace ganglion
