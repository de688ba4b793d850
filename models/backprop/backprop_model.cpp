#include <numeric>

#include <ganglion/random.hpp>

#include "answers.hpp"
#include "backprop/first_weights.hpp"
#include "backprop/training_findings.hpp"
#include "data_model.hpp"
#include "model_types.hpp"
#include "run_table.hpp"

namespace ganglion {

namespace {

constexpr std::uint64_t curve_points_max = 100;
/// The curve judges each part by a sample of this many rows. The results use them all.
constexpr std::size_t curve_rows_max = 10'000;
constexpr std::size_t hidden_layers_max = 1000;

std::vector<std::size_t> read_hidden(parameters& keys) {
  const setting* given =
      keys.optional("hidden", "the size of each hidden layer", "a list of whole numbers", "[128]");
  if (given == nullptr) {
    return {128};
  }
  if (!given->is_list() || given->as_list().size() > hidden_layers_max) {
    given->expected("a list of up to 1,000 sizes, such as [128]");
  }
  std::vector<std::size_t> sizes;
  for (const setting& size : given->as_list()) {
    sizes.push_back(size.as_integer({.min = 1, .max = units_max}));
  }
  return sizes;
}

/// A fixed choice of up to `count` rows, rising.
std::vector<std::size_t> sample_rows(const examples& part, std::size_t count) {
  auto shuffled = randomness(0, "curve").permutation(part.inputs.rows, 0);
  shuffled.resize(std::min(shuffled.size(), count));
  std::ranges::sort(shuffled);
  return {shuffled.begin(), shuffled.end()};
}

/// Rumelhart, Hinton and Williams's back-propagation, in batches.
///
/// A step is one batch: a phase for each layer forward, and then one for each layer backward. With
/// g the batch's mean gradient, v = momentum v - rate g and w += v.
class backprop_model final : public data_model {
public:
  explicit backprop_model(model_setup& setup)
      : data_model(setup, default_scale::standard),
        keys_(&setup.table("model")),
        shape_{0, read_hidden(*keys_), read_activation(*keys_), read_momentum(*keys_),
               read_convolutions(*keys_)},
        output_(keys_->optional(
            "output", "the output units", R"("softmax", "sigmoid", "linear")",
            R"("softmax" for classes, "sigmoid" for several targets of 0 and 1, and else "linear")")),
        scales_targets_(keys_->optional("scale_targets",
                                        "whether a linear output learns standardised targets",
                                        "true or false", "true, unless data.scale is given")),
        epochs_(keys_->count("epochs", "passes over the training rows",
                             {.fallback = 10, .min = 0, .max = 1'000'000'000})),
        batch_(keys_->count("batch", "rows in a step", {.fallback = 32, .min = 1})),
        rate_(keys_->real("rate", "in the first epoch", {.fallback = 0.1, .min = 0})),
        decay_(keys_->real("decay", "multiplies the rate after each epoch",
                           {.fallback = 1, .above = 0, .max = 1})),
        init_(keys_->optional("init", "the first weights, as in weights_N.npy",
                              "a list of files, one for each layer", "drawn from the seed")),
        order_(*keys_, setup.seed()),
        data_keys_(&setup.table("data")),
        steps_max_(read_lockstep_run(setup, "batches to stop after", "all the epochs")),
        timing_(setup.timing()) {
    if (output_ != nullptr) {
      task::read_output(*output_);
    }
    if (init_ != nullptr && !data_keys_->has("scale")) {
      init_->refuse(
          R"(these weights expect their inputs scaled as in their training; say how, such as by scale = "none" in [data])");
    }
  }

  network describe_net() override {
    shape_.inputs = data().train.inputs.cols;
    batch_ = std::min(batch_, data().train.inputs.rows);
    if (!is_trained() && !shape_.convolutions.empty()) {
      if (!data().picture) {
        keys_->refuse("convolutions",
                      "these need pictures; give their shape in [data], such as image = [28, 28]");
      }
      picture_ = *data().picture;
    }
    fit_convolutions(shape_.convolutions, picture_);
    if (!is_trained()) {
      first_weights_ = init_ != nullptr ? read_layers(*init_) : std::vector<matrix>();
      if (init_ != nullptr && !keys_->has("hidden")) {
        shape_.hidden = hidden_sizes_of(first_weights_, shape_.convolutions.size());
      }
      choose_task();
      if (init_ != nullptr) {
        require_shapes(*init_, first_weights_, shape_, goal_.width());
      }
    }
    perceptron_ = std::make_unique<perceptron>(shape_, goal_, batch_);
    return perceptron_->description();
  }

  void initialise(host& net) override { perceptron_->set_weights(net, first_weights_); }

  void run(host& net) override {
    const std::size_t rows = data().train.inputs.rows;
    const std::uint64_t steps = std::min(epochs_ * epoch_steps(), steps_max_.value_or(UINT64_MAX));
    const std::uint64_t epochs_per_point = steps / epoch_steps() / curve_points_max + 1;
    net.announce("training", steps);
    double rate = rate_;
    for (std::uint64_t epoch = 0; net.steps() < steps; ++epoch, rate *= decay_) {
      if (epoch % epochs_per_point == 0) {
        net.aside([&] { add_curve_point(net, curve_rows_max); });
      }
      for (batch_run batches : cut_into_batches(rows, batch_)) {
        batches.steps = std::min(batches.steps, steps - net.steps());
        if (batches.steps > 0) {
          perceptron_->train(
              net, timing_, data().train, batches, static_cast<float>(rate),
              [&](std::size_t at) { return order_.row_at(epoch * rows + at, rows); });
        }
      }
    }
  }

  findings evaluate_net(host& net) override {
    add_curve_point(net, SIZE_MAX);
    trained_.first_picture = data().picture;
    if (!shape_.convolutions.empty()) {
      const std::size_t size = shape_.convolutions.front().size;
      trained_.first_picture = {size, size, picture_[2]};
    }
    return describe_training(std::move(trained_), goal_, data());
  }

  void remember(memo& notes) override { remember_curve(notes, trained_.curve); }

  void remember_training(memo& notes) override {
    data_model::remember_training(notes);
    goal_.remember(notes);
    notes("hidden", shape_.hidden);
    if (!shape_.convolutions.empty()) {
      notes("picture", picture_);
    }
  }

  std::vector<std::string> length_keys() const override { return {"model.epochs", "run.steps"}; }

  std::optional<std::uint64_t> hash_files() const override {
    std::uint64_t sum = data().hash();
    for (const matrix& layer : first_weights_) {
      sum = hash_bytes(std::as_bytes(std::span(layer.values)), sum);
    }
    return sum;
  }

  named_table apply(host& net) override {
    std::vector<std::size_t> rows(data().test().inputs.rows);
    std::iota(rows.begin(), rows.end(), 0);
    const matrix outputs = perceptron_->predict(net, data().test().inputs, rows);
    answers table(data());
    if (goal_.has_classes()) {
      table.add_classes([&](std::size_t row) { return class_of(outputs.row(row)); });
    }
    return (goal_.has_numeric_targets() ? table.add_outputs(outputs)
                                        : table.add(data().class_names, outputs))
        .finish();
  }

private:
  void choose_task() {
    if (!data().separate_test) {
      data().notes.emplace_back("scoring on the training rows; give test or holdout in [data]");
    }
    goal_ = task(data(), output_, *data_keys_);
    const bool is_linear = goal_.output() == output_kind::linear && goal_.has_numeric_targets();
    const bool scales = scales_targets_ != nullptr ? scales_targets_->as_flag()
                                                   : is_linear && !data_keys_->has("scale");
    if (scales && !is_linear) {
      scales_targets_->refuse("this is for a linear output, and labels that are numbers");
    }
    if (scales) {
      goal_.standardise(data().train.targets);
    }
    keys_->assume("hidden", setting::list({shape_.hidden.begin(), shape_.hidden.end()}));
    keys_->assume("output", output_names.at(static_cast<std::size_t>(goal_.output())));
    keys_->assume("scale_targets", scales);
    if (output_ == nullptr && !data().label_doubt.empty()) {
      data().notes.push_back(data().label_doubt);
    }
    if (output_ != nullptr) {
      data_keys_->assume("label_kind");
    }
    if (auto note = goal_.note_unseen_class(data())) {
      data().notes.push_back(std::move(*note));
    }
  }

  std::uint64_t epoch_steps() const { return (data().train.inputs.rows + batch_ - 1) / batch_; }

  void add_curve_point(host& net, std::size_t rows_max) {
    trained_.weights = perceptron_->weights(net);
    // The test rows come last, so theirs are the outputs that are kept.
    const auto judge = [&](const examples& part) -> std::optional<score> {
      const auto rows = sample_rows(part, rows_max);
      trained_.test_outputs = perceptron_->predict(net, part.inputs, rows);
      if (part.classes.empty()) {
        return std::nullopt;
      }
      return goal_.judge(trained_.test_outputs, part, rows);
    };
    trained_.curve.push_back({static_cast<double>(net.steps()) / static_cast<double>(epoch_steps()),
                              judge(data().train).value(),
                              data().separate_test ? judge(data().test()) : std::nullopt});
    const auto chart = [&](const std::string& part, const score& found) {
      net.chart({part + " loss", net.steps(), found.loss});
      if (found.accuracy) {
        net.chart({part + " accuracy", net.steps(), *found.accuracy});
      }
    };
    chart("training", trained_.curve.back().train);
    if (const auto& test = trained_.curve.back().test) {
      chart("test", *test);
    }
  }

  parameters* keys_;
  perceptron_shape shape_;
  const setting* output_;
  const setting* scales_targets_;
  std::uint64_t epochs_;
  std::size_t batch_;
  float rate_;
  float decay_;
  const setting* init_;
  row_order order_;
  parameters* data_keys_;
  std::optional<std::uint64_t> steps_max_;
  timing timing_;

  picture_shape picture_{};
  std::vector<matrix> first_weights_;
  task goal_;
  std::unique_ptr<perceptron> perceptron_;
  trained_perceptron trained_;
};

}  // namespace

void add_backprop_model(registry& types) {
  types.units.add_part<hidden_unit>("backprop-hidden", "A hidden unit of the backprop model");
  types.units.add_part<weight_unit>("backprop-weight", "One of its shared weights");
  types.units.add_part<softmax_unit>("backprop-softmax", "Its output for classes");
  types.units.add_part<regression_unit<true>>("backprop-sigmoid",
                                              "Its output for numbers from 0 to 1");
  types.units.add_part<regression_unit<false>>("backprop-linear", "Its output for any numbers");
  types.models.add<backprop_model>(
      "backprop", "A multi-layer perceptron or convolutional net, trained in batches");
}

}  // namespace ganglion
