#include "monitor/requests.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <charconv>
#include <map>

#include "page_files.hpp"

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

}  // namespace

monitor_reply answer(const monitor_request& asked, steering& run) {
  static const std::map<std::string, void (steering::*)()> commands{
      {"/pause", &steering::pause}, {"/step", &steering::step}, {"/resume", &steering::resume}};
  static const std::map<std::string, monitor_reply> files{
      {"/", {200, page_html, "text/html"}},
      {"/page.css", {200, page_css, "text/css"}},
      {"/page.js", {200, page_js, "text/javascript"}}};

  if (!names_loopback(asked.host)) {
    return {403, "the monitor answers only as 127.0.0.1 or localhost\n"};
  }
  if (is_from_another_site(asked)) {
    return {403, "the monitor answers no page of another site\n"};
  }
  const std::size_t query = std::min(asked.target.find('?'), asked.target.size());
  const std::string path = without_escapes(asked.target.substr(0, query));
  if (!commands.contains(path) && !files.contains(path) && path != "/events") {
    return {404, "there is GET / and /events, and POST /pause, /step and /resume\n"};
  }
  if (const char* due = commands.contains(path) ? "POST" : "GET"; asked.method != due) {
    return {405, fmt::format("use {}\n", due)};
  }
  if (commands.contains(path)) {
    (run.*commands.at(path))();
    return {200, "done\n"};
  }
  return files.contains(path) ? files.at(path)
                              : open_streams(without_escapes(asked.target.substr(query)));
}

}  // namespace ganglion::frontend
