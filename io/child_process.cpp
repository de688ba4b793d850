#include "child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <optional>

#include <ganglion/detail/descriptor.hpp>

namespace ganglion {

child_outcome run_child(std::vector<std::string> command, child_errors errors) {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC));
  const descriptor reading(ends[0]);
  std::optional<descriptor> writing(std::in_place, ends[1]);
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  if (errors == child_errors::with_output) {
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  } else {
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  }
  pid_t child = 0;
  const int fault = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  writing.reset();
  if (fault != 0) {
    throw std::system_error(fault, std::generic_category());
  }
  std::string bytes;
  std::vector<char> chunk(std::size_t{1} << 16U);
  for (ssize_t count = 0; (count = read(ends[0], chunk.data(), chunk.size())) != 0;) {
    if (count < 0 && errno != EINTR) {
      break;
    }
    bytes.append(chunk.data(), std::max<ssize_t>(count, 0));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {std::move(bytes), status == 0};
}

}  // namespace ganglion
