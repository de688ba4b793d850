// Convolutions whose weights learn, and the site that they stand on.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "helpers/experiments.hpp"
#include "helpers/program.hpp"

namespace ganglion::test::shared_weights_test {
namespace {

constexpr std::size_t rows = 6;
constexpr std::size_t values = 5 * 6 * 3;

/// The second kernel's stride passes over some of its sources.
std::string convolutional_net() {
  std::vector<float> table = random_floats(rows * (values + 1), 1);
  return fmt::format(R"(
    [model]
    kind = "backprop"
    convolutions = [{{ channels = 2, size = 3, padding = 1 }}, {{ channels = 3, size = 2, stride = 3 }}]
    hidden = []
    activation = "tanh"
    output = "linear"
    epochs = 1
    rate = 1
    [data]
    train = {}
    label = {}
    image = [5, 6, 3]
    scale = "none")",
                     as_toml(table, values + 1), values + 1);
}

using weight_set = std::array<std::vector<double>, 3>;

struct picture {
  int rows;
  int cols;
  int channels;
  std::vector<double> values;

  double at(int row, int col, int channel) const {
    return row < 0 || row >= rows || col < 0 || col >= cols
               ? 0
               : values.at((row * cols + col) * channels + channel);
  }

  picture convolved(const std::vector<double>& weights, int kernels, int size, int stride,
                    int padding) const {
    picture made{(rows + 2 * padding - size) / stride + 1, (cols + 2 * padding - size) / stride + 1,
                 kernels};
    for (int unit = 0; unit < made.rows * made.cols * kernels; ++unit) {
      const int top = unit / kernels / made.cols * stride - padding;
      const int left = unit / kernels % made.cols * stride - padding;
      const int taps = size * size * channels;
      double sum = weights.at(taps * kernels + unit % kernels);
      for (int tap = 0; tap < taps; ++tap) {
        sum += weights.at(tap * kernels + unit % kernels) *
               at(top + tap / channels / size, left + tap / channels % size, tap % channels);
      }
      made.values.push_back(std::tanh(sum));
    }
    return made;
  }
};

double loss_of(const weight_set& weights) {
  static const std::vector<float> table = random_floats(rows * (values + 1), 1);
  double loss = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const float* x = &table[row * (values + 1)];
    const std::vector<double> features = picture{5, 6, 3, {x, x + values}}
                                             .convolved(weights[0], 2, 3, 1, 1)
                                             .convolved(weights[1], 3, 2, 3, 0)
                                             .values;
    const double y =
        std::inner_product(features.begin(), features.end(), weights[2].begin(), weights[2].back());
    loss += std::pow(y - x[values], 2) / 2 / rows;
  }
  return loss;
}

TEST_CASE("shared weights follow their gradient with the same bits on every machine") {
  const std::string toml = convolutional_net();
  const outcome before = run(toml, {"model.epochs=0"});
  const outcome after = run_everywhere(toml);
  CHECK(before.array("weights_1").shape == std::vector<std::size_t>{28, 2});
  weight_set weights;
  for (std::size_t layer = 0; layer < weights.size(); ++layer) {
    const std::vector<float>& first = before.values(fmt::format("weights_{}", layer + 1));
    weights.at(layer).assign(first.begin(), first.end());
  }
  for (std::size_t layer = 0; layer < weights.size(); ++layer) {
    constexpr double nudge = 1e-6;
    std::vector<double> wanted;
    for (double& weight : weights.at(layer)) {
      weight += nudge;
      const double above = loss_of(weights);
      weight -= 2 * nudge;
      const double below = loss_of(weights);
      weight += nudge;
      wanted.push_back(weight - (above - below) / (2 * nudge));
    }
    check_close(after.values(fmt::format("weights_{}", layer + 1)), wanted, 3e-6);
  }
}

TEST_CASE("a convolutional net resumes and can be applied and started from its weights") {
  write_file("net.toml", convolutional_net());
  const std::string train =
      "ganglion run net.toml --json --set model.epochs=4 --set model.rate=0.05 --set "
      "model.batch=4 ";
  const auto whole = shell(train + "--out trained").json();
  shell(train + "--checkpoint net.ckpt --stop-after 3");
  CHECK(shell(train + "--resume net.ckpt --checkpoint net.ckpt --set machine.pes=5")
            .json()["digest"] == whole["digest"]);
  CHECK(
      shell(
          R"(ganglion run net.toml --json --set model.epochs=0 --set 'model.init=["trained/weights_1.npy", "trained/weights_2.npy", "trained/weights_3.npy"]')")
          .json()["results"]["loss"] == whole["results"]["loss"]);
  write_file("new.csv", fmt::format("{}\n", fmt::join(random_floats(values, 2), ",")));
  CHECK(shell("ganglion apply net.ckpt new.csv --json").json()["rows"].size() == 1);
}

TEST_CASE("convolutions that cannot be are refused") {
  const std::string toml = convolutional_net();
  check_holds(refusal(toml, {"model.convolutions=[{channels=1, size=6}]"}), {"size 6", "5 x 6"});
  check_holds(refusal(toml, {"model.convolutions=[{channels=1, sise=2}]"}), {"sise", "size"});
  check_holds(refusal(toml, {"model.convolutions=[{channels=1, size=2, padding=2}]"}), {"padding"});
  check_holds(refusal(toml, {"model.convolutions=[{channels=4096, size=999, padding=998}]"}),
              {"20,000,000"});
  check_holds(refusal(toml, {"data={train=[[1, 2, 0.5], [2, 1, 1.5]], label=3}"}),
              {"need pictures"});
}

TEST_CASE("a pairs site multiplies two projections' terms and takes one without a partner alone") {
  write_file("pairs.toml", R"(
    model.kind = "network"
    run.steps = 1
    layer = [{ name = "a", unit = "input", size = 3, initial = [2, 3, 5] },
             { name = "b", unit = "input", size = 2, initial = [7, 11] },
             { name = "c", unit = "linear", size = 1, site = [{ name = "in", type = "pairs" }] }]
    connect = [{ from = "a", to = "c" }, { from = "b", to = "c", weight = 2 }])");
  check_holds(shell("printf 'step\\nshow c\\n' | ganglion shell pairs.toml").out, {"99"});
}

}  // namespace
}  // namespace ganglion::test::shared_weights_test
