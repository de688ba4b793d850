#include <ganglion/io/output_file.hpp>

#include <fcntl.h>
#include <fmt/format.h>

#include <ganglion/error.hpp>

namespace ganglion {
namespace {

constexpr std::size_t waiting_bytes_max = std::size_t{1} << 16U;

}  // namespace

template <class Action>
void output_file::attempt(Action action) const {
  try {
    action();
  } catch (const std::system_error& error) {
    throw run_error(fmt::format("cannot write '{}': {}", name_, error.code().message()));
  }
}

output_file::output_file(const std::filesystem::path& path, std::string name)
    : name_(std::move(name)) {
  attempt([&] {
    file_.emplace(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    is_regular_ = is_regular_file(path);
    if (is_regular_ && !file_->try_to_lock()) {
      throw run_error(fmt::format("another run is writing '{}'; choose another name", name_));
    }
    checked(is_regular_ ? ftruncate(file_->number(), 0) : 0);
  });
}

output_file::~output_file() try {
  if (!waiting_.empty()) {
    flush();
  }
} catch (const run_error&) {
  return;  // Whatever kept it from being closed is the failure to tell.
}

void output_file::hand_over(std::string_view bytes, std::size_t offset) const {
  attempt([&] {
    for (std::size_t done = 0; done < bytes.size();) {
      const std::string_view rest = bytes.substr(done);
      done += checked(is_regular_ ? pwrite(file_->number(), rest.data(), rest.size(),
                                           static_cast<off_t>(offset + done))
                                  : ::write(file_->number(), rest.data(), rest.size()));
    }
  });
}

void output_file::write(std::string_view bytes) {
  if (bytes.size() >= waiting_bytes_max && tail_.empty()) {
    flush();
    hand_over(bytes, written_);
    size_ = written_ += bytes.size();
  } else if ((waiting_ += bytes).size() >= waiting_bytes_max) {
    flush();
  }
}

void output_file::set_tail(std::string bytes) {
  tail_ = std::move(bytes);
  flush();
}

void output_file::rewrite_start(std::string_view bytes) {
  flush();
  attempt([&] { checked(pwrite(file_->number(), bytes.data(), bytes.size(), 0)); });
}

void output_file::flush() {
  const std::size_t start = std::exchange(written_, written_ + waiting_.size());
  const std::string bytes = std::exchange(waiting_, {}) + (is_regular_ ? tail_ : "");
  hand_over(bytes, start);
  const std::size_t size_before = std::exchange(size_, start + bytes.size());
  if (size_ < size_before) {
    attempt([&] { checked(ftruncate(file_->number(), static_cast<off_t>(size_))); });
  }
}

void output_file::close() {
  waiting_ += std::exchange(tail_, {});
  flush();
  // A network's file system may tell of a full disk only now.
  attempt([&] { checked(::close(dup(file_->number()))); });
  file_.reset();
}

}  // namespace ganglion
