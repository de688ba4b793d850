#pragma once

#include <nlohmann/json.hpp>

namespace ganglion::frontend {

using json = nlohmann::ordered_json;

/// On one line.
inline std::string as_text(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace ganglion::frontend
