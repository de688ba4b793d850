#include "som/map_findings.hpp"

#include <map>

#include "matrices.hpp"
#include "scoring.hpp"

namespace ganglion {

namespace {

constexpr std::int32_t no_label = -1;
constexpr std::size_t component_planes_max = 16;

std::vector<float> u_matrix(const matrix& codebook, const lattice& cells) {
  std::vector<float> heights;
  for (std::uint32_t member = 0; member < cells.size(); ++member) {
    const auto neighbours = cells.neighbours(member);
    double total = 0;
    for (const std::uint32_t other : neighbours) {
      double squared = 0;
      for (std::size_t col = 0; col < codebook.cols; ++col) {
        const double difference = double{codebook.row(member)[col]} - codebook.row(other)[col];
        squared += difference * difference;
      }
      total += std::sqrt(squared) / static_cast<double>(neighbours.size());
    }
    heights.push_back(static_cast<float>(total));
  }
  return heights;
}

template <class Value>
double mean_over(std::size_t rows, Value value_of_row) {
  double total = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    total += static_cast<double>(value_of_row(row));
  }
  return total / static_cast<double>(rows);
}

void score_amounts(findings& found, const trained_map& map, figure::lattice drawn,
                   const dataset& data) {
  std::vector<float> by_class(data.class_names.size());
  for (std::size_t row = 0; row < data.train.classes.size(); ++row) {
    by_class[data.train.classes[row]] = data.train.targets.values[row];
  }
  figure::heat_map amounts{drawn};
  for (const std::int32_t label : map.labels) {
    amounts.values.push_back(by_class[label]);
  }
  if (const auto& truth = data.test().targets.values; !truth.empty()) {
    const double squares = mean_over(truth.size(), [&](std::size_t row) {
      const double error = double{amounts.values[map.test_matches[row][0].member]} - truth[row];
      return error * error;
    });
    found.results.push_back({"rms_error", std::sqrt(squares)});
    qualify_score(found, data, "rms_error", baseline_error(data));
  }
  found.figures.push_back(
      {"Labels", "The median among the training rows that each unit wins.", std::move(amounts)});
}

figure::lattice as_drawn(const lattice& cells) {
  return {cells.rows(), cells.cols(), cells.is_hexagonal()};
}

}  // namespace

std::vector<titled_figure> draw_weights(const matrix& codebook, const lattice& cells,
                                        const dataset& data) {
  if (data.picture) {
    const auto [height, width, channels] = *data.picture;
    return {{"Prototypes", "Each unit's weights, as a picture.",
             figure::pictures{as_drawn(cells), height, width, channels, codebook.values}}};
  }
  std::vector<titled_figure> planes;
  for (std::size_t col = 0; col < std::min(codebook.cols, component_planes_max); ++col) {
    figure::heat_map plane{as_drawn(cells)};
    for (std::size_t member = 0; member < codebook.rows; ++member) {
      plane.values.push_back(codebook.row(member)[col]);
    }
    planes.push_back(
        {data.input_names[col], "Each unit's weight for this input, as scaled.", plane});
  }
  return planes;
}

std::vector<std::int32_t> label_by_vote(const std::vector<two_nearest::result>& matches,
                                        const lattice& cells, const dataset& data) {
  const examples& train = data.train;
  std::vector<std::size_t> wins(cells.size());
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> votes;
  for (std::size_t row = 0; row < train.classes.size(); ++row) {
    ++votes[{matches[row][0].member, train.classes[row]}];
    ++wins[matches[row][0].member];
  }
  std::vector<std::int32_t> labels(cells.size(), no_label);
  std::vector<std::size_t> most(cells.size());
  for (const auto& [ballot, count] : votes) {
    // Classes are sorted by value, so the median is where half of the rows have been counted.
    std::size_t& seen = most[ballot.first];
    if (maps_amounts(data) ? 2 * seen < wins[ballot.first] : count > seen) {
      seen = maps_amounts(data) ? seen + count : count;
      labels[ballot.first] = static_cast<std::int32_t>(ballot.second);
    }
  }
  return labels;
}

std::vector<std::int32_t> spread_labels(std::vector<std::int32_t> labels, const lattice& cells) {
  std::vector<std::uint32_t> queue;
  for (std::uint32_t member = 0; member < labels.size(); ++member) {
    if (labels[member] != no_label) {
      queue.push_back(member);
    }
  }
  for (std::size_t visited = 0; visited < queue.size(); ++visited) {
    for (const std::uint32_t next : cells.neighbours(queue[visited])) {
      if (labels[next] == no_label) {
        labels[next] = labels[queue[visited]];
        queue.push_back(next);
      }
    }
  }
  return labels;
}

findings describe_map(trained_map map, const lattice& cells, const dataset& data) {
  const auto& matches = map.test_matches;
  const auto distance = [&](std::size_t row) { return std::sqrt(double{matches[row][0].value}); };
  const auto is_torn = [&](std::size_t row) {
    return cells.size() > 1 && !cells.touch(matches[row][0].member, matches[row][1].member);
  };
  findings found{{{"quantisation_error", mean_over(matches.size(), distance)},
                  {"topographic_error", mean_over(matches.size(), is_torn)}}};

  const figure::lattice drawn = as_drawn(cells);
  if (maps_amounts(data)) {
    score_amounts(found, map, drawn, data);
  } else if (!data.train.classes.empty()) {
    found.figures.push_back({"Labels",
                             "The commonest class among the training rows that each unit wins.",
                             figure::label_map{drawn, data.class_names, map.votes}});
    if (const auto& truth = data.test().classes; !truth.empty()) {
      found.results.push_back({"accuracy", mean_over(matches.size(), [&](std::size_t row) {
                                 return map.labels[matches[row][0].member] ==
                                        static_cast<std::int32_t>(truth[row]);
                               })});
      qualify_score(found, data, "accuracy", baseline_accuracy(data));
    }
  }
  if (data.test().classes.empty()) {
    qualify_score(found, data, "quantisation_error");
  }

  found.figures.push_back(
      {"U-matrix", "The mean distance from each unit to its neighbours. Ridges part clusters.",
       figure::heat_map{drawn, u_matrix(map.codebook, cells)}});
  std::vector<float> hits(cells.size());
  for (const auto& match : matches) {
    ++hits[match[0].member];
  }
  found.figures.push_back(
      {"Hits", "How many test rows each unit wins.", figure::heat_map{drawn, hits}});
  std::ranges::move(
      draw_weights(map.codebook, cells, data),
      std::inserter(found.figures, data.picture ? found.figures.begin() : found.figures.end()));
  found.arrays.push_back(as_array("codebook", std::move(map.codebook)));
  return found;
}

}  // namespace ganglion
