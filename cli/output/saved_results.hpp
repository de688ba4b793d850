#pragma once

#include <ganglion/experiment.hpp>

#include "output/output_folder.hpp"

namespace ganglion::cli {

/// Writes the files of `--out`, and returns where the report is.
std::filesystem::path save_results(output_folder& folder, const std::string& title,
                                   const experiment& trial, const experiment_result& result);

}  // namespace ganglion::cli
