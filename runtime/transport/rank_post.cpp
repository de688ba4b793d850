#include "transport/rank_post.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>

#include <ganglion/error.hpp>
#include <ganglion/io/native_code.hpp>

namespace ganglion {

namespace {

constexpr std::chrono::microseconds time_between_looks{500};

std::unique_ptr<rank_links> start_mpi() {
  const auto file = library_holding(reinterpret_cast<const void*>(&start_mpi))
                        .replace_filename("libganglion_mpi.so");
  if (!exists(file)) {
    throw input_error(
        "this ganglion was built without MPI; install libopenmpi-dev, and build it with "
        "-DGANGLION_MPI=ON");
  }
  // Open MPI's own modules look for its symbols among the global ones.
  void* const module = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (module == nullptr) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps it for each thread
    throw input_error(fmt::format("MPI cannot be loaded: {}", dlerror()));
  }
  return std::unique_ptr<rank_links>(
      reinterpret_cast<decltype(&ganglion_start_mpi)>(dlsym(module, "ganglion_start_mpi"))());
}

}  // namespace

rank_post::rank_post()
    : links_(start_mpi()), watch_([this](const std::stop_token& ending) {
        while (!ending.stop_requested()) {
          look_for_mail();
          std::this_thread::sleep_for(time_between_looks);
        }
      }) {}

void rank_post::send(rank_links::letter sent) {
  const std::lock_guard guard(links_mutex_);
  if (links_) {
    links_->send(std::move(sent));
  }
}

void rank_post::shut_down() {
  watch_ = {};
  const std::lock_guard guard(links_mutex_);
  links_.reset();
}

void rank_post::set_reader(reader next) {
  const std::lock_guard guard(reader_mutex_);
  reader_ = std::move(next);
}

void rank_post::look_for_mail() {
  const std::unique_lock reading(reader_mutex_, std::try_to_lock);
  while (reading && reader_) {
    std::unique_lock guard(links_mutex_);
    auto letter = links_ ? links_->try_to_receive() : std::nullopt;
    guard.unlock();
    if (!letter) {
      return;
    }
    reader_(std::move(*letter));
  }
}

}  // namespace ganglion
