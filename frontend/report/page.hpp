#pragma once

// The viewer's pages. frontend/viewer/types.d.ts gives the shapes of what they carry.

#include "output/fact.hpp"
#include "output/json.hpp"

namespace ganglion::frontend {

struct report_origin {
  std::string title;
  std::string command;  ///< Empty unless it was run by one.
};

/// What the reports of runs and of sweeps both have.
json start_report(std::string_view kind, const report_origin& origin, const json& settings,
                  const std::vector<std::string>& notes);
/// Of its settings, a result keeps only the pace.
json without_settings(json result);
json facts_json(const std::vector<fact>& facts);

/// One file, which loads nothing.
std::string report_page(const json& report);
/// It loads /viewer.css, /d3.js and /viewer.js, since its server allows no script within a page.
std::string live_page();

}  // namespace ganglion::frontend
