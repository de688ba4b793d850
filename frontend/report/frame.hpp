#pragma once

// What every report looks like.

#include "output/fact.hpp"
#include "output/json.hpp"

namespace ganglion::frontend {

/// `drawing` is HTML, and the rest text.
std::string framed(std::string_view title, std::string_view caption, const std::string& drawing,
                   bool is_wide);

/// One page, with no script and no link to anything outside it. `figures` and `rest` are HTML.
std::string html_page(const std::string& title, const std::vector<fact>& facts,
                      const json& settings, const std::string& figures,
                      const std::string& rest = {});

}  // namespace ganglion::frontend
