#pragma once

#include <ganglion/io/columns.hpp>

#include "data/labels.hpp"

namespace ganglion {

enum class missing_policy { error, drop, mean };

/// One file's rows on their way into a dataset. With `missing_policy::mean`, inputs may be NaN.
struct portion {
  matrix inputs;
  raw_labels labels;
  std::vector<std::size_t> positions;  ///< Of its rows, among those that they were taken from.

  portion select(std::span<const std::size_t> rows) const;
};

struct portion_request {
  const setting* label_file;  ///< May be null.
  file_dialect dialect;
  missing_policy missing;
};

/// Uses `file` up.
portion read_portion(table& file, const column_roles& roles, const portion_request& request,
                     std::vector<std::string>& notes);

}  // namespace ganglion
