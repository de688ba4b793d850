#include "commands/local_workers.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>

namespace ganglion::frontend {

local_workers::child::child(std::vector<std::string> arguments) {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe");
  std::vector<char*> words(arguments.size() + 1);
  std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC));
  output_.emplace(ends[0]);
  const descriptor input(ends[1]);
  const pid_t parent = getpid();
  id_ = checked(fork());
  if (id_ == 0) {
    // SIGKILL reaches even a frozen worker. In a group of its own it does not hear Ctrl-C, since
    // the host needs it in order to save.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    if (getppid() == parent && dup2(input.number(), STDOUT_FILENO) >= 0) {
      execv(program.c_str(), words.data());
    }
    _exit(1);
  }
}

local_workers::child::~child() {
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

std::string local_workers::child::await_address() const {
  constexpr int start_milliseconds_max = 4000;
  pollfd awaited{output_->number(), POLLIN};
  std::array<char, 256> line{};  // So short a line is written whole.
  if (checked(poll(&awaited, 1, start_milliseconds_max)) == 0 ||
      checked(read(awaited.fd, line.data(), line.size() - 1)) == 0) {
    return "";
  }
  const std::string_view text(line.data(), std::strcspn(line.data(), "\n"));
  return std::string(text.substr(text.rfind(' ') + 1));
}

local_workers::local_workers(std::size_t count, std::size_t threads,
                             const std::vector<loaded_plugin>& plugins) {
  std::vector<std::string> arguments{
      "ganglion", "worker", "--once", "--port", "0", "--threads", std::to_string(threads)};
  for (const loaded_plugin& each : plugins) {
    arguments.insert(arguments.end(), {"--plugin", each.file.string()});
  }
  try {
    while (children_.size() < count) {
      children_.emplace_back(arguments);
    }
    for (const child& each : children_) {
      if (addresses_.emplace_back(each.await_address()).as_text().empty()) {
        throw run_error(fmt::format("worker {} ended or froze as it started", addresses_.size()));
      }
    }
  } catch (const std::system_error& error) {
    throw run_error("cannot start a worker: " + error.code().message());
  }
}

void local_workers::list_in(setting& experiment) const {
  const setting* given = experiment.find("machine");
  setting machine = given != nullptr ? *given : setting();
  machine.set("workers", setting::list(addresses_)).set_origin({.key = "--processes"});
  machine.erase("tls");
  experiment.set("machine", std::move(machine));
}

}  // namespace ganglion::frontend
