#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>
#include <ganglion/model.hpp>

#include "answers.hpp"
#include "data_model.hpp"
#include "matrices.hpp"
#include "memories/recall_findings.hpp"
#include "model_types.hpp"
#include "recurrent/patterns.hpp"
#include "recurrent/recurrent_net.hpp"
#include "recurrent/scan_cell.hpp"
#include "run_table.hpp"
#include "scoring.hpp"

namespace ganglion {

namespace {

/// Training by steepest descent. An iteration relaxes activity and error for all the patterns, and
/// adds up their gradients. It is the last if every output was within the tolerance.
class recurrent_model final : public data_model {
public:
  explicit recurrent_model(model_setup& setup)
      : data_model(setup),
        keys_(&setup.table("model")),
        layout_(*keys_),
        tolerance_(keys_->real("tolerance",
                               "it has learnt when each output is nearer its target than this",
                               {.fallback = 0.1, .above = 0})),
        iterations_max_(
            keys_->count("iterations", "the most that it may take", {.fallback = 10000, .min = 0})),
        rule_(*keys_),
        settling_(*keys_),
        scheme_(keys_->choice<scheme_kind>("scheme", "scan is Deprit's Nettalk machine",
                                           {"slabs", "scan"})),
        scan_stages_(keys_->count("scan_stages",
                                  "the least that each scan takes, whatever its segments",
                                  {.fallback = 1, .min = 1, .max = 32})),
        types_(&setup.types()),
        seed_(setup.seed()),
        data_keys_(&setup.table("data")),
        pace_(setup.read_timing({all_modes(), true})),
        steps_max_(
            read_step_limit(setup, "stop after the iteration that reaches this many", "no limit")) {
    if (scheme_ == scheme_kind::scan && (pace_.is_serial() || pace_.lets_units_run_ahead())) {
      keys_->refuse("scheme", R"(a scan's stages must keep in step; use mode = "synchronous")");
    }
  }

  row_cue find_cue(std::size_t width) const override {
    return {{0, std::min(layout_.inputs(), width)}, true};
  }

  network describe_net() override {
    patterns_ = is_trained() ? recurrent_patterns{.test = data().test().inputs}
                             : arrange_patterns(data(), layout_, *data_keys_);
    const std::size_t lanes = std::max(patterns_.train.rows, patterns_.test.rows);
    auto scheme = make_slab_scheme(layout_, rule_.as_keys(), lanes);
    if (scheme_ == scheme_kind::scan) {
      // The slabs draw the connections and their weights, so that both schemes start alike.
      host slabs(scheme->wired().description, {}, *types_, seed_, {.threads = 1});
      scheme = make_scan_scheme(layout_, rule_.as_keys(), lanes, scheme->read_weights(slabs),
                                scan_stages_);
    }
    return net_.emplace(layout_, std::move(scheme), settling_, pace_).scheme().wired().description;
  }

  // How long a relaxation takes depends on the net, so this model remembers its own place.
  void run(host& net) override {
    net.skip_to_bookmark();
    while (!has_learnt() && unsettled_.empty() && errors_.size() < iterations_max_ &&
           net.steps() < steps_max_.value_or(UINT64_MAX)) {
      net.announce(fmt::format("iteration {}", errors_.size() + 1), 0);
      iterate(net);
    }
  }

  findings evaluate_net(host& net) override {
    findings found;
    net_->forget_relaxation();  // The run may have been stopped within one.
    const auto picture = layout_.is_memory ? data().picture : std::nullopt;
    const bool recall_settled = net_->relax_activity(net, patterns_.test, false);
    matrix outputs = net_->scheme().read_outputs(net, "x");
    found.results = {{"converged", has_learnt()},
                     {"settled", unsettled_.empty() && recall_settled},
                     {"iterations", std::ssize(errors_)}};
    if (!errors_.empty()) {
      found.results.push_back({"error", errors_.back()});
      found.figures.push_back(draw_errors());
    }
    if (const auto share = share_right(patterns_, layout_, outputs)) {
      const char* score = layout_.is_memory ? "restored" : "accuracy";
      found.results.push_back({score, *share});
      qualify_score(found, data(), score,
                    layout_.is_memory
                        ? std::nullopt
                        : share_right(patterns_, layout_, commonest_answers(patterns_, layout_)));
    }
    found.results.push_back({"max_lead", static_cast<std::int64_t>(net.lead_max())});
    net_->scheme().add_results(found, net);
    if (layout_.is_memory) {
      found.figures.push_back(
          draw_rows("Probes", "states that recall started from", patterns_.test, picture));
    }
    found.figures.push_back(draw_rows("Outputs", "outputs for the test rows", outputs, picture));
    found.arrays = {as_array("outputs", std::move(outputs)),
                    as_array("weights", net_->scheme().read_weights(net))};
    if (!has_learnt() || !unsettled_.empty() || !recall_settled) {
      found.shortfalls.emplace_back(unsettled_.empty() && recall_settled
                                        ? "the net has not learnt its patterns"
                                        : "the net did not settle");
    }
    if (!unsettled_.empty()) {
      found.notes.push_back(say_unsettled(unsettled_));
    } else if (!has_learnt() && !errors_.empty()) {
      found.notes.push_back(
          fmt::format("the net has not learnt its patterns in {}: an output still misses by "
                      "{:.3g}; raise {} or tolerance",
                      counted(errors_.size(), "iteration"), worst_miss_,
                      errors_.size() < iterations_max_ ? "run.steps" : "iterations"));
    }
    if (unsettled_.empty() && !recall_settled) {
      found.notes.push_back(say_unsettled("the activity for the test rows"));
    }
    return found;
  }

  std::vector<std::string> length_keys() const override {
    return {"model.iterations", "run.steps"};
  }

  void remember(memo& notes) override {
    notes("errors", errors_);
    notes("worst_miss", worst_miss_);
    notes("unsettled", unsettled_);
    notes("is_relaxing_error", is_relaxing_error_);
    net_->remember(notes);
  }

  named_table apply(host& net) override {
    if (!net_->relax_activity(net, patterns_.test, false)) {
      data().notes.push_back(say_unsettled("the activity for these rows"));
    }
    const matrix outputs = net_->scheme().read_outputs(net, "x");
    answers table(data());
    if (layout_.is_memory || data().class_names.empty()) {
      return table.add(std::span(data().input_names).subspan(layout_.first_target()), outputs)
          .finish();
    }
    if (has_class_for_each(data(), outputs.cols)) {
      table.add_classes([&](std::size_t row) { return class_of(outputs.row(row)); });
    }
    return table.add_outputs(outputs).finish();
  }

private:
  enum class scheme_kind { slabs, scan };

  bool has_learnt() const { return !errors_.empty() && worst_miss_ < tolerance_; }

  // Without a steady state there is no gradient, so training ends there.
  void iterate(host& net) {
    if (!is_relaxing_error_ && !net_->relax_activity(net, patterns_.train, layout_.is_memory)) {
      unsettled_ = fmt::format("the activity in iteration {}", errors_.size() + 1);
      return;
    }
    is_relaxing_error_ = true;
    const bool has_settled = net_->relax_error(net, patterns_.train);
    is_relaxing_error_ = false;
    if (!has_settled) {
      unsettled_ = fmt::format("the error in iteration {}", errors_.size() + 1);
    } else {
      note_misses(net_->scheme().read_outputs(net, "miss"));
      net.chart({"error", net.steps(), errors_.back()});
      net_->update_weights(net);
    }
  }

  void note_misses(const matrix& misses) {
    double error = 0;
    worst_miss_ = 0;
    for (std::size_t row = 0; row < misses.rows; ++row) {
      double squares = 0;
      for (const double miss : misses.row(row)) {
        squares += miss * miss;
        worst_miss_ = std::max(worst_miss_, std::fabs(miss));
      }
      error += std::sqrt(squares);
    }
    errors_.push_back(error);
  }

  std::string say_unsettled(const std::string& what) const {
    return fmt::format(
        "{} did not settle within {}; lower time_step or rate, or raise settle_steps or "
        "settle_tolerance",
        what, counted(settling_.steps_max, "step"));
  }

  titled_figure draw_errors() const {
    figure::chart chart{"iteration", "error", {{"error"}}};
    const std::size_t every = errors_.size() / 1000 + 1;
    for (std::size_t index = 0; index < errors_.size(); index += every) {
      chart.series[0].points.push_back({static_cast<double>(index + 1), errors_[index]});
    }
    return {"Learning", "The sum over the patterns of how far the outputs are from their targets.",
            chart};
  }

  parameters* keys_;
  slab_layout layout_;
  float tolerance_;
  std::size_t iterations_max_;
  recurrent_rule rule_;
  settling_rule settling_;
  scheme_kind scheme_;
  std::size_t scan_stages_;
  const registry* types_;
  std::uint64_t seed_;
  parameters* data_keys_;
  timing pace_;
  std::optional<std::uint64_t> steps_max_;

  recurrent_patterns patterns_;
  std::optional<recurrent_net> net_;
  std::vector<double> errors_;  ///< By iteration.
  double worst_miss_ = 0;       ///< In the last of them.
  bool is_relaxing_error_ = false;
  std::string unsettled_;  ///< What did not settle, if anything.
};

}  // namespace

void add_recurrent_model(registry& types) {
  types.sites.add<lagged_sum_site>("lagged_sum", "The sum of w x, as recurrent-backprop trains it");
  types.reductions.add("greatest_unrest", "The greatest output, where NaN counts as infinite",
                       reduction_by<greatest_unrest>());
  types.units.add_part<recurrent_unit>("recurrent", "A unit of the recurrent-backprop model");
  types.units.add_part<scan_cell>("scan_cell",
                                  "A virtual processor of recurrent-backprop's scan scheme");
  types.models.add<recurrent_model>("recurrent-backprop",
                                    "Pineda's back-propagation, for nets with cycles");
}

}  // namespace ganglion
