#include <ganglion/io/durable_file.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <ganglion/detail/descriptor.hpp>
#include <ganglion/error.hpp>

namespace ganglion {

void write_all(const descriptor& file, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    bytes = bytes.subspan(checked(write(file.number(), bytes.data(), bytes.size())));
  }
}

// The last holder may have removed the file between the opening and the locking.
descriptor take_lock(const std::filesystem::path& path) {
  for (;;) {
    descriptor lock(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
    checked(lock.try_to_lock() ? 0 : -1);
    struct stat opened {};
    struct stat named {};
    checked(fstat(lock.number(), &opened));
    if (stat(path.c_str(), &named) == 0 && named.st_ino == opened.st_ino) {
      return lock;
    }
  }
}

void replace_durably(const std::filesystem::path& file,
                     const std::function<void(const descriptor& draft)>& write,
                     const std::optional<std::filesystem::path>& previous) {
  try {
    const auto target = weakly_canonical(absolute(file));  // A link stays a link.
    const auto draft_path = std::filesystem::path(target) += ".partial";
    // The draft has one name, so that killed runs leave no heap of them.
    const descriptor draft(
        open(draft_path.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
    try {
      if (struct stat old{}; stat(target.c_str(), &old) == 0) {
        fchmod(draft.number(), old.st_mode);  // A private file stays private.
      }
      checked(ftruncate(draft.number(), 0));
      write(draft);
      checked(fsync(draft.number()));
      if (previous) {
        rename(target, *previous);
      }
      rename(draft_path, target);
    } catch (...) {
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
