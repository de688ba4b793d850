#include <fmt/format.h>
#include <fmt/ranges.h>

#include <csignal>

#include <ganglion/detail/wording.hpp>

#include "commands/commands.hpp"
#include "monitor/client.hpp"
#include "output/json.hpp"
#include "terminal/terminal.hpp"

namespace ganglion::frontend {

namespace {

/// Takes a port, HOST:PORT, or the address that `--listen` has printed.
endpoint read_address(std::string_view text) {
  constexpr std::string_view scheme = "http://";
  text.remove_prefix(text.starts_with(scheme) ? scheme.size() : 0);
  text.remove_suffix(text.ends_with('/') ? 1 : 0);
  const bool is_a_port = text.find_first_not_of("0123456789") == std::string_view::npos;
  endpoint address = endpoint::parse((is_a_port ? "127.0.0.1:" : "") + std::string(text));
  if (!address.is_loopback()) {
    throw input_error("a run listens on loopback only; bring its port here with ssh -L");
  }
  return address;
}

/// "step=10" is "/step?count=10".
std::string route_of(const std::string& command) {
  const std::map<std::string, std::string> starts{
      {"pause", "/pause"},        {"resume", "/resume"},     {"step", "/step"},
      {"save", "/save"},          {"step=", "/step?count="}, {"until=", "/until?step="},
      {"bound=", "/bound?value="}};
  const std::size_t digits = command.find_last_not_of("0123456789") + 1;
  const auto start = starts.find(command.substr(0, digits));
  if (start == starts.end() || start->first.ends_with('=') == (digits == command.size())) {
    throw input_error(fmt::format(
        "--send: {} is no command; give pause, resume, step, step=N, until=N, bound=N or save",
        excerpt(command)));
  }
  return start->second + command.substr(digits);
}

std::string describe_progress(const json& now) {
  const std::uint64_t planned = now.at("planned");
  const std::string activity = now.at("activity");
  return planned == 0 ? activity
                      : fmt::format("{} {} of {}", activity, with_commas(now.at("done")),
                                    with_commas(planned));
}

std::string describe_frame(const json& now) {
  std::string text =
      fmt::format("step {}, {}; {}; {}; lead {}", with_commas(now.at("step")),
                  now.at("state").get<std::string>(), describe_progress(now),
                  counted(now.at("traffic").at("packets"), "packet"),
                  std::ranges::max(now.at("leads").get<std::vector<std::uint64_t>>()));
  for (const auto& curve : now.at("curves").items()) {
    const json& last = curve.value().back().back();
    text += fmt::format("; {} {:.4g}", curve.key(), last.is_null() ? NAN : last.get<double>());
  }
  return text;
}

/// An event that has no words of its own stays JSON.
std::string in_words(const json& message, std::string_view line) {
  const std::string kind = message.at("event");
  if (kind == "start") {
    return fmt::format("{}: {}, {}; {}", message.at("title").get<std::string>(),
                       message.at("model").get<std::string>(), counted(message.at("units"), "unit"),
                       message.at("machine").at("name").get<std::string>());
  }
  if (kind == "lost") {
    return fmt::format("fell behind, and lost {} and {}", counted(message.at("frames"), "frame"),
                       counted(message.at("events"), "event"));
  }
  if (kind == "frame" || kind == "progress") {
    return kind == "frame" ? describe_frame(message) : describe_progress(message);
  }
  if (kind == "text" || kind == "notice") {
    return message.at("text");
  }
  return std::string(kind == "end" ? "the run is over" : line);
}

}  // namespace

void watch_run(const watch_request& asked) {
  const endpoint address = read_address(asked.address);
  if (asked.command) {
    return ask_monitor(address, true, route_of(*asked.command),
                       [](std::string_view) { return false; });
  }
  // Nothing is held back, so Ctrl-C need only give its status.
  std::signal(SIGINT, [](int) { std::_Exit(130); });
  std::uint64_t heard = 0;
  bool is_over = false;
  const auto show = [&](std::string_view line) {
    const json message = json::parse(line, nullptr, false);
    if (!message.contains("event")) {
      throw run_error(fmt::format("what answers at {} is no run's monitor", address.text()));
    }
    print((asked.as_json ? std::string(line) : in_words(message, line)) + "\n");
    flush_output();
    heard += std::ranges::count(asked.events, message["event"].get<std::string>()) > 0 ? 1 : 0;
    if (message["event"] == "end" && message.value("state", "") == "failed") {
      throw run_error("the run has failed: " + message.value("error", "its own output says why"));
    }
    is_over = message["event"] == "end" || heard == asked.count || output_fault();
    return !is_over;
  };
  ask_monitor(address, false, fmt::format("/events?events={}", fmt::join(asked.events, ",")), show);
  if (!is_over) {
    throw run_error("the line broke before the run had ended");
  }
}

}  // namespace ganglion::frontend
