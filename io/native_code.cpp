#include <ganglion/io/native_code.hpp>

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <mutex>

#include <ganglion/error.hpp>
#include <ganglion/io/text.hpp>
#include <ganglion/random.hpp>

#include "child_process.hpp"

namespace ganglion {

namespace {

namespace fs = std::filesystem;

std::string variable_or(const char* name, const std::string& fallback) {
  const char* value = secure_getenv(name);
  return value != nullptr && !trim(value).empty() ? value : fallback;
}

/// What is in it gets run, so nobody else may be able to put anything there.
fs::path open_code_cache() {
  fs::path caches = variable_or("XDG_CACHE_HOME", "");
  caches = caches.is_absolute() ? caches : fs::path(variable_or("HOME", "")) / ".cache";
  if (!caches.is_absolute()) {
    throw input_error("native code needs a cache folder; set HOME or XDG_CACHE_HOME");
  }
  create_directories(caches);
  mkdir((caches / "ganglion").c_str(), S_IRWXU);
  const fs::path folder = canonical(caches / "ganglion");
  for (fs::path each = folder;; each = each.parent_path()) {
    struct stat about {};
    stat(each.c_str(), &about);
    // In a folder like /tmp, others cannot replace what is ours.
    const bool is_above = each != folder;
    if ((about.st_uid != geteuid() && !(is_above && about.st_uid == 0)) ||
        ((about.st_mode & (is_above ? S_IWOTH : S_IWGRP | S_IWOTH)) != 0 &&
         !(is_above && (about.st_mode & S_ISVTX) != 0))) {
      throw input_error(fmt::format(
          "others can write to '{}', so no native code is kept in '{}'; make it yours alone, or "
          "set XDG_CACHE_HOME to a folder that is",
          each.string(), folder.string()));
    }
    if (!each.has_relative_path()) {
      return folder;
    }
  }
}

/// They are in include/, beside lib/ or a folder above that.
fs::path find_headers(const fs::path& library) {
  for (fs::path folder = library; folder.has_relative_path();) {
    folder = folder.parent_path();
    if (exists(folder / "include/ganglion/unit.hpp")) {
      return folder / "include";
    }
  }
  throw input_error(fmt::format("native code needs ganglion's headers, which are not beside '{}'",
                                library.string()));
}

std::vector<std::string> compiler_command(const fs::path& library) {
  const std::string compiler = variable_or("CXX", "c++");
  const auto words = words_of(compiler);
  std::vector<std::string> command(words.begin(), words.end());
  command.insert(command.end(),
                 {"-std=c++20", "-O3", "-w", "-ffp-contract=off", "-fno-math-errno",
                  "-fno-trapping-math", "-fPIC", "-shared", "-isystem", find_headers(library)});
  return command;
}

/// Others may be compiling the same, so the result gets its name only when it is whole.
void compile(std::vector<std::string> command, const std::string& source, const fs::path& library,
             const fs::path& result) {
  std::string scratch = result.string() + ".XXXXXX";
  if (mkdtemp(scratch.data()) == nullptr) {
    throw fs::filesystem_error("", result, {errno, std::generic_category()});
  }
  const std::shared_ptr<void> tidy(nullptr, [&](void*) {
    std::error_code ignored;
    fs::remove_all(scratch, ignored);
  });
  std::ofstream(scratch + "/code.cpp") << source;
  command.insert(command.end(), {scratch + "/code.cpp", library, "-o", scratch + "/code.so"});
  try {
    if (const child_outcome done = run_child(command, child_errors::with_output);
        !done.has_succeeded) {
      constexpr std::size_t shown_max = 2000;
      throw input_error(fmt::format("the compiler '{}' has failed on the native code\n{}",
                                    command[0], done.output.substr(0, shown_max)));
    }
  } catch (const std::system_error& error) {
    throw input_error(fmt::format(
        R"(native code needs a C++ compiler, but '{}' cannot be started: {}; install g++, name one in CXX, or use target = "interpreter")",
        command[0], error.code().message()));
  }
  fs::rename(scratch + "/code.so", result);
}

void* open_compiled(const std::string& source, const fs::path& library) {
  const std::vector<std::string> command = compiler_command(library);
  // The library stands for its headers, which change only with it.
  const std::string identity =
      fmt::format("{}\n{} {} {}\n{}", fmt::join(command, " "), library.string(), file_size(library),
                  last_write_time(library).time_since_epoch().count(), source);
  const auto bytes = std::as_bytes(std::span(identity));
  const fs::path file = open_code_cache() / fmt::format("{:016x}{:016x}.so", hash_bytes(bytes, 1),
                                                        hash_bytes(bytes, 2));
  void* handle = dlopen(file.c_str(), RTLD_NOW);
  if (handle == nullptr) {
    compile(command, source, library, file);
    handle = dlopen(file.c_str(), RTLD_NOW);
  }
  if (handle == nullptr) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps it for each thread
    throw input_error(fmt::format("native code cannot be loaded: {}", dlerror()));
  }
  return handle;
}

}  // namespace

std::filesystem::path library_holding(const void* function) {
  Dl_info library{};
  dladdr(function, &library);
  return library.dli_fname;
}

const void* load_native_code(const std::string& source, const std::string& symbol,
                             const void* linked) {
  static std::mutex turn;
  static std::map<std::string, void*> loaded;
  const std::scoped_lock one_at_a_time(turn);
  void*& handle = loaded[source];
  try {
    handle = handle != nullptr ? handle : open_compiled(source, canonical(library_holding(linked)));
  } catch (const fs::filesystem_error& error) {
    throw input_error(
        fmt::format("native code needs '{}': {}", error.path1().string(), error.code().message()));
  }
  return dlsym(handle, symbol.c_str());
}

}  // namespace ganglion
