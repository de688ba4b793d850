#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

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

constexpr std::size_t storing_lanes_max = 256;
constexpr std::uint64_t energy_points_max = 1000;
constexpr std::size_t drawn_probes_max = 8;

/// J. J. Hopfield's memory. w(i, j) = Σ x(i) x(j) over the patterns, for i ≠ j, and the energy of a
/// state is -½ Σ w(i, j) y(i) y(j). All probes are recalled together, each in a lane of its own.
class hopfield_model final : public data_model {
public:
  explicit hopfield_model(model_setup& setup)
      : data_model(setup), signs_(setup.table("model"), setup.table("data")), run_(setup, {}) {}

  network describe_net() override {
    signs_.convert(data());
    network net;
    cells_ = net.add({"cells", "sign", patterns().cols});
    rows_ = net.feed<float>("pattern", patterns().cols);
    net.connect({net.output(cells_, "y"), cells_, "in", pattern::others{}, 0.0F});
    net.connect({rows_, cells_, "given", pattern::one_to_one{}});
    net.reserve_lanes(std::max(probes().rows, std::min(patterns().rows, storing_lanes_max)));
    return net;
  }

  void run(host& net) override {
    net.announce("storing", (patterns().rows + storing_lanes_max - 1) / storing_lanes_max);
    for (const batch_run batches : cut_into_batches(patterns().rows, storing_lanes_max)) {
      present(net, patterns(), batches, {{{cells_, "take"}}, {{cells_, "store"}}});
    }
    stages_.end(net, 0);
    present_probes(net);
    plan step = recall();
    if (run_.timing().clock != clock_kind::free) {
      step.until = [&, interval = run_.steps() / (energy_points_max + 1) + 1] {
        if (net.steps() % interval == 0) {
          note_energy(net);
        }
        return false;
      };
    }
    note_energy(net);
    run_.run(net, step, "recalling");
    stages_.end(net, 1);
    if (energy_steps_.back() != net.steps()) {
      note_energy(net);
    }
  }

  findings evaluate_net(host& net) override {
    matrix recalled = transposed(gather_matrix(net, cells_, "y"));
    findings found;
    run_.add_results(found, net);
    std::ranges::move(score_recall(patterns(), recalled), std::back_inserter(found.results));
    qualify_score(found, data(), "restored");
    double total = 0;
    for (const float energy : energies_.row(energies_.rows - 1)) {
      total += energy;
    }
    found.results.push_back({"energy", total / static_cast<double>(energies_.cols)});
    stages_.add_results(found);
    found.figures = {
        draw_rows("Stored", "patterns", patterns(), data().picture),
        draw_rows("Probes", "states that recall started from", probes(), data().picture),
        draw_rows("Recalled", "states that they ended in", recalled, data().picture),
        draw_energy()};
    found.arrays = {as_array("recalled", std::move(recalled)), as_array("energy", energies_)};
    return found;
  }

  std::optional<plan> relaxation_step() const override { return run_.in_its_mode(recall()); }

  std::vector<std::string> length_keys() const override { return {"run.steps"}; }
  void remember(memo& notes) override {
    run_.remember(notes);
    stages_.remember(notes);
    notes("energy.steps", energy_steps_);
    notes("energy.values", energies_.values);
    energies_.rows = energy_steps_.size();
    energies_.cols = probes().rows;
  }

  void remember_training(memo& notes) override {
    data_model::remember_training(notes);
    signs_.remember(notes);
  }

  named_table apply(host& net) override {
    present_probes(net);
    run_.run(net, recall(), "recalling");
    const matrix recalled = signs_.coded_as_trained(transposed(gather_matrix(net, cells_, "y")));
    return answers(data()).add(data().input_names, recalled).finish();
  }

private:
  plan recall() const { return {{{{cells_, "update"}}}}; }

  void present_probes(host& net) const {
    present(net, probes(), {0, probes().rows, 1}, {{{cells_, "take"}}});
  }

  const matrix& patterns() const { return data().train.inputs; }
  const matrix& probes() const { return data().test().inputs; }

  void present(host& net, const matrix& rows, batch_run batches, std::vector<phase> phases) const {
    net.set_lanes(batches.lanes);
    net.repeat({.phases = std::move(phases),
                .feeders = {feed_rows(
                    rows_, rows, [&](auto step, auto lane) { return batches.row(step, lane); })},
                .is_preparation = true},
               batches.steps);
  }

  void note_energy(host& net) {
    net.aside([&] {
      matrix state = gather_matrix(net, cells_, "y");
      if (state.values != last_state_.values) {
        last_state_ = std::move(state);
        const matrix inputs = gather_matrix(net, cells_, "in");
        last_energy_.assign(inputs.cols, 0);
        for (std::size_t index = 0; index < inputs.values.size(); ++index) {
          last_energy_[index % inputs.cols] -=
              0.5 * inputs.values[index] * last_state_.values[index];
        }
      }
      energy_steps_.push_back(net.steps());
      energies_.values.insert(energies_.values.end(), last_energy_.begin(), last_energy_.end());
      energies_.cols = last_energy_.size();
      ++energies_.rows;
    });
  }

  titled_figure draw_energy() const {
    figure::chart chart{"step", "energy"};
    for (std::size_t probe = 0; probe < std::min(energies_.cols, drawn_probes_max); ++probe) {
      auto& line = chart.series.emplace_back(figure::series{fmt::format("probe {}", probe + 1)});
      for (std::size_t row = 0; row < energies_.rows; ++row) {
        line.points.push_back({static_cast<double>(energy_steps_[row]), energies_.row(row)[probe]});
      }
    }
    return {"Energy",
            fmt::format("Of {} of the {}. It {} while units update {}.", chart.series.size(),
                        counted(energies_.cols, "probe"),
                        run_.timing().is_serial() ? "never rises" : "may rise",
                        run_.timing().is_serial() ? "one at a time" : "together"),
            chart};
  }

  sign_reader signs_;
  relaxing_run run_;
  stage_times stages_{{"storing_seconds", "recall_seconds"}, run_.timing()};
  layer_id cells_{};
  channel_id rows_{};
  matrix last_state_;
  std::vector<double> last_energy_;
  std::vector<std::uint64_t> energy_steps_;
  matrix energies_;  ///< A row for each of those steps, and a column for each probe.
};

}  // namespace

void add_hopfield_model(registry& types) {
  types.units.add_part<sign_unit>("sign", "A unit of the hopfield and bam models");
  types.models.add<hopfield_model>("hopfield", "Hopfield's associative memory");
}

}  // namespace ganglion
