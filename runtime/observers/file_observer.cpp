#include <ganglion/file_observer.hpp>

#include <fmt/format.h>

#include <fstream>
#include <utility>

namespace ganglion {

file_observer::file_observer(parameters& keys, std::string_view help, std::string signature)
    : name_(""), signature_(std::move(signature)) {
  if (const setting* given = keys.required("file", help, "a file")) {
    name_ = *given;
    if (name_.as_text().empty()) {
      name_.expected("a file's name");
    }
  }
}

bool file_observer::recognises(std::string_view start) const {
  return start.starts_with(signature_) || signature_.starts_with(start);
}

void file_observer::require_ours(const std::filesystem::path& path) const {
  std::error_code is_new;
  if (is_directory(path, is_new)) {
    name_.refuse(fmt::format("'{}' is a folder; name a file", path.string()));
  }
  if (is_regular_file(path, is_new)) {
    constexpr std::size_t telling_bytes = 256;
    std::string start(telling_bytes, '\0');
    start.resize(std::ifstream(path).read(start.data(), std::ssize(start)).gcount());
    if (!start.empty() && !recognises(start)) {
      name_.refuse(fmt::format(
          "'{}' holds something other than such an observer writes; remove it, or choose another "
          "name",
          path.string()));
    }
  }
}

void file_observer::check(const run_outline& /*run*/) {
  require_ours(name_.as_path());
}

std::filesystem::path file_observer::path_in(const run_view& run) const {
  return run.own_file(name_.as_path());
}

void file_observer::on_start(run_view& run) {
  run_ = &run;
  path_ = path_in(run);
  require_ours(path_);
  std::error_code opening_tells;
  create_directories(path_.parent_path(), opening_tells);
  try {
    file_.emplace(path_, path_.string());
  } catch (const run_error& error) {
    name_.refuse(error.what());
  }
}

void file_observer::on_progress(const progress& /*now*/) {
  if (const auto now = std::chrono::steady_clock::now(); now >= next_flush_) {
    next_flush_ = now + std::chrono::seconds(1);
    file_observer::on_pause();
  }
}

void file_observer::on_pause() {
  if (file_) {
    make_readable();
    file_->flush();
  }
}

void file_observer::close() {
  if (file_) {
    write_ending();
    make_readable();
    file_->close();
    file_.reset();
    after_closing(path_);
  }
}

}  // namespace ganglion
