#pragma once

#include <ganglion/experiment.hpp>

#include "output/json.hpp"

namespace ganglion::frontend {

struct applied_rows {
  named_table answers;
  ganglion::traffic traffic;
  std::vector<std::string> notes;
};

/// Puts new rows through a trained net. Each of `overrides` has its dotted key in its origin.
applied_rows apply_checkpoint(const std::string& file, setting rows,
                              const std::vector<setting>& overrides, const registry& types,
                              run_options options);

/// A list with an object for each row.
json table_json(const named_table& table);

}  // namespace ganglion::frontend
