#pragma once

#include <ganglion/experiment.hpp>

#include "output/output_folder.hpp"

namespace ganglion::cli {

/// `stem` and `extension`, unless a setting names that file of the folder. Then it gives another
/// name, and adds a note.
std::string name_beside_inputs(const output_folder& folder, const std::string& stem,
                               const std::string& extension, const setting& inputs,
                               std::vector<std::string>& notes);

/// Writes the files of `--out`, never over one that the experiment reads. Returns notes about that,
/// and about arrays that an earlier run has left there.
std::vector<std::string> save_results(output_folder& folder, const std::string& title,
                                      const experiment& trial, const experiment_result& result);

}  // namespace ganglion::cli
