#pragma once

// What a score must be read with: the rows that it was taken on, and the score to beat.

#include <ganglion/dataset.hpp>
#include <ganglion/findings.hpp>

namespace ganglion {

/// The accuracy of always answering the training rows' commonest class. Requires scored labels.
double baseline_accuracy(const dataset& data);
/// The root mean square error of always answering their mean. Requires scored targets.
double baseline_error(const dataset& data);

/// Adds `scored_on`, and the baseline if there is one. `score` names the result that they belong
/// to. If that has a baseline and does not beat it, the run has fallen short.
void qualify_score(findings& found, const dataset& data, std::string_view score,
                   std::optional<double> baseline = {});

/// What was taken off each column, and what it was then divided by. Nothing if nothing was scaled.
void add_scaling_table(findings& found, const dataset& data,
                       std::span<const double> target_offsets = {},
                       std::span<const double> target_divisors = {});

}  // namespace ganglion
