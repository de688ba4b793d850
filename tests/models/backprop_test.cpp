#include <fmt/format.h>

#include "helpers/experiments.hpp"

namespace ganglion::test::backprop_test {
namespace {

constexpr std::size_t inputs = 4;
constexpr std::size_t outputs = 3;
constexpr std::size_t rows = 10;

constexpr auto small_net = R"([model]
kind = "backprop"
hidden = [6, 5]
epochs = 1
batch = 10
rate = 1
order = "given"
[data]
train = [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]
scale = "none"
label = 3)";

/// For each layer, a row for each input and then the bias.
using weight_set = std::vector<std::vector<double>>;

/// The forward pass and its loss alone, in double precision.
struct plain_net {
  std::string activation;
  std::string output;
  std::vector<float> x = random_floats(rows * inputs, 1);

  static double apply(const std::string& function, double net) {
    if (function == "sigmoid") {
      return 1 / (1 + std::exp(-net));
    }
    if (function == "relu") {
      return std::max(net, 0.0);
    }
    return function == "tanh" ? std::tanh(net) : net;
  }

  /// Class `row % 3`, or for regression a blurred form of it.
  double target(std::size_t row, std::size_t unit) const {
    const double blur = output == "softmax" ? 0 : 0.125;
    return row % outputs == unit ? 1 - blur : blur;
  }

  std::vector<double> forward(const weight_set& weights, std::size_t row) const {
    std::vector<double> y(x.data() + row * inputs, x.data() + (row + 1) * inputs);
    for (const auto& layer : weights) {
      y.push_back(1);
      std::vector<double> next(layer.size() / y.size());
      for (std::size_t index = 0; index < layer.size(); ++index) {
        next[index % next.size()] += y[index / next.size()] * layer[index];
      }
      for (double& net : next) {
        net = apply(&layer == &weights.back() ? output : activation, net);
      }
      y = next;
    }
    return y;
  }

  double loss(const weight_set& weights, std::size_t first = 0, std::size_t end = rows) const {
    double total = 0;
    for (std::size_t row = first; row < end; ++row) {
      const auto y = forward(weights, row);
      const double log_sum = std::log(std::exp(y[0]) + std::exp(y[1]) + std::exp(y[2]));
      for (std::size_t unit = 0; unit < outputs; ++unit) {
        total += output == "softmax" ? target(row, unit) * (log_sum - y[unit])
                                     : std::pow(y[unit] - target(row, unit), 2) / 2;
      }
    }
    return total / static_cast<double>(end - first);
  }

  /// v = momentum v - rate g and w += v, with g from central differences.
  void descend(weight_set& weights, weight_set& speeds, std::size_t first, std::size_t end,
               double rate, double momentum) const {
    constexpr double nudge = 1e-6;
    weight_set probe = weights;
    speeds.resize(weights.size());
    for (std::size_t layer = 0; layer < weights.size(); ++layer) {
      speeds[layer].resize(weights[layer].size());
      for (std::size_t index = 0; index < weights[layer].size(); ++index) {
        double& w = probe[layer][index];
        w += nudge;
        const double above = loss(probe, first, end);
        w -= 2 * nudge;
        const double gradient = (above - loss(probe, first, end)) / (2 * nudge);
        w += nudge;
        speeds[layer][index] = momentum * speeds[layer][index] - rate * gradient;
        weights[layer][index] += speeds[layer][index];
      }
    }
  }

  overrides settings(overrides more) const {
    std::vector<float> table;
    for (std::size_t row = 0; row < rows; ++row) {
      table.insert(table.end(), x.data() + row * inputs, x.data() + (row + 1) * inputs);
      for (std::size_t unit = 0; unit < outputs; ++unit) {
        table.push_back(static_cast<float>(target(row, unit)));
      }
    }
    more.insert(more.end(),
                {"data.train=" + as_toml(table, inputs + outputs), "data.label=[5, 6, 7]",
                 "model.activation=" + activation, "model.output=" + output});
    return more;
  }

  weight_set initial_weights() const {
    const outcome start = run(small_net, settings({"model.epochs=0"}));
    weight_set weights;
    for (const char* name : {"weights_1", "weights_2", "weights_3"}) {
      weights.emplace_back(start.values(name).begin(), start.values(name).end());
    }
    return weights;
  }
};

void check_weights(const outcome& found, const weight_set& wanted) {
  for (std::size_t layer = 0; layer < wanted.size(); ++layer) {
    check_close(found.values(fmt::format("weights_{}", layer + 1)), wanted[layer], 3e-6);
  }
}

TEST_CASE("gradients match finite differences for every activation and output") {
  for (const char* activation : {"sigmoid", "tanh", "relu"}) {
    for (const char* output : {"softmax", "sigmoid", "linear"}) {
      const plain_net plain{activation, output};
      INFO(plain.activation, " and ", plain.output);
      weight_set weights = plain.initial_weights();
      weight_set speeds;
      plain.descend(weights, speeds, 0, rows, 1, 0);
      const outcome found = run(small_net, plain.settings({}));
      check_weights(found, weights);
      CHECK(found.result("loss") == doctest::Approx(plain.loss(weights)));
    }
  }
}

TEST_CASE("momentum and decay and a short last batch follow their definitions on every machine") {
  const plain_net plain{"tanh", "softmax"};
  weight_set weights = plain.initial_weights();
  weight_set speeds;
  for (const double rate : {0.2, 0.1, 0.05}) {
    for (std::size_t first = 0; first < rows; first += 4) {
      plain.descend(weights, speeds, first, std::min(first + 4, rows), rate, 0.8);
    }
  }
  const outcome found =
      run_everywhere(small_net, plain.settings({"model.epochs=3", "model.batch=4", "model.rate=0.2",
                                                "model.decay=0.5", "model.momentum=0.8"}));
  check_weights(found, weights);
  CHECK(found.steps == 9);
}

TEST_CASE("exclusive or is learned with a hidden layer and not without") {
  for (const std::string output : {"softmax", "sigmoid"}) {
    const overrides changes{"model.hidden=[4]", "model.epochs=600", "model.activation=tanh",
                            "model.output=" + output};
    CHECK(run(small_net, changes).result("accuracy") == 1);
  }
  CHECK(run(small_net, {"model.hidden=[]", "model.epochs=600"}).result("accuracy") <= 0.75);
}

TEST_CASE("softmax survives inputs whose powers would overflow") {
  const outcome found = run(small_net, {"model.hidden=[]", "model.epochs=5",
                                        "data.train=[[1e4, 'b'], [-1e4, 'a']]", "data.label=2"});
  CHECK(found.values("outputs") == std::vector<float>{0, 1, 1, 0});
  CHECK(found.result<std::vector<std::string>>("classes") == std::vector<std::string>{"a", "b"});
}

TEST_CASE("a run that diverges names the same step on every machine and suggests a lower rate") {
  const overrides wild{"model.output=linear", "model.hidden=[]", "model.rate=1e10",
                       "model.epochs=50", "model.batch=1"};
  const std::string first = message_of<run_error>([&] { run(small_net, wild); });
  check_holds(first, {"no longer finite", "step ", "lower rate"});
  for_each(all_rigs(), [&](const rig& where) {
    CHECK(message_of<run_error>([&] { run_on(where, small_net, wild); }) == first);
  });
  // The last update overflows, and no step is left to show it.
  check_holds(message_of<run_error>([] {
                run(small_net, {"model.output=linear", "model.hidden=[]", "model.rate=1e30",
                                "data.train=[[1e18, 0, 1]]"});
              }),
              {"after step 1"});
}

TEST_CASE("labels that do not suit the output are refused") {
  const std::string fractions = "data.train=[[0, 0, 0.5], [1, 1, 2.5]]";
  CHECK(run(small_net, {fractions}).array("outputs").shape == std::vector<std::size_t>{2, 1});
  check_holds(refusal(small_net, {fractions, "model.output=softmax"}),
              {"model.output", "no classes"});
  check_holds(refusal(small_net, {fractions, "model.output=sigmoid"}), {"from 0 to 1"});
  check_holds(refusal(small_net, {"data.train=[[0, 0, 1], [1, 1, 1]]"}),
              {"every row is of the class '1'"});
  check_holds(refusal(small_net, {"data={ train = [[0, 1]] }"}), {"needs labels"});
}

TEST_CASE("a slip among measured targets does not turn them into classes") {
  write_file("slip.csv", "a,b,y\n0,0,0.5\n0,1,1.25\n1,0,2.5o\n1,1,3.5\n");
  check_holds(refusal(small_net, {"data.train=slip.csv"}), {"slip.csv:4", "'2.5o'", "softmax"});
  CHECK(run(small_net, {"data.train=slip.csv", "model.output=softmax"}).array("outputs").shape[1] ==
        4);
}

TEST_CASE("a class that only the test rows have gets a note") {
  const experiment trial(
      parse_toml(small_net, {"data.train=[[0, 0, 0], [1, 1, 1]]", "data.test=[[1, 0, 7]]"}),
      builtin_types());
  check_holds(trial.notes().back(), {"'7'", "no training row"});
}

}  // namespace
}  // namespace ganglion::test::backprop_test
