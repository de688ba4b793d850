#include <ganglion/output_file.hpp>

#include <fmt/core.h>

#include <ganglion/error.hpp>

namespace ganglion {

output_file::output_file(const std::filesystem::path& path, std::string name)
    : name_(std::move(name)), stream_(std::fopen(path.c_str(), "wbe"), std::fclose) {
  if (!stream_) {
    fail();
  }
}

void output_file::fail() const {
  throw run_error(
      fmt::format("cannot write '{}': {}", name_, std::generic_category().message(errno)));
}

void output_file::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, stream_.get()) != 1) {
    fail();
  }
}

void output_file::rewrite_start(std::string_view bytes) {
  const auto seek = [&](int origin) {
    if (std::fseek(stream_.get(), 0, origin) != 0) {
      fail();
    }
  };
  seek(SEEK_SET);
  write(bytes);
  seek(SEEK_END);
}

void output_file::flush() {
  if (std::fflush(stream_.get()) != 0) {
    fail();
  }
}

void output_file::close() {
  if (stream_.get_deleter()(stream_.release()) != 0) {
    fail();
  }
}

}  // namespace ganglion
