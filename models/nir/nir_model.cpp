#include <fmt/format.h>

#include <numeric>

#include <ganglion/detail/memory.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/series.hpp>

#include "matrices.hpp"
#include "model_types.hpp"
#include "nir/event_counter.hpp"
#include "nir/lowering.hpp"
#include "nir/samples.hpp"
#include "nir/units.hpp"

namespace ganglion {

namespace {

std::uint64_t hash_of(const hdf5_item& item, std::uint64_t sum) {
  const auto add = [&](const auto& list) { sum = hash_bytes(std::as_bytes(std::span(list)), sum); };
  add(item.name);
  add(item.shape);
  add(item.numbers);
  std::ranges::for_each(item.texts, add);
  for (const hdf5_item& member : item.members) {
    sum = hash_of(member, sum);
  }
  return sum;
}

/// A graph of the Neuromorphic Intermediate Representation. A step has a phase for each rank of its
/// layers, so values pass through all of it. Samples run one after another, each from a state of 0.
class nir_model final : public model {
public:
  explicit nir_model(model_setup& setup)
      : keys_(&setup.table("model")),
        graph_(keys_->required("graph", "the net", "a .nir file")),
        input_(keys_->required("input", "a row for each step, or an array of samples of those",
                               "a file or rows")),
        labels_(keys_->optional("labels", "for each sample, the output that should win",
                                "a file or a list")),
        record_(keys_->optional("record", "nodes whose outputs are kept", "a list of names")),
        subtracts_(keys_->choice<reset_rule>("reset",
                                             "after a spike: v_reset, or v less the threshold",
                                             {"value", "subtract"}) == reset_rule::subtract),
        readout_(keys_->choice<readout>(
            "readout", "with labels: what of each output's steps counts", {"sum", "last", "max"})),
        hold_(keys_->count("hold", "steps that each row of input lasts",
                           {.fallback = 1, .min = 1, .max = 1'000'000})),
        dt_(setup.table("run").required("dt", "the step in ms, which the file does not give",
                                        "a number above 0")),
        timing_(setup.read_timing({{mode::synchronous}})) {}

  network describe() override {
    const double dt = dt_->as_real({.above = 0});
    const std::filesystem::path path = graph_->as_file();
    const hdf5_item file = read_hdf5(path, "metadata");
    hash_ = hash_of(file, 0);
    const auto naming_file = [&](auto action) {
      try {
        return action();
      } catch (const input_error& error) {
        throw input_error(fmt::format("{}: {}", path.string(), error.what()));
      }
    };
    std::vector<nir::node> graph = naming_file([&] { return nir::read_graph(file); });
    const nir::lowering_options options{dt / 1000, subtracts_, find_recorded(graph)};
    nir::shape of_inputs;
    built_ = naming_file([&] {
      nir::find_shapes(graph);
      if (const auto input = std::ranges::find(graph, nir::kind::input, &nir::node::kind);
          input != graph.end()) {
        of_inputs = input->out;
      }
      return nir::lower(std::move(graph), options);
    });
    built_.net.set_time_step(dt);
    add_tracks();
    give_input(built_.inputs.size() == 1 ? of_inputs : nir::shape{width_of(built_.inputs)});
    return built_.net;
  }

  std::vector<std::string> notes() const override { return built_.notes; }

  // It keeps what the net gives in each step, so it remembers its own place.
  void run(host& net) override {
    net.skip_to_bookmark();
    net.announce("running", samples_.count * steps_ - net.steps());
    plan step{built_.phases, timing_};
    step.may_rest = true;
    step.until = [&] {
      keep_step(net);
      return false;
    };
    for (std::size_t sample = net.steps() / steps_; sample < samples_.count; ++sample) {
      if (!net.is_catching_up()) {
        events_ += sample > 0 ? counter(net).count(net) : 0;
        begin_sample(net, sample);
      }
      net.repeat(step, steps_);
    }
  }

  findings evaluate(host& net) override {
    findings found;
    const std::uint64_t events = events_ + counter(net).count(net);
    const double inferences = static_cast<double>(net.steps()) / static_cast<double>(steps_);
    const std::size_t width = tracks_.front().width;
    const std::size_t whole = tracks_.front().values.size() / width / steps_;
    if (!samples_.labels.empty() && whole > 0) {
      score(found, whole);
    }
    found.results.push_back({"synaptic_events", static_cast<std::int64_t>(events)});
    if (inferences > 0) {
      found.results.push_back(
          {"synaptic_events_per_inference", static_cast<double>(events) / inferences});
    }
    // Only that clock's costs count from the start of a resumed run.
    const auto priced = static_cast<double>(timing_.is_simulated() ? net.steps() : steps_here_);
    if (const auto cost = net.traffic().cost; cost && priced > 0) {
      const double share = static_cast<double>(steps_) / priced;
      found.results.push_back({"seconds_per_inference", cost->seconds * share});
      found.results.push_back({"joules_per_inference", cost->joules * share});
    }
    for (const track& each : tracks_) {
      named_array& kept = found.arrays.emplace_back(
          named_array{each.name, {each.values.size() / each.width, each.width}, each.values});
      if (samples_.is_set) {
        kept.shape = {whole, steps_, each.width};
        kept.values.resize(whole * steps_ * each.width);
      }
      draw(found, each);
    }
    return found;
  }

  void remember(memo& notes) override {
    notes("events", events_);
    for (track& each : tracks_) {
      notes("track." + each.name, each.values);
    }
  }

  std::optional<std::uint64_t> hash_files() const override { return hash_; }

private:
  enum class reset_rule { value, subtract };
  enum class readout { sum, last, max };

  /// The outputs of some layers, side by side, for each step so far.
  struct track {
    std::string name;
    std::vector<layer_id> layers;
    std::size_t width = 0;
    std::vector<float> values;
  };

  std::vector<std::size_t> find_recorded(const std::vector<nir::node>& graph) {
    tracks_ = {{"outputs"}};
    std::vector<std::string> names;
    std::ranges::transform(graph, std::back_inserter(names), &nir::node::name);
    std::vector<std::size_t> positions;
    if (record_ == nullptr) {
      return positions;
    }
    for (const setting& name : record_->is_text() ? std::vector{*record_} : record_->as_list()) {
      positions.push_back(name.as_choice(names));
      if (std::ranges::count(tracks_, name.as_text(), &track::name) > 0 ||
          (labels_ != nullptr && name.as_text() == "answers")) {
        name.refuse(fmt::format("{} is written already", excerpt(name.as_text() + ".npy")));
      }
      tracks_.push_back({name.as_text()});
    }
    return positions;
  }

  std::size_t width_of(std::span<const layer_id> layers) const {
    return std::transform_reduce(layers.begin(), layers.end(), std::size_t{0}, std::plus(),
                                 [&](layer_id id) { return built_.net.at(id).size; });
  }

  void add_tracks() {
    for (std::size_t index = 0; index < tracks_.size(); ++index) {
      tracks_[index].layers = index == 0 ? built_.outputs : std::vector{built_.recorded[index - 1]};
      tracks_[index].width = width_of(tracks_[index].layers);
    }
  }

  void give_input(const nir::shape& of_inputs) {
    samples_ = nir::read_samples(*input_, labels_, of_inputs, tracks_.front().width);
    steps_ = samples_.rows_of_each() * hold_;
    double kept = 0;
    for (const track& each : tracks_) {
      kept += static_cast<double>(each.width) * static_cast<double>(steps_ * samples_.count);
    }
    require_memory(4 * kept * sizeof(float), "the outputs of every step",
                   "record less, or give fewer rows");
    series_description table{samples_.rows.cols, std::move(samples_.rows.values), series_end::zero};
    hash_ = hash_bytes(std::as_bytes(std::span(table.values)), hash_);
    hash_ = hash_bytes(std::as_bytes(std::span(samples_.labels)), hash_);
    for (std::size_t row = 0; hold_ > 1 && row <= samples_.rows.rows; ++row) {
      table.starts.push_back(row * hold_);
    }
    std::uint32_t first_column = 0;
    for (const layer_id id : built_.inputs) {
      layer& own = built_.net.at(id);
      table.columns.resize(built_.inputs.size() > 1 ? own.size : 0);
      std::iota(table.columns.begin(), table.columns.end(), first_column);
      first_column += static_cast<std::uint32_t>(own.size);
      own.parameters.set("series", pack_series(table));
    }
  }

  void begin_sample(host& net, std::size_t sample) const {
    net.reset();
    for (const layer_id id : built_.inputs) {
      // An input moves on by a row before it shows one.
      net.assign(id, "row",
                 field_values::of(
                     std::vector<std::uint64_t>(built_.net.at(id).size, sample * steps_ - 1)));
    }
  }

  void keep_step(host& net) {
    ++steps_here_;
    for (track& each : tracks_) {
      for (const layer_id id : each.layers) {
        const field_values now = net.gather(id, "y");
        each.values.insert(each.values.end(), now.as<float>().begin(), now.as<float>().end());
      }
    }
  }

  const nir::event_counter& counter(host& net) {
    return counter_ ? *counter_ : counter_.emplace(net, built_.reads_late);
  }

  std::size_t answer_to(std::size_t sample) const {
    const track& outputs = tracks_.front();
    std::vector<float> totals(outputs.width);
    for (std::size_t step = 0; step < steps_; ++step) {
      for (std::size_t output = 0; output < totals.size(); ++output) {
        const float value = outputs.values[(sample * steps_ + step) * totals.size() + output];
        float& total = totals[output];
        total = readout_ == readout::sum                 ? total + value
                : readout_ == readout::last || step == 0 ? value
                                                         : std::max(total, value);
      }
    }
    return class_of(totals);
  }

  void score(findings& found, std::size_t whole) const {
    constexpr std::size_t drawn_classes_max = 50;
    const std::size_t classes = std::max<std::size_t>(tracks_.front().width, 2);
    named_array answers{.name = "answers", .shape = {whole}};
    figure::confusion table{
        .counts = std::vector<std::size_t>(classes <= drawn_classes_max ? classes * classes : 0)};
    std::vector<double> shares(classes);
    double right = 0;
    for (std::size_t sample = 0; sample < whole; ++sample) {
      const std::size_t answer = answer_to(sample);
      answers.integers.push_back(static_cast<std::int64_t>(answer));
      right += answer == samples_.labels[sample] ? 1 : 0;
      ++shares[samples_.labels[sample]];
      if (!table.counts.empty()) {
        ++table.counts[samples_.labels[sample] * classes + answer];
      }
    }
    found.results = {{"accuracy", right / static_cast<double>(whole), true},
                     {"scored_on", "test rows"},
                     {"baseline", std::ranges::max(shares) / static_cast<double>(whole)}};
    found.arrays.push_back(std::move(answers));
    if (!table.counts.empty()) {
      for (std::size_t each = 0; each < classes; ++each) {
        table.names.push_back(std::to_string(each));
      }
      found.figures.push_back({"Confusion matrix",
                               "Samples by their label (down) and the net's answer (across).",
                               std::move(table)});
    }
  }

  void draw(findings& found, const track& kept) const {
    constexpr std::size_t drawn_values_max = 1'000'000;
    const std::size_t steps = std::min(kept.values.size() / kept.width, steps_);
    if (steps > 0 && steps * kept.width <= drawn_values_max) {
      const auto first = std::span(kept.values).first(steps * kept.width);
      found.figures.push_back(
          {&kept == &tracks_.front() ? "Outputs" : "Node " + kept.name,
           fmt::format("A row for each value, and a column for each step{}.",
                       samples_.is_set ? " of the first sample" : ""),
           figure::heat_map{{kept.width, steps},
                            transposed({steps, kept.width, {first.begin(), first.end()}}).values}});
    }
  }

  parameters* keys_;
  const setting* graph_;
  const setting* input_;
  const setting* labels_;
  const setting* record_;
  bool subtracts_;
  readout readout_;
  std::size_t hold_;
  const setting* dt_;
  timing timing_;

  nir::lowered_graph built_;
  nir::samples samples_;
  std::size_t steps_ = 0;  ///< Of each sample.
  std::uint64_t hash_ = 0;
  std::optional<nir::event_counter> counter_;
  std::vector<track> tracks_;  ///< The Outputs come first.
  std::uint64_t events_ = 0;   ///< Of the samples before the present one.
  std::uint64_t steps_here_ = 0;
};

}  // namespace

void add_nir_model(registry& types) {
  nir::add_units(types);
  types.models.add<nir_model>("nir", "A graph of the Neuromorphic Intermediate Representation");
  types.models.let_last_yield();
}

}  // namespace ganglion
