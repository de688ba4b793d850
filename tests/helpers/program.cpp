#include "helpers/program.hpp"

#include <fmt/format.h>

namespace ganglion::test {

nlohmann::json finished_program::json() const {
  INFO(err);
  REQUIRE(status == 0);
  return nlohmann::json::parse(out);
}

finished_program shell(const std::string& command) {
  const std::string line = fmt::format(
      "cd '{}'; PATH='{}':'{}':$PATH examples='{}/examples'; ({}) >stdout 2>stderr </dev/null",
      scratch_path("").string(), std::filesystem::path(GANGLION_PROGRAM).parent_path().string(),
      GANGLION_EXAMPLE_PROGRAMS, GANGLION_SOURCE, command);
  const int status = std::system(line.c_str());
  return {WEXITSTATUS(status), read_file(scratch_path("stdout")),
          read_file(scratch_path("stderr"))};
}

void check_refused(const std::string& command, const std::vector<std::string>& parts, int status) {
  INFO(command);
  const finished_program done = shell(command);
  CHECK(done.status == status);
  check_holds(done.err, parts);
}

nlohmann::json read_report(const std::string& file) {
  const std::string page = read_file(scratch_path(file));
  const std::string opening = R"(id="data">)";
  const std::size_t first = page.find(opening) + opening.size();
  return nlohmann::json::parse(page.substr(first, page.find('<', first) - first));
}

}  // namespace ganglion::test
