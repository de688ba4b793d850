#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>
#include <ganglion/model.hpp>

#include "answers.hpp"
#include "batches.hpp"
#include "data/signs.hpp"
#include "data_model.hpp"
#include "matrices.hpp"
#include "memories/recall_findings.hpp"
#include "memories/sign_unit.hpp"
#include "memories/stage_times.hpp"
#include "model_types.hpp"
#include "run_table.hpp"
#include "scoring.hpp"

namespace ganglion {

namespace {

/// A unit of layer A, which learns one row of the weights. No other PE needs its part of a pair for
/// that, so it posts nothing meanwhile.
struct row_unit : sign_unit {
  using sign_unit::sign_unit;

  state<float> part{this, "part"};

  void define() override {
    sign_unit::define();
    process("learn")
        .reads_only(given)
        .posts_only()
        .run([this](unit u) { part[u] = given[u]; })
        .then(in.associate(part, 1.0F));
  }
};

/// One of the two layers, and its columns of the pairs.
struct memory_side {
  input_span columns;
  layer_id layer{};
  channel_id feed{};

  std::size_t width() const { return columns.end - columns.first; }

  matrix part_of(const matrix& pairs) const {
    matrix part{pairs.rows, width()};
    for (std::size_t row = 0; row < pairs.rows; ++row) {
      const auto values = pairs.row(row).subspan(columns.first, width());
      part.values.insert(part.values.end(), values.begin(), values.end());
    }
    return part;
  }

  feeder feed_from(const matrix& pairs, batch_run batches) const {
    return feed_columns(feed, pairs, columns,
                        [batches](auto step, auto lane) { return batches.row(step, lane); });
  }
};

/// Kosko's bidirectional associative memory, M = Σ AᵀB, as J. Mohan Kumar and L. M. Patnaik map it.
/// Each PE learns the rows of M for its units of A, from a broadcast of B. A total exchange then
/// gives it the columns for its units of B. Recall is B = sign(A M) and A = sign(B Mᵀ) in turn,
/// each with a multinode broadcast. All probes are recalled together, each in a lane of its own.
class bam_model final : public data_model {
public:
  explicit bam_model(model_setup& setup)
      : data_model(setup),
        keys_(&setup.table("model")),
        inputs_(keys_->count("inputs", "how many of each row's first columns are A", {.min = 1})),
        cue_(keys_->choice<side>("cue", "the layer that test rows are given to", {"a", "b"})),
        batch_(keys_->count("batch", "pairs that are sent and stored together",
                            {.fallback = 512, .min = 1})),
        signs_(*keys_, setup.table("data")),
        run_(setup, {.timings = {all_modes()}, .steps = 10}) {}

  row_cue find_cue(std::size_t width) const override {
    if (inputs_ >= width) {
      keys_->refuse("inputs", fmt::format("the rows have {}, so this leaves none for B; lower it",
                                          counted(width, "column")));
    }
    return {cue_ == side::a ? input_span{0, inputs_} : input_span{inputs_, width}};
  }

  network describe_net() override {
    signs_.convert(data());
    network net;
    a_ = add_side(net, "a", "sign_row", {0, inputs_});
    b_ = add_side(net, "b", "sign", {inputs_, pairs().cols});
    const projection_id rows =
        net.connect({net.output(b_.layer, "y"), a_.layer, "in", pattern::complete{}, 0.0F});
    columns_ = net.connect({net.output(a_.layer, "y"), b_.layer, "in", pattern::mirror{rows}});
    net.reserve_lanes(std::max(probes().rows, std::min(pairs().rows, batch_)));
    return net;
  }

  void run(host& net) override {
    const std::size_t lanes = std::min(pairs().rows, batch_);
    net.announce("storing", (pairs().rows + lanes - 1) / lanes);
    for (const batch_run batches : cut_into_batches(pairs().rows, lanes)) {
      net.set_lanes(batches.lanes);
      net.repeat({.phases = {{{b_.layer, "take"}}, {{a_.layer, "learn"}}},
                  .feeders = {b_.feed_from(pairs(), batches), a_.feed_from(pairs(), batches)},
                  .is_preparation = true},
                 batches.steps);
    }
    stages_.end(net, 0);
    net.update_mirror(columns_);
    stages_.end(net, 1);
    recall(net);
    stages_.end(net, 2);
  }

  findings evaluate_net(host& net) override {
    matrix recalled = read_layers(net);
    findings found;
    run_.add_results(found, net);
    std::ranges::move(score_recall(pairs(), recalled), std::back_inserter(found.results));
    qualify_score(found, data(), "restored");
    stages_.add_results(found);
    const auto draw = [&](const char* title, const char* what, const memory_side& shown,
                          const matrix& rows) {
      found.figures.push_back(
          draw_rows(title, what, shown.part_of(rows), square_picture(shown.width())));
    };
    draw("Stored A", "first halves of the pairs", a_, pairs());
    draw("Stored B", "second halves", b_, pairs());
    draw("Probes", "states that recall started from", cued(), probes());
    draw("Recalled A", "states that layer A ended in", a_, recalled);
    draw("Recalled B", "states that layer B ended in", b_, recalled);
    found.arrays = {as_array("recalled", std::move(recalled))};
    return found;
  }

  std::optional<plan> relaxation_step() const override {
    const layer_id other = (cue_ == side::a ? b_ : a_).layer;
    return run_.in_its_mode({{{{other, "update"}}, {{cued().layer, "update"}}}});
  }

  std::vector<std::string> length_keys() const override { return {"run.steps"}; }
  void remember(memo& notes) override {
    run_.remember(notes);
    stages_.remember(notes);
  }

  void remember_training(memo& notes) override {
    data_model::remember_training(notes);
    signs_.remember(notes);
  }

  named_table apply(host& net) override {
    recall(net);
    return answers(data())
        .add(data().input_names, signs_.coded_as_trained(read_layers(net)))
        .finish();
  }

private:
  enum class side { a, b };

  const matrix& pairs() const { return data().train.inputs; }
  const matrix& probes() const { return data().test().inputs; }
  const memory_side& cued() const { return cue_ == side::a ? a_ : b_; }

  void recall(host& net) {
    net.reset();
    net.set_lanes(probes().rows);
    net.repeat({.phases = {{{cued().layer, "take"}}},
                .feeders = {cued().feed_from(probes(), {0, probes().rows, 1})},
                .is_preparation = true},
               1);
    run_.run(net, *relaxation_step(), "recalling");
  }

  /// A row of A and then B for each probe.
  matrix read_layers(host& net) const {
    matrix units = gather_matrix(net, a_.layer, "y");
    std::ranges::copy(gather_matrix(net, b_.layer, "y").values, std::back_inserter(units.values));
    units.rows = pairs().cols;
    return transposed(units);
  }

  static memory_side add_side(network& net, const std::string& name, std::string unit_type,
                              input_span columns) {
    memory_side added{columns};
    added.layer = net.add({name, std::move(unit_type), added.width(), {}, {{"y", 1.0F}}});
    added.feed = net.feed<float>(name + " of a pair", added.width());
    net.connect({added.feed, added.layer, "given", pattern::one_to_one{}});
    return added;
  }

  parameters* keys_;
  std::size_t inputs_;
  side cue_;
  std::size_t batch_;
  sign_reader signs_;
  relaxing_run run_;

  memory_side a_;
  memory_side b_;
  projection_id columns_{};
  stage_times stages_{{"storing_seconds", "exchange_seconds", "recall_seconds"}, run_.timing()};
};

}  // namespace

void add_bam_model(registry& types) {
  types.units.add_part<row_unit>("sign_row", "A unit of the bam model's layer A");
  types.models.add<bam_model>("bam", "Kosko's bidirectional associative memory");
}

}  // namespace ganglion
