#include <fmt/format.h>

#include "helpers/experiments.hpp"

namespace ganglion::test::som_test {
namespace {

constexpr std::size_t inputs = 3;

constexpr auto small_map = R"([model]
kind = "som"
rows = 6
cols = 7
iterations = 60
rate = [0.5, 0.05]
radius = [3, 0.4]
[data]
train = [[0, 0, 0], [4, 1, 0], [8, 0, 0], [4, -1, 0]])";

/// Kohonen's algorithm in double precision, with units at their places in the plane.
struct plain_map {
  bool is_hexagonal;
  bool wraps;
  std::vector<double> codebook;

  static constexpr std::size_t rows = 6;
  static constexpr std::size_t cols = 7;

  double apart(std::size_t a, std::size_t b) const {
    const double row_height = is_hexagonal ? std::sqrt(0.75) : 1;
    const auto place = [&](std::size_t cell) {
      const std::size_t row = cell / cols;
      return std::pair(static_cast<double>(cell % cols) + (is_hexagonal && row % 2 == 1 ? 0.5 : 0),
                       static_cast<double>(row) * row_height);
    };
    double least = HUGE_VAL;
    const int copies = wraps ? 1 : 0;
    for (int across = -copies; across <= copies; ++across) {
      for (int down = -copies; down <= copies; ++down) {
        least = std::min(least,
                         std::hypot(place(a).first - place(b).first + across * double{cols},
                                    place(a).second - place(b).second + down * row_height * rows));
      }
    }
    return least;
  }

  /// Each unit with its distance from the row, nearest first.
  std::vector<std::pair<double, std::size_t>> rank(std::span<const float> row) const {
    std::vector<std::pair<double, std::size_t>> ranked;
    for (std::size_t cell = 0; cell < rows * cols; ++cell) {
      const double* w = &codebook[cell * inputs];
      ranked.emplace_back(std::hypot(row[0] - w[0], row[1] - w[1], row[2] - w[2]), cell);
    }
    std::ranges::sort(ranked);
    return ranked;
  }

  void learn(std::span<const float> row, double rate, double radius) {
    const std::size_t winner = rank(row).front().second;
    for (std::size_t index = 0; index < codebook.size(); ++index) {
      const double radii = apart(index / inputs, winner) / radius;
      const double pull = radii > 5 ? 0 : rate * std::exp(-radii * radii / 2);
      codebook[index] += pull * (row[index % inputs] - codebook[index]);
    }
  }
};

TEST_CASE("maps of every lattice match a sequential reference on every machine") {
  constexpr std::size_t row_count = 25;
  const auto data = random_floats(row_count * inputs, 1);
  const auto start = random_floats(plain_map::rows * plain_map::cols * inputs, 2);
  const auto row = [&](std::size_t index) {
    return std::span(data).subspan(index % row_count * inputs, inputs);
  };
  for (const int variant : {0, 1, 2, 3}) {
    plain_map plain{variant / 2 == 1, variant % 2 == 1, {start.begin(), start.end()}};
    INFO("hexagonal ", plain.is_hexagonal, ", wraps ", plain.wraps);
    for (std::size_t step = 0; step < 60; ++step) {
      const double progress = static_cast<double>(step) / 59;
      plain.learn(row(step), 0.5 * std::pow(0.1, progress), 3 * std::pow(0.4 / 3, progress));
    }
    double distance = 0;
    double torn = 0;
    for (std::size_t index = 0; index < row_count; ++index) {
      const auto ranked = plain.rank(row(index));
      distance += ranked[0].first / row_count;
      torn += plain.apart(ranked[0].second, ranked[1].second) > 1.5 ? 1.0 / row_count : 0;
    }

    const outcome found = run_everywhere(
        small_map, {"data.train=" + as_toml(data, inputs), "model.init=" + as_toml(start, inputs),
                    "model.order=given", fmt::format("model.wrap={}", plain.wraps),
                    plain.is_hexagonal ? "model.lattice=hexagonal" : "model.lattice=rectangular"});
    check_close(found.values("codebook"), plain.codebook, 1e-5);
    CHECK(found.result("quantisation_error") == doctest::Approx(distance));
    CHECK(found.result("topographic_error") == doctest::Approx(torn));
  }
}

TEST_CASE("units beyond five radii stay still") {
  // At 5 radii the pull is 0.5 exp(-12.5), which moves a weight of 0.
  const auto codebook = run(small_map, {"model.rows=1", "model.iterations=1", "model.radius=1",
                                        "data.train=[[1]]", "model.init=[0, 0, 0, 0, 0, 0, 0]"})
                            .values("codebook");
  CHECK(codebook[5] / std::exp(-12.5) == doctest::Approx(0.5));
  CHECK(codebook[6] == 0);
}

TEST_CASE("a map starts from rows of the data or from its principal plane") {
  const auto sampled =
      run(small_map, {"model.iterations=0", "model.rows=2", "model.cols=2"}).values("codebook");
  CHECK(std::ranges::is_permutation(sampled,
                                    std::vector<float>{0, 0, 0, 4, 1, 0, 8, 0, 0, 4, -1, 0}));

  const auto sheet =
      run(small_map, {"model.iterations=0", "model.init=pca", "model.rows=2", "model.cols=3"})
          .values("codebook");
  // Two deviations each way, with the first component along the longer side.
  CHECK(std::fabs(sheet[0] - sheet[2 * inputs]) == doctest::Approx(4 * std::sqrt(8)));
  CHECK(std::fabs(sheet[1] - sheet[3 * inputs + 1]) == doctest::Approx(4 * std::sqrt(0.5)));
  CHECK(sheet[inputs] == doctest::Approx(4));
}

TEST_CASE("a labelled map scores the test rows by their winners' classes") {
  const outcome found = run(
      small_map, {"data.train=[[0, 'low'], [1, 'low'], [9, 'high'], [10, 'high']]", "data.label=2",
                  "data.test=[[0.5, 'low'], [9.5, 'high'], [9, 'high'], [0, 'high']]"});
  CHECK(found.result("accuracy") == 0.75);
}

TEST_CASE("a map refuses what it cannot do") {
  check_holds(refusal(small_map, {"model.lattice=hexagonal", "model.wrap=true", "model.rows=5"}),
              {"even number of rows"});
  check_holds(refusal(small_map, {"model.init=pcaa"}), {"did you mean 'pca'?"});
  check_holds(refusal(small_map, {"model.init=[[1, 2, 3]]"}), {"42 x 3", "1 x 3"});
  check_holds(refusal(small_map, {"run.mode=serial"}), {"only \"synchronous\""});
  check_holds(refusal(small_map, {"model.rows=30000", "model.cols=30000", "machine.grain=unit"}),
              {"make it smaller"});
}

}  // namespace
}  // namespace ganglion::test::som_test
