#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/fsuid.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <list>

#include <ganglion/detail/descriptor.hpp>

#include "helpers/program.hpp"

namespace ganglion::test::monitor_test {
namespace {

/// A paused run of an example, in a process of its own.
class listening_run {
public:
  explicit listening_run(const std::string& options = "",
                         const std::string& example = "fruit-map.toml")
      : output_(popen(("echo $$; cd '" + scratch_path("").string() +
                       "'; exec '" GANGLION_PROGRAM "' run '" GANGLION_SOURCE "/examples/" +
                       example + "' --json --listen 0 --paused 2>&1 " + options)
                          .c_str(),
                      "r")),
        process_(std::stoi(read_line())) {
    const std::string address = read_line();
    port_ = std::stoi(address.substr(address.find("127.0.0.1:") + std::strlen("127.0.0.1:")));
  }
  listening_run(const listening_run&) = delete;
  listening_run& operator=(const listening_run&) = delete;
  ~listening_run() {
    kill(process_, SIGKILL);
    pclose(output_);
  }

  std::string watch(const std::string& options) const {
    return shell("ganglion watch " + std::to_string(port_) + " " + options).out;
  }

  nlohmann::json frame() const {
    const std::string lines = watch("--json --events frame --count 1");
    return nlohmann::json::parse(lines.substr(lines.rfind('\n', lines.size() - 2) + 1));
  }

  /// Waits until it is held after that step.
  nlohmann::json frame_at(int step) const {
    nlohmann::json now = frame();
    while (now["step"] != step || now["state"] != "paused") {
      now = frame();
    }
    return now;
  }

  /// Waits for the end.
  nlohmann::json result() const {
    for (int next = std::fgetc(output_); next != EOF && std::ungetc(next, output_) != '{';
         next = std::fgetc(output_)) {
      read_line();  // A note.
    }
    return nlohmann::json::parse(output_);
  }

  descriptor send(const std::string& request) const {
    descriptor line(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address{
        AF_INET, htons(static_cast<std::uint16_t>(port_)), {htonl(INADDR_LOOPBACK)}};
    REQUIRE(connect(line.number(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) ==
            0);
    ::send(line.number(), request.data(), request.size(), MSG_NOSIGNAL);
    return line;
  }

private:
  std::string read_line() const {
    std::array<char, 200> line{};
    REQUIRE(std::fgets(line.data(), line.size(), output_) != nullptr);
    return line.data();
  }

  std::FILE* output_;
  pid_t process_;
  int port_ = 0;
};

std::string request(const std::string& start, const std::string& headers = "Host: localhost\r\n") {
  return start + " HTTP/1.1\r\n" + headers + "\r\n";
}

/// Reads until `part` has come, or the line ends.
std::string read_until(const descriptor& line, const std::string& part) {
  std::string text;
  std::array<char, 65536> block{};
  for (std::size_t searched = 0; text.find(part, searched) == std::string::npos;) {
    searched = text.size() - std::min(text.size(), part.size());
    const ssize_t count = ::read(line.number(), block.data(), block.size());
    if (count <= 0) {
      break;
    }
    text.append(block.data(), count);
  }
  return text;
}

int status_of(const descriptor& line) {
  return std::stoi(read_until(line, "\r\n").substr(std::strlen("HTTP/1.1 ")));
}

TEST_CASE("watch steps a run and detaches and the run ends with the same bits and packets") {
  const listening_run run;
  CHECK(run.frame()["state"] == "paused");
  run.watch("--send step");
  while (run.frame()["step"] == 0) {
  }
  CHECK(run.frame()["step"] == 1);
  check_holds(run.watch("--count 1"), {"fruit-map.toml: som", "step 1, paused"});

  const descriptor stream = run.send(request("GET /events?events=fire,curve"));
  read_until(stream, R"("start")");
  run.watch("--send resume");
  check_holds(read_until(stream, R"("end")"), {R"("fire")", "distance to the winner", R"("end")"});
  const auto plain = shell("ganglion run $examples/fruit-map.toml --json").json();
  const auto watched = run.result();
  CHECK(watched["digest"] == plain["digest"]);
  CHECK(watched["traffic"] == plain["traffic"]);
}

TEST_CASE("a paused run has its files up to date") {
  const listening_run run("--trace " + scratch_path("paused.jsonl").string());
  run.frame();
  run.watch("--send step");
  while (read_file(scratch_path("paused.jsonl")).find(R"("tick": 1})") == std::string::npos) {
  }
  CHECK(run.frame()["step"] == 1);
}

TEST_CASE("clients hear that a run has failed") {
  const listening_run run("--set \"observer=[{ kind = 'trace', file = '/dev/full' }]\"");
  const descriptor stream = run.send(request("GET /events"));
  read_until(stream, R"("start")");
  run.watch("--send resume");
  check_holds(read_until(stream, "No space"),
              {R"({"event":"end","state":"failed","error":")", "/dev/full"});
}

TEST_CASE("a run is stepped, run to a step and saved, and each save resumes to the same bits") {
  struct example {
    std::string file;
    std::string options;
  };
  for (const auto& [file, options] :
       {example{"fruit-map.toml", "--set model.iterations=30"},
        example{"fruit-classifier.toml", "--set model.epochs=3"},
        example{"nil/xor.nil", "--set run.steps=40"}, example{"cuba.toml", "--set run.duration=5"},
        example{"topologies.toml",
                "--set run.mode=bounded --set run.bound=3 --set machine.pes=4"}}) {
    INFO(file);
    const listening_run run(options, file);
    const descriptor notices = run.send(request("GET /events?events=text"));
    run.frame_at(0);
    run.watch("--send step=7");
    run.frame_at(7);
    run.watch("--send until=12");
    CHECK(run.frame_at(12)["recent"]["after_step"] >= 7);
    CHECK(status_of(run.send(request("POST /until?step=11"))) == 409);
    run.watch("--send save");
    const std::string saved = std::filesystem::path(file).stem().string() + ".step-12.ckpt";
    check_holds(read_until(notices, saved), {"Saved step 12 as "});
    run.watch("--send step");
    run.frame_at(13);
    run.watch("--send resume");
    const std::string plain = fmt::format("ganglion run --json $examples/{} {}", file, options);
    const auto digest = shell(plain).json()["digest"];
    CHECK(run.result()["digest"] == digest);
    CHECK(shell(fmt::format("{} --resume {}", plain, saved)).json()["digest"] == digest);
  }
}

TEST_CASE("a bound that a client sets holds from the next step on, as in the shell") {
  const listening_run run("--set run.mode=bounded --set run.bound=4", "repair.toml");
  const descriptor notices = run.send(request("GET /events?events=text"));
  run.frame_at(0);
  run.watch("--send bound=0");
  read_until(notices, "The bound is 0 after step 0");
  run.watch("--send resume");
  const auto result = run.result();
  CHECK(result["run"]["bound"] == 0);
  CHECK(result["digest"] ==
        shell("ganglion run $examples/repair.toml --json --set run.mode=bounded --set run.bound=0")
            .json()["digest"]);
}

TEST_CASE("commands that do not fit the run are refused") {
  const listening_run run;
  run.frame_at(0);
  for (const auto& [target, status] : {std::pair("/step?count=0", 400),
                                       {"/step?count=-1", 400},
                                       {"/until", 400},
                                       {"/until?step=1x", 400},
                                       {"/bound?value=1000000001", 400},
                                       {"/bound?value=2", 409}}) {
    CHECK(status_of(run.send(request(std::string("POST ") + target))) == status);
  }
  check_refused("ganglion watch 1 --send until", {"--send", "until=N"});
  check_refused("ganglion watch 1 --send pause3", {"--send", "'pause3'"});
  CHECK(run.frame()["step"] == 0);
}

TEST_CASE("a map shows its weights as they form, and its last step while it is scored") {
  const listening_run run("--set 'data.image=[2, 2]'");
  const auto first = run.frame_at(0)["figures"][0];
  CHECK(first["title"] == "Prototypes");
  run.watch("--send step=100");
  CHECK(run.frame_at(100)["figures"][0]["levels"] != first["levels"]);
  const descriptor stream = run.send(request("GET /events?events=frame"));
  read_until(stream, R"("paused")");
  run.watch("--send resume");
  check_holds(read_until(stream, R"("event":"end")"), {R"("state":"scoring","step":4000)"});
}

TEST_CASE("the monitor refuses other sites and outsized requests and stays paused") {
  const listening_run run;
  const auto status = [&](const std::string& text) { return status_of(run.send(text)); };
  CHECK(status(request("GET /")) == 200);
  CHECK(status(request("GET /", "Host: localhost.example\r\n")) == 403);
  CHECK(status(request("POST /resume", "")) == 403);
  CHECK(status(request("POST /resume", "Host: localhost\r\nOrigin: http://other.example\r\n")) ==
        403);
  CHECK(status(request("GET /events", "Host: localhost\r\nSec-Fetch-Site: cross-site\r\n")) == 403);
  CHECK(status(request("GET /resume")) == 405);
  CHECK(status(request("GET /../CMakeLists.txt")) == 404);
  CHECK(status(request("GET /events?events=all")) == 400);
  CHECK(status(request("GET /" + std::string(9000, 'a'))) == 431);
  CHECK(status(request("POST /resume", "Host: localhost\r\nContent-Length: 2000\r\n")) == 413);
  CHECK(run.frame()["step"] == 0);
}

TEST_CASE("streams are limited and leave room for commands") {
  const listening_run run;
  std::list<descriptor> streams;
  while (streams.size() < 16) {
    CHECK(status_of(streams.emplace_back(run.send(request("GET /events")))) == 200);
  }
  CHECK(status_of(run.send(request("GET /events"))) == 503);
  CHECK(status_of(run.send(request("POST /step"))) == 200);
}

TEST_CASE("a client that does not read holds nothing up and is told what it lost") {
  const listening_run run("--set model.iterations=100000000");
  const descriptor silent = run.send(request("GET /events?events=fire,hop,frame"));
  const descriptor mute = run.send("GET /");
  read_until(silent, R"("start")");
  run.watch("--send resume");
  while (run.frame()["step"] < 1000) {
  }
  check_holds(read_until(silent, R"("lost")"), {R"("lost")"});
}

TEST_CASE("the monitor reads percent escapes") {
  const listening_run run;
  const descriptor line =
      run.send("GET /%65vents?events=frame%2Ctext HTTP/1.1\r\nHost: localhost\r\n\r\n");
  std::string status(12, ' ');
  recv(line.number(), status.data(), status.size(), MSG_WAITALL);
  CHECK(status == "HTTP/1.1 200");
}

// Only root can make a socket that belongs to someone else.
TEST_CASE("another user is let in only with --any-user" * doctest::skip(geteuid() != 0)) {
  for (const auto& [options, wanted] :
       {std::pair{"", "HTTP/1.1 403"}, std::pair{"--any-user", "HTTP/1.1 200"}}) {
    const listening_run run(options);
    setfsuid(65534);
    const descriptor line = run.send("POST /pause HTTP/1.1\r\nHost: localhost\r\n\r\n");
    setfsuid(0);
    std::string status(12, ' ');
    recv(line.number(), status.data(), status.size(), MSG_WAITALL);
    CHECK(status == wanted);
  }
}

}  // namespace
}  // namespace ganglion::test::monitor_test
