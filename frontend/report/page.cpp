#include "report/page.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include <ganglion/version.hpp>

#include "output/settings.hpp"
#include "viewer/files.hpp"

namespace ganglion::frontend {

namespace {

std::string fill_page(const json& carried, const std::string& style, const std::string& script) {
  // Without a '<', no text of the user's can end the element that holds it.
  const std::string data = boost::replace_all_copy(as_text(carried), "<", R"(\u003c)");
  return fmt::format(fmt::runtime(viewer_files::html), fmt::arg("style", style),
                     fmt::arg("data", data), fmt::arg("script", script));
}

}  // namespace

json start_report(std::string_view kind, const report_origin& origin, const json& settings,
                  const std::vector<std::string>& notes) {
  return {{"kind", kind},
          {"title", origin.title},
          {"version", GANGLION_VERSION},
          {"command", origin.command},
          {"settings", facts_json(list_settings(settings))},
          {"notes", notes}};
}

json without_settings(json result) {
  result["run"]["pace"] = result.value("/experiment/run/pace"_json_pointer, json());
  result.erase("experiment");
  return result;
}

json facts_json(const std::vector<fact>& facts) {
  json rows = json::array();
  for (const fact& line : facts) {
    rows.push_back(json::array({line.name, line.value}));
  }
  return rows;
}

std::string report_page(const json& report) {
  return fill_page(report, fmt::format("<style>\n{}</style>", viewer_files::style),
                   fmt::format("<script>\n{}</script>\n<script type=\"module\">\n{}</script>",
                               viewer_files::d3, viewer_files::script));
}

std::string live_page() {
  return fill_page(
      {{"kind", "live"}, {"title", ""}}, R"(<link rel="stylesheet" href="viewer.css">)",
      R"(<script src="d3.js"></script><script type="module" src="viewer.js"></script>)");
}

}  // namespace ganglion::frontend
