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

/// The table `scaling` says what was taken off each column, and what it was then divided by.
void add_target_scaling(findings& found, std::span<const double> offsets,
                        std::span<const double> divisors);
/// What it takes to check a result elsewhere: the inputs' scaling, and the rows that were held out.
void add_data_records(findings& found, const dataset& data);

}  // namespace ganglion
