#include "backprop/training_findings.hpp"

#include "matrices.hpp"
#include "scoring.hpp"

namespace ganglion {

namespace {

constexpr std::size_t confusion_classes_max = 50;
constexpr std::size_t scatter_points_max = 2000;
constexpr std::size_t pictures_max = 256;

template <class Value>
figure::chart draw_curve(const std::vector<curve_point>& curve, std::string name, Value value_of) {
  figure::chart chart{"epoch", std::move(name), {{"training rows"}}};
  if (curve.front().test) {
    chart.series.push_back({"test rows"});
  }
  for (const curve_point& point : curve) {
    chart.series[0].points.push_back({point.epoch, value_of(point.train)});
    if (point.test) {
      chart.series[1].points.push_back({point.epoch, value_of(*point.test)});
    }
  }
  return chart;
}

titled_figure draw_confusion(const matrix& outputs, const dataset& data) {
  const std::size_t classes = data.class_names.size();
  figure::confusion table{data.class_names, std::vector<std::size_t>(classes * classes)};
  for (std::size_t row = 0; row < outputs.rows; ++row) {
    ++table.counts[data.test().classes[row] * classes + class_of(outputs.row(row))];
  }
  return {"Confusion matrix", "Test rows by their true class (down) and the net's answer (across).",
          table};
}

titled_figure draw_fit(const matrix& outputs, const matrix& targets) {
  figure::chart chart{"target", "output", {{"test rows"}}, true};
  const std::size_t stride = (outputs.rows + scatter_points_max - 1) / scatter_points_max;
  for (std::size_t row = 0; row < outputs.rows; row += stride) {
    chart.series[0].points.push_back({targets.row(row)[0], outputs.row(row)[0]});
  }
  return {"Fit", "The first output against its target.", chart};
}

titled_figure draw_first_layer(const matrix& weights, std::array<std::size_t, 3> picture) {
  const std::size_t count = std::min(weights.rows, pictures_max);
  const std::size_t cols = std::min<std::size_t>(count, 24);
  figure::pictures shown{{(count + cols - 1) / cols, cols}, picture[0], picture[1], picture[2]};
  for (std::size_t unit = 0; unit < count; ++unit) {
    std::ranges::copy(weights.row(unit).first(weights.cols - 1), std::back_inserter(shown.values));
  }
  return {"First layer", "Each unit's weights, as a picture.", shown};
}

}  // namespace

// As rows of the epoch, and the loss and accuracy of each part. NaN stands for what is absent.
void remember_curve(memo& notes, std::vector<curve_point>& curve) {
  std::vector<std::array<double, 5>> rows;
  for (const auto& [epoch, train, test] : curve) {
    const score tested = test.value_or(score{NAN});
    rows.push_back({epoch, train.loss, train.accuracy.value_or(NAN), tested.loss,
                    tested.accuracy.value_or(NAN)});
  }
  notes("curve", rows);
  const auto score_of = [](double loss, double accuracy) {
    return score{loss, std::isnan(accuracy) ? std::nullopt : std::optional(accuracy)};
  };
  curve.clear();
  for (const auto& row : rows) {
    curve.push_back({row[0], score_of(row[1], row[2]),
                     std::isnan(row[3]) ? std::nullopt : std::optional(score_of(row[3], row[4]))});
  }
}

findings describe_training(trained_perceptron net, const task& goal, const dataset& data) {
  findings found;
  const curve_point& last = net.curve.back();
  const auto add_score = [&](const std::string& prefix, const score& judged) {
    if (judged.accuracy) {
      found.results.push_back({prefix + "accuracy", *judged.accuracy});
    }
    found.results.push_back({prefix + "loss", judged.loss});
    if (goal.has_numeric_targets()) {
      found.results.push_back(
          {prefix + "rms_error", std::sqrt(2 * judged.loss / static_cast<double>(goal.width()))});
    }
  };
  const bool test_has_labels = !data.test().classes.empty();
  if (test_has_labels) {
    add_score("", last.test.value_or(last.train));
  }
  if (test_has_labels) {
    qualify_score(found, data, goal.has_classes() ? "accuracy" : "rms_error",
                  goal.has_classes() ? baseline_accuracy(data) : baseline_error(data));
  }
  add_target_scaling(found, goal.offsets(), goal.divisors());
  if (data.separate_test) {
    add_score("train_", last.train);
  }

  found.figures.push_back(
      {"Learning curve",
       goal.output() == output_kind::softmax ? "Mean cross-entropy."
                                             : "Half the squared error of a row, on average.",
       draw_curve(net.curve, "loss", [](const score& judged) { return judged.loss; })});
  if (goal.has_classes()) {
    found.results.push_back({"classes", data.class_names});
    found.figures.push_back(
        {"Accuracy", "The share of rows that are classed right.",
         draw_curve(net.curve, "accuracy", [](const score& judged) { return *judged.accuracy; })});
  }
  if (test_has_labels && !goal.has_classes()) {
    found.figures.push_back(draw_fit(net.test_outputs, data.test().targets));
  } else if (test_has_labels && data.class_names.size() <= confusion_classes_max) {
    found.figures.push_back(draw_confusion(net.test_outputs, data));
  }
  if (net.first_picture) {
    found.figures.push_back(draw_first_layer(net.weights.front(), *net.first_picture));
  }

  for (std::size_t index = 0; index < net.weights.size(); ++index) {
    found.arrays.push_back(
        as_array("weights_" + std::to_string(index + 1), transposed(net.weights[index])));
  }
  found.arrays.push_back(as_array("outputs", std::move(net.test_outputs)));
  return found;
}

}  // namespace ganglion
