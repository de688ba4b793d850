#pragma once

// Settings in results and reports.

#include <ganglion/setting.hpp>

#include "output/fact.hpp"
#include "output/json.hpp"

namespace ganglion::frontend {

json setting_json(const setting& value);

/// The same, but that a list of over 100 values gives way to a text that says how many they are.
json brief_json(const setting& value);

/// A line for each value, under the key that `--set` takes. It ends after 500.
std::vector<fact> list_settings(const json& settings);

}  // namespace ganglion::frontend
