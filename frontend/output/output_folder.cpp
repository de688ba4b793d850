#include "output/output_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include <ganglion/error.hpp>

namespace ganglion::frontend {

output_folder::output_folder(std::filesystem::path folder) : folder_(std::move(folder)) {
  try {
    create_directories(folder_);
    checked(access(folder_.c_str(), W_OK | X_OK));
    lock_.emplace(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  } catch (const std::system_error& error) {
    throw input_error(fmt::format("--out: cannot write to the folder '{}': {}; choose another",
                                  folder_.string(), error.code().message()));
  }
  if (!lock_->try_to_lock()) {
    throw input_error(fmt::format("--out: another run is writing to '{}'; choose another folder",
                                  folder_.string()));
  }
}

output_folder::~output_folder() {
  for (const staged_file& staged : staged_) {
    std::error_code ignored;
    remove(staged.draft, ignored);
  }
}

void output_folder::protect(setting inputs, std::vector<std::filesystem::path> others) {
  inputs_ = std::move(inputs);
  other_inputs_ = std::move(others);
}

bool output_folder::is_input(const std::filesystem::path& file) const {
  return inputs_.leads_to(file) || std::ranges::any_of(other_inputs_, [&](const auto& other) {
           std::error_code is_absent;
           return equivalent(other, file, is_absent);
         });
}

// Found only now, since a file may have been changed during the run.
const written_files& output_folder::replaceable() {
  if (!replaceable_) {
    replaceable_ = find_unchanged_files(folder_);
    std::erase_if(*replaceable_,
                  [&](const auto& entry) { return is_input(folder_ / entry.first); });
  }
  return *replaceable_;
}

void output_folder::choose_name(staged_file& staged) {
  const std::string& name = staged.wanted_name;
  std::filesystem::path free = name;
  while (exists(symlink_status(folder_ / free)) && !replaceable().contains(free)) {
    free.replace_extension(".out" + free.extension().string());
  }
  if (free != name) {
    notes_.push_back(fmt::format(
        "{} {}, so the result is in {}", (folder_ / name).string(),
        is_input(folder_ / name) ? "is named by the experiment" : "is not as a run has left it",
        free.string()));
  }
  staged.name = free;
}

output_file& output_folder::stage_early(const std::string& name) {
  const auto draft = folder_ / fmt::format(".{}.partial", name);
  remove(draft);
  return staged_.emplace_back(staged_file{name, "", draft, {draft, (folder_ / name).string()}})
      .file;
}

output_file& output_folder::stage(const std::string& name) {
  output_file& file = stage_early(name);
  choose_name(staged_.back());
  return file;
}

void output_folder::continue_after(const std::string& name, std::uint64_t step) {
  const std::filesystem::path first = name;
  const std::string prefix = first.stem().string() + ".after-";
  const std::string next = fmt::format("{}{}{}", prefix, step, first.extension().string());
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (const std::string found = entry.path().filename();
        found == name || (found.starts_with(prefix) && found != next)) {
      other_inputs_.push_back(entry.path());
    }
  }
  if (exists(folder_ / name)) {
    std::ranges::find(staged_, name, &staged_file::wanted_name)->wanted_name = next;
    notes_.push_back(fmt::format("{} is kept, and what follows step {} is in {}",
                                 (folder_ / name).string(), step, next));
  }
}

std::filesystem::path output_folder::path_of(const std::string& name) const {
  return folder_ / std::ranges::find(staged_, name, &staged_file::wanted_name)->name;
}

void output_folder::commit() {
  written_files fresh;
  for (staged_file& staged : staged_) {
    if (staged.name.empty()) {
      choose_name(staged);
    }
    staged.file.close();
    fresh.emplace(staged.name, hash_file(staged.draft));
  }
  // With both in the list, a run that is killed here leaves no file that the next would not know.
  written_files both = replaceable();
  both.insert(fresh.begin(), fresh.end());
  list_written_files(folder_, both);
  for (const auto& earlier : replaceable()) {
    if (!fresh.contains(earlier.first)) {
      remove(folder_ / earlier.first);
    }
  }
  for (; !staged_.empty(); staged_.pop_front()) {
    rename(staged_.front().draft, folder_ / staged_.front().name);
  }
  list_written_files(folder_, fresh);
  replaceable_.reset();
}

}  // namespace ganglion::frontend
