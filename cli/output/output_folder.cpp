#include "output/output_folder.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <ganglion/error.hpp>

namespace ganglion::cli {

output_folder::output_folder(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  create_directories(folder_, error);
  if (!error && access(folder_.c_str(), W_OK | X_OK) != 0) {
    error.assign(errno, std::generic_category());
  }
  if (error) {
    throw input_error(fmt::format("--out: cannot write to the folder '{}': {}; choose another",
                                  folder_.string(), error.message()));
  }
}

output_folder::~output_folder() {
  for (const staged_file& staged : staged_) {
    std::error_code ignored;
    remove(staged.draft, ignored);
  }
}

output_file& output_folder::stage(const std::string& name) {
  const auto draft = folder_ / fmt::format(".{}.{}", name, getpid());
  const auto final = folder_ / name;
  if (is_directory(final)) {
    throw run_error(fmt::format("cannot write '{}': it is a folder", final.string()));
  }
  return staged_.emplace_back(staged_file{draft, final, {draft, final.string()}}).file;
}

void output_folder::commit() {
  for (staged_file& staged : staged_) {
    staged.file.close();
  }
  for (; !staged_.empty(); staged_.pop_front()) {
    rename(staged_.front().draft, staged_.front().final);
  }
}

}  // namespace ganglion::cli
