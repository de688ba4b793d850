#include "scoring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/scaling.hpp"

namespace ganglion {

namespace {

std::vector<std::vector<named_table::cell>>& scaling_rows(findings& found) {
  const auto known = std::ranges::find(found.tables, "scaling", &named_table::name);
  return known != found.tables.end()
             ? known->rows
             : found.tables
                   .emplace_back(named_table{"scaling", {"role", "name", "offset", "divisor"}})
                   .rows;
}

}  // namespace

double baseline_accuracy(const dataset& data) {
  std::vector<std::size_t> counts(data.class_names.size());
  for (const std::uint32_t each : data.train.classes) {
    ++counts[each];
  }
  const auto& scored = data.test().classes;
  return static_cast<double>(
             std::ranges::count(scored, std::ranges::max_element(counts) - counts.begin())) /
         static_cast<double>(scored.size());
}

double baseline_error(const dataset& data) {
  const std::vector<column_statistics> trained = summarise(data.train.targets);
  const std::vector<float>& scored = data.test().targets.values;
  double squares = 0;
  for (std::size_t index = 0; index < scored.size(); ++index) {
    const double error = scored[index] - trained[index % trained.size()].mean;
    squares += error * error;
  }
  return std::sqrt(squares / static_cast<double>(scored.size()));
}

void qualify_score(findings& found, const dataset& data, std::string_view score,
                   std::optional<double> baseline) {
  constexpr std::array names{"training rows", "holdout", "test rows"};
  const auto result = std::ranges::find(found.results, score, &finding::name);
  if (result == found.results.end()) {
    return;
  }
  result->is_score = true;
  const double value = std::get<double>(result->value);
  found.results.push_back({"scored_on", names.at(static_cast<std::size_t>(data.scored_on))});
  if (!baseline) {
    return;
  }
  found.results.push_back({"baseline", *baseline});
  if (score == "accuracy" ? value <= *baseline && value < 1 : value >= *baseline && value > 0) {
    found.shortfalls.emplace_back("it does no better than always giving one answer");
  }
}

void add_target_scaling(findings& found, std::span<const double> offsets,
                        std::span<const double> divisors) {
  for (std::size_t output = 0; output < offsets.size(); ++output) {
    scaling_rows(found).push_back(
        {"target", fmt::format("output {}", output + 1), offsets[output], divisors[output]});
  }
}

void add_data_records(findings& found, const dataset& data) {
  const row_recipe& recipe = data.recipe;
  for (std::size_t input = 0; input < recipe.offsets.size(); ++input) {
    auto& rows = scaling_rows(found);
    rows.insert(rows.begin() + static_cast<std::ptrdiff_t>(input),
                {"input", data.input_names[input], recipe.offsets[input], recipe.divisors[input]});
  }
  if (data.scored_on == scored_rows::holdout) {
    found.arrays.push_back({.name = "test_rows",
                            .shape = {data.test_positions.size()},
                            .integers = {data.test_positions.begin(), data.test_positions.end()}});
  }
}

}  // namespace ganglion
