#include "monitor/requests.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include <ganglion/detail/wording.hpp>
#include <ganglion/timing.hpp>

#include "report/page.hpp"
#include "viewer/files.hpp"

namespace ganglion::frontend {

namespace {

/// Another site's page reaches this port under a name of its own, if that resolves to loopback. The
/// port may be any, since a tunnel changes it.
bool names_loopback(std::string_view host) {
  const std::size_t colon = host.find_last_not_of("0123456789");
  if (colon != std::string_view::npos && host[colon] == ':') {
    host = host.substr(0, colon);
  }
  return host == "127.0.0.1" || host == "[::1]" || boost::iequals(host, "localhost");
}

/// Browsers say where a request comes from. Other programs on this computer say nothing.
bool is_from_another_site(const monitor_request& asked) {
  const bool follows_a_link = asked.target == "/";
  return (!asked.origin.empty() && !boost::iequals(asked.origin, "http://" + asked.host)) ||
         (!follows_a_link && !asked.fetch_site.empty() && asked.fetch_site != "same-origin" &&
          asked.fetch_site != "none");
}

/// Clients such as `URLSearchParams` write a comma as %2C.
std::string without_escapes(std::string_view text) {
  std::string plain;
  for (; !text.empty(); text.remove_prefix(1)) {
    unsigned char byte = text.front();
    if (byte == '%' && text.size() >= 3 &&
        std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3) {
      text.remove_prefix(2);
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

monitor_reply open_streams(std::string_view query) {
  constexpr std::string_view key = "?events=";
  std::vector<std::string> names{"frame", "text"};
  if (!query.empty()) {
    boost::split(names, query.starts_with(key) ? query.substr(key.size()) : query,
                 [](char each) { return each == ','; });
  }
  stream_set chosen;
  for (const std::string& name : names) {
    const auto* found = std::ranges::find(stream_names, name);
    if (found == stream_names.end()) {
      return {400, fmt::format("ask for /events{}{}, or for some of those\n", key,
                               fmt::join(stream_names, ","))};
    }
    chosen.set(found - stream_names.begin());
  }
  return {.type = "application/x-ndjson", .streams = chosen};
}

/// Of a query "?KEY=N".
std::optional<std::uint64_t> number_in(std::string_view query, std::string_view key) {
  const std::string start = fmt::format("?{}=", key);
  if (!query.starts_with(start)) {
    return std::nullopt;
  }
  query.remove_prefix(start.size());
  std::uint64_t number = 0;
  const auto [end, fault] = std::from_chars(query.begin(), query.end(), number);
  return fault == std::errc() && end == query.end() ? std::optional(number) : std::nullopt;
}

monitor_reply steer(std::string_view path, std::string_view query, steering& run) {
  if (path == "/step") {
    const auto count = query.empty() ? 1 : number_in(query, "count").value_or(0);
    if (count == 0) {
      return {400, "give the number of steps, from 1, as in /step?count=10\n"};
    }
    run.step(count);
  } else if (path == "/until") {
    const auto step = number_in(query, "step");
    if (!step) {
      return {400, "give the step, as in /until?step=500\n"};
    }
    if (*step < run.present_step()) {
      return {409, fmt::format("the run is at step {} already, and cannot go back\n",
                               with_commas(run.present_step()))};
    }
    run.run_until(*step);
  } else if (path == "/bound") {
    const auto bound = number_in(query, "value");
    if (!bound || *bound > bound_max) {
      return {400, fmt::format("give the bound, from 0 to {}, as in /bound?value=4\n",
                               with_commas(bound_max))};
    }
    if (!run.has_bound) {
      return {409, "only a run in the bounded mode has a bound, once it has read its files\n"};
    }
    run.set_bound(static_cast<std::uint32_t>(*bound));
  } else if (path == "/save") {
    if (!run.can_save) {
      return {409, "a run can be saved once it has read its files, unless its clock is free\n"};
    }
    run.save();
  } else {
    path == "/pause" ? run.pause() : run.resume();
  }
  return {200, "done\n"};
}

}  // namespace

monitor_reply answer(const monitor_request& asked, steering& run) {
  static const std::set<std::string> commands{"/pause", "/resume", "/step",
                                              "/until", "/bound",  "/save"};
  static const std::map<std::string, monitor_reply> files{
      {"/", {200, live_page(), "text/html"}},
      {"/viewer.css", {200, viewer_files::style, "text/css"}},
      {"/d3.js", {200, viewer_files::d3, "text/javascript"}},
      {"/viewer.js", {200, viewer_files::script, "text/javascript"}}};

  if (!names_loopback(asked.host)) {
    return {403, "the monitor answers only as 127.0.0.1 or localhost\n"};
  }
  if (is_from_another_site(asked)) {
    return {403, "the monitor answers no page of another site\n"};
  }
  const std::size_t query = std::min(asked.target.find('?'), asked.target.size());
  const std::string path = without_escapes(asked.target.substr(0, query));
  if (!commands.contains(path) && !files.contains(path) && path != "/events") {
    return {404,
            fmt::format("there is GET / and /events, and POST {}\n", fmt::join(commands, ", "))};
  }
  if (const char* due = commands.contains(path) ? "POST" : "GET"; asked.method != due) {
    return {405, fmt::format("use {}\n", due)};
  }
  if (commands.contains(path)) {
    return steer(path, asked.target.substr(query), run);
  }
  return files.contains(path) ? files.at(path)
                              : open_streams(without_escapes(asked.target.substr(query)));
}

}  // namespace ganglion::frontend
