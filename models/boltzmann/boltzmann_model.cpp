#include <fmt/format.h>

#include "answers.hpp"
#include "batches.hpp"
#include "boltzmann/boltzmann_net.hpp"
#include "boltzmann/boltzmann_unit.hpp"
#include "data/signs.hpp"
#include "data_model.hpp"
#include "matrices.hpp"
#include "memories/recall_findings.hpp"
#include "model_types.hpp"
#include "run_table.hpp"
#include "scoring.hpp"

namespace ganglion {

namespace {

/// Odd, so that their vote is never tied.
constexpr std::size_t chains_per_row = 15;
constexpr std::size_t completed_rows_at_once = 16;
constexpr std::size_t curve_points = 20;
constexpr std::size_t sampled_rows_max = 64;
constexpr std::size_t drawn_units_max = 1000;

struct completion_score {
  double rows_right = 0;
  double bits_right = 0;
};

completion_score score(const matrix& wanted, const matrix& completed, std::size_t inputs) {
  completion_score total;
  const std::size_t hidden = completed.cols - inputs;
  for (std::size_t row = 0; row < completed.rows; ++row) {
    std::size_t right = 0;
    for (std::size_t col = inputs; col < completed.cols; ++col) {
      right += wanted.row(row)[col] == completed.row(row)[col] ? 1 : 0;
    }
    total.rows_right += right == hidden ? 1 : 0;
    total.bits_right += static_cast<double>(right);
  }
  return {total.rows_right / static_cast<double>(completed.rows),
          total.bits_right / static_cast<double>(completed.rows * hidden)};
}

/// The Boltzmann machine of Ackley, Hinton and Sejnowski. Each update anneals some chains with
/// their visible units clamped to rows, and as many that are free, and then changes each weight by
/// rate (<x y> clamped - <x y> free). A step is one sweep of an annealing.
/// Noise in the clamps keeps the weights from growing until the chains no longer mix.
class boltzmann_model final : public data_model {
public:
  explicit boltzmann_model(model_setup& setup)
      : data_model(setup),
        keys_(&setup.table("model")),
        hidden_(keys_->count("hidden", "number of hidden units",
                             {.fallback = 8, .min = 0, .max = units_max})),
        inputs_(keys_->optional("inputs", "the first columns, from which it completes the rest",
                                "a whole number", "half of them")),
        wiring_(keys_->choice<boltzmann_wiring>("wiring", "which units are joined",
                                                {"complete", "encoder", "restricted"})),
        updates_(keys_->count("updates", "of the weights",
                              {.fallback = 1000, .min = 0, .max = 1'000'000'000})),
        batch_(keys_->count("batch", "clamped chains in an update, and as many free ones",
                            {.fallback = 32, .min = 1, .max = lanes_max / 2})),
        rate_(keys_->optional("rate", "of learning", "[first, last]", "[0.1, 0.01]"), 0.1, 0.01,
              {.above = 0, .max = 1e6}),
        noise_(keys_->real("noise", "the share of clamped values that is flipped",
                           {.fallback = 0.05, .min = 0, .max = 0.5})),
        flips_(setup.seed(), "flips"),
        schedule_{
            decay(keys_->optional("temperature", "of each annealing", "[first, last]", "[2, 1]"), 2,
                  1, {.min = 1e-6, .max = 1e6}),
            keys_->count("sweeps", "steps in each annealing",
                         {.fallback = 8, .min = 1, .max = 1'000'000'000}),
            setup.read_timing({all_modes(mode::random_serial)})},
        steps_max_(
            read_step_limit(setup, "sweeps to stop after, in whole updates", "all the updates")),
        order_(*keys_, setup.seed()),
        signs_(*keys_, setup.table("data")) {}

  row_cue find_cue(std::size_t width) const override { return {{0, count_known(width)}}; }

  network describe_net() override {
    signs_.convert(data());
    known_ = count_known(rows().cols);
    if (hidden_ == 0 && wiring_ != boltzmann_wiring::complete) {
      keys_->refuse("wiring", "this joins the inputs to the rest by hidden units; add some");
    }
    network net;
    machine_.emplace(net, boltzmann_shape{known_, rows().cols - known_, hidden_, wiring_},
                     schedule_);
    net.reserve_lanes(std::max(2 * batch_, chains_per_row * completed_rows_at_once));
    return net;
  }

  void run(host& net) override {
    net.announce("learning", updates_made() * (schedule_.sweeps + 2));
    matrix clamps{2 * batch_, rows().cols, std::vector<float>(2 * batch_ * rows().cols)};
    for (std::uint64_t update = 0; update < updates_made(); ++update) {
      if (update % (updates_made() / curve_points + 1) == 0) {
        add_to_curve(net, update);
      }
      for (std::size_t chain = 0; chain < batch_; ++chain) {
        const auto row = rows().row(order_.row_at(update * batch_ + chain, rows().rows));
        for (std::uint32_t col = 0; col < row.size(); ++col) {
          const bool is_noisy = flips_.uniform({col, update * batch_ + chain}) < noise_;
          clamps.values[chain * row.size() + col] = is_noisy ? -row[col] : row[col];
        }
      }
      machine_->settle(net, clamps);
      machine_->learn(net, static_cast<float>(rate_.at(update, updates_)));
    }
  }

  findings evaluate_net(host& net) override {
    add_to_curve(net, updates_made());
    const matrix& test = data().test().inputs;
    const matrix partial = rows_to_complete();
    matrix completed = complete(net, partial);
    matrix weights = machine_->weights(net);

    findings found;
    if (!test_has_gaps() && !data().test_is_cue) {
      const completion_score got = score(test, completed, known_);
      found.results = {{"accuracy", got.rows_right}, {"bits_right", got.bits_right}};
    }
    found.results.push_back(score_recall(rows(), completed).front());
    qualify_score(found, data(), found.results.front().name);
    found.results.push_back({"max_lead", static_cast<std::int64_t>(net.lead_max())});
    found.figures = {draw_rows("Partial", "rows to complete, with 0 for what is unknown", partial,
                               data().picture),
                     draw_rows("Completed", "rows that it made of them", completed, data().picture),
                     {"Learning", "The share of values that it completes right in training rows.",
                      figure::chart{"update", "right", {curve_}}}};
    if (weights.cols <= drawn_units_max) {
      found.figures.push_back(
          {"Weights", "Between inputs, outputs and hidden units. The last row holds the biases.",
           figure::heat_map{{weights.rows, weights.cols}, weights.values}});
    }
    found.arrays = {as_array("completed", signs_.coded_as_trained(std::move(completed))),
                    as_array("weights", std::move(weights))};
    return found;
  }

  void remember(memo& notes) override { notes("curve", curve_.points); }

  void remember_training(memo& notes) override {
    data_model::remember_training(notes);
    signs_.remember(notes);
  }

  named_table apply(host& net) override {
    const matrix completed = signs_.coded_as_trained(complete(net, rows_to_complete()));
    return answers(data()).add(data().input_names, completed).finish();
  }

private:
  std::size_t count_known(std::size_t width) const {
    return inputs_ != nullptr
               ? inputs_->as_integer({.min = 0, .max = static_cast<std::int64_t>(width) - 1})
               : width / 2;
  }

  bool test_has_gaps() const { return std::ranges::count(data().test().inputs.values, 0.0F) > 0; }

  matrix rows_to_complete() const {
    const matrix& test = data().test().inputs;
    return test_has_gaps() && !data().test_is_cue ? test : without_outputs(test, test.rows);
  }

  std::uint64_t updates_made() const {
    return steps_max_ ? std::min(updates_, *steps_max_ / schedule_.sweeps) : updates_;
  }

  const matrix& rows() const { return data().train.inputs; }

  matrix without_outputs(const matrix& whole, std::size_t count) const {
    matrix partial{count, whole.cols, std::vector<float>(count * whole.cols)};
    for (std::size_t row = 0; row < count; ++row) {
      std::ranges::copy(whole.row(row).first(known_), &partial.values[row * whole.cols]);
    }
    return partial;
  }

  /// Fills in each 0 by the vote of several chains.
  matrix complete(host& net, const matrix& partial) const {
    matrix votes{partial.rows, partial.cols, std::vector<float>(partial.values.size())};
    for (std::size_t first = 0; first < partial.rows; first += completed_rows_at_once) {
      matrix clamps{std::min(completed_rows_at_once, partial.rows - first) * chains_per_row,
                    partial.cols};
      for (std::size_t chain = 0; chain < clamps.rows; ++chain) {
        std::ranges::copy(partial.row(first + chain / chains_per_row),
                          std::back_inserter(clamps.values));
      }
      machine_->settle(net, clamps);
      const matrix ends = machine_->visible(net);
      for (std::size_t index = 0; index < ends.values.size(); ++index) {
        const std::size_t row = first + index / ends.cols / chains_per_row;
        votes.values[row * ends.cols + index % ends.cols] += ends.values[index];
      }
    }
    for (float& vote : votes.values) {
      vote = vote > 0 ? 1.0F : -1.0F;
    }
    return votes;
  }

  void add_to_curve(host& net, std::uint64_t update) {
    net.aside([&] {
      const matrix partial = without_outputs(rows(), std::min(rows().rows, sampled_rows_max));
      curve_.points.push_back(
          {static_cast<double>(update), score(rows(), complete(net, partial), known_).bits_right});
      net.chart({"share right", net.steps(), curve_.points.back().y});
    });
  }

  parameters* keys_;
  std::size_t hidden_;
  const setting* inputs_;
  boltzmann_wiring wiring_;
  std::uint64_t updates_;
  std::size_t batch_;
  decay rate_;
  float noise_;
  randomness flips_;
  annealing schedule_;
  std::optional<std::uint64_t> steps_max_;
  row_order order_;
  sign_reader signs_;

  std::size_t known_ = 0;
  std::optional<boltzmann_net> machine_;
  figure::series curve_{"completion"};
};

}  // namespace

void add_boltzmann_model(registry& types) {
  types.units.add_part<boltzmann_unit>("boltzmann", "A unit of the boltzmann model");
  types.models.add<boltzmann_model>("boltzmann",
                                    "A Boltzmann machine that learns to complete its rows");
}

}  // namespace ganglion
