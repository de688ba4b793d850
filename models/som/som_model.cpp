#include <fmt/format.h>

#include <utility>

#include "answers.hpp"
#include "batches.hpp"
#include "data_model.hpp"
#include "decay.hpp"
#include "matrices.hpp"
#include "model_types.hpp"
#include "run_table.hpp"
#include "som/initial_map.hpp"
#include "som/map_findings.hpp"

namespace ganglion {

namespace {

/// T. Kohonen's self-organising map, trained one row at a time.
///
/// A step has two phases. The units measure their distances, and the PEs and controllers reduce
/// those to a winner, which goes straight back to the units. Then the units adapt.
class som_model final : public data_model {
public:
  explicit som_model(model_setup& setup)
      : data_model(setup),
        keys_(&setup.table("model")),
        seed_(setup.seed()),
        cells_(*keys_),
        iterations_(keys_->count("iterations", "the length of the schedules",
                                 {.fallback = 10000, .min = 0})),
        rate_(keys_->optional("rate", "the winner's pull", "[first, last]", "[0.5, 0.01]"), 0.5,
              0.01, {.above = 0, .max = 1}),
        radius_(keys_->optional("radius", "of the neighbourhood", "[first, last]",
                                "[half the longer side, 1]"),
                std::max(1.0, static_cast<double>(std::max(cells_.rows(), cells_.cols())) / 2), 1,
                {.min = 1e-6, .max = 1e9}),
        order_(*keys_, seed_),
        init_(keys_->optional("init", "the first weights", R"("sample", "pca" or a file)",
                              "\"sample\"")),
        steps_(read_lockstep_run(setup, "iterations to run", "iterations").value_or(iterations_)),
        timing_(setup.timing()) {
    rate_.tell(*keys_, "rate");
    radius_.tell(*keys_, "radius");
    setup.table("run").assume("steps", steps_);
    keys_->assume("iterations", steps_);
    if (!keys_->has("iterations")) {
      iterations_ = steps_;
    } else if (steps_ > iterations_) {
      setup.table("run").refuse("steps",
                                "this is more than model.iterations; lower it, or remove it");
    }
  }

  network describe_net() override {
    if (!is_trained()) {
      read_initial_file();
      if (!data().label_doubt.empty()) {
        data().notes.push_back(data().label_doubt);
      }
    }
    network net;
    map_ = net.add({"map", "kohonen", cells_.size(), cells_.as_settings()});
    rows_ = net.feed<float>("row", data().train.inputs.cols);
    around_ = net.shared_feed<neighbourhood>("neighbourhood");
    const channel_id distances = net.output(map_, "distance");
    nearest_ = net.reduce(distances, "two_nearest");
    net.connect({rows_, map_, "in", pattern::complete{}, 0.0F});
    winner_ = net.reduce(distances, "argmin");
    net.connect({winner_, map_, "winner"});
    net.connect({around_, map_, "around"});
    net.reserve_lanes(lanes_for_scoring());
    return net;
  }

  void initialise(host& net) override {
    const matrix& rows = data().train.inputs;
    const auto assign = [&](const std::vector<float>& codebook) {
      net.assign(map_, "in.weights", field_values::of(codebook, rows.cols));
    };
    if (initial_file_) {
      assign(initial_file_->values);
    } else {
      assign(init_is("pca") ? pca_codebook(rows, cells_) : sample_codebook(rows, cells_, seed_));
    }
  }

  void run(host& net) override {
    const matrix& rows = data().train.inputs;
    plan iteration{
        .phases = {{{map_, "measure"}}, {{map_, "adapt"}}},
        .timing = timing_,
        .feeders = {
            feed_rows(rows_, rows, [&](auto step, auto) { return order_.row_at(step, rows.rows); }),
            feeder::of<neighbourhood>(
                around_, [&](auto step, auto values) { values[0] = neighbourhood_at(step); })}};
    if (net.is_charted()) {
      iteration.watchers = {chart_winners(net)};
    }
    net.announce("training", steps_);
    net.repeat(iteration, steps_);
  }

  findings evaluate_net(host& net) override {
    trained_map map{gather_matrix(net, map_, "in.weights"),
                    find_nearest(net, data().test().inputs, "scoring")};
    if (!data().train.classes.empty()) {
      map.votes =
          label_by_vote(data().separate_test ? find_nearest(net, data().train.inputs, "labelling")
                                             : map.test_matches,
                        cells_, data());
      labels_ = map.labels = spread_labels(map.votes, cells_);
    }
    return describe_map(std::move(map), cells_, data());
  }

  std::vector<titled_figure> preview(run_view& run) const override {
    const field_values weights = run.gather(map_, "in.weights");
    const auto values = weights.as<float>();
    return draw_weights({cells_.size(), data().train.inputs.cols, {values.begin(), values.end()}},
                        cells_, data());
  }

  std::optional<std::uint64_t> hash_files() const override {
    const std::uint64_t rows = data().hash();
    return initial_file_ ? hash_bytes(std::as_bytes(std::span(initial_file_->values)), rows) : rows;
  }

  /// Without `iterations`, the schedules last as long as the run.
  std::vector<std::string> length_keys() const override {
    return keys_->has("iterations") ? std::vector<std::string>{"run.steps"}
                                    : std::vector<std::string>();
  }

  void remember_training(memo& notes) override {
    data_model::remember_training(notes);
    notes("map.labels", labels_);
  }

  named_table apply(host& net) override {
    const auto matches = find_nearest(net, data().test().inputs, "applying");
    const auto winner = [&](std::size_t row) { return std::int64_t{matches[row][0].member}; };
    const auto cols = static_cast<std::int64_t>(cells_.cols());
    answers table(data());
    if (!labels_.empty()) {
      table.add_classes([&](std::size_t row) { return labels_.at(winner(row)); },
                        maps_amounts(data()) ? "amount" : "class");
    } else if (!data().class_names.empty()) {
      data().notes.emplace_back(
          "the map was saved before its units were labelled; resume it to the end to get classes");
    }
    return table.add("unit", winner)
        .add("map row", [&](std::size_t row) { return winner(row) / cols; })
        .add("map column", [&](std::size_t row) { return winner(row) % cols; })
        .add("distance",
             [&](std::size_t row) { return as_written(std::sqrt(matches[row][0].value)); })
        .finish();
  }

private:
  bool init_is(std::string_view name) const {
    return init_ != nullptr && init_->is_text() && init_->as_text() == name;
  }

  void read_initial_file() {
    if (init_ == nullptr || init_is("sample") || init_is("pca")) {
      return;
    }
    if (init_->is_text() && init_->as_text().find_first_of("./") == std::string::npos) {
      init_->as_choice({"sample", "pca"});  // A bare word is likelier a typo than a file.
    }
    initial_file_ = read_matrix(*init_);
    const std::size_t inputs = data().train.inputs.cols;
    const bool is_by_map_row =
        initial_file_->rows == cells_.rows() && initial_file_->cols == cells_.cols() * inputs;
    if (!is_by_map_row && (initial_file_->rows != cells_.size() || initial_file_->cols != inputs)) {
      init_->refuse(fmt::format("expected {} x {} values, a row for each unit, but found {} x {}",
                                cells_.size(), inputs, initial_file_->rows, initial_file_->cols));
    }
  }

  /// Gives the mean distance to the winner, over each of about 200 runs of iterations.
  watcher chart_winners(host& net) const {
    const auto add = [&net, every = steps_ / 200 + 1, sum = std::make_shared<double>(),
                      count = std::make_shared<double>()](std::uint64_t step,
                                                          std::span<const extreme> winners) {
      *sum += std::sqrt(winners[0].value);
      ++*count;
      if ((step + 1) % every == 0) {
        net.chart({"distance to the winner", step + 1,
                   std::exchange(*sum, 0) / std::exchange(*count, 0)});
      }
    };
    return watcher::of<extreme>(winner_, add);
  }

  neighbourhood neighbourhood_at(std::uint64_t step) const {
    const double radius = radius_.at(step, iterations_);
    return {static_cast<float>(rate_.at(step, iterations_)),
            static_cast<float>(-0.5 / (radius * radius)), static_cast<float>(25 * radius * radius)};
  }

  std::size_t lanes_for_scoring() const {
    return scoring_lanes(cells_.size() + data().train.inputs.cols);
  }

  std::vector<two_nearest::result> find_nearest(host& net, const matrix& rows,
                                                std::string activity) const {
    std::vector<two_nearest::result> matches;
    const std::size_t lanes = lanes_for_scoring();
    net.announce(std::move(activity), (rows.rows + lanes - 1) / lanes);
    for (const batch_run batches : cut_into_batches(rows.rows, lanes)) {
      net.set_lanes(batches.lanes);
      net.repeat({.phases = {{{map_, "measure"}}},
                  .feeders = {feed_rows(
                      rows_, rows, [&](auto step, auto lane) { return batches.row(step, lane); })},
                  .watchers = {watcher::of<two_nearest::result>(nearest_,
                                                                [&](auto, auto results) {
                                                                  matches.insert(matches.end(),
                                                                                 results.begin(),
                                                                                 results.end());
                                                                })}},
                 batches.steps);
    }
    return matches;
  }

  parameters* keys_;
  std::uint64_t seed_;
  lattice cells_;
  std::uint64_t iterations_;
  decay rate_;
  decay radius_;
  row_order order_;
  const setting* init_;
  std::uint64_t steps_;
  timing timing_;

  std::optional<matrix> initial_file_;
  std::vector<std::int32_t> labels_;  ///< Each unit's class, once the map has been scored.
  layer_id map_{};
  channel_id rows_{};
  channel_id around_{};
  channel_id nearest_{};
  channel_id winner_{};
};

}  // namespace

void add_som_model(registry& types) {
  types.units.add_part<map_unit>("kohonen", "A unit of the som model");
  types.reductions.add("two_nearest", "The two least outputs", reduction_by<two_nearest>());
  types.models.add<som_model>("som", "Kohonen's self-organising map");
}

}  // namespace ganglion
