#include <fmt/format.h>

#include <cmath>

#include <ganglion/detail/wording.hpp>
#include <ganglion/random.hpp>

#include "model_types.hpp"
#include "network/net_tables.hpp"
#include "run_table.hpp"

namespace ganglion {

namespace {

constexpr std::size_t figures_max = 12;
constexpr std::size_t pictured_units_max = 1'000'000;

titled_figure draw_layer(const layer& description, std::span<const float> outputs) {
  const auto side =
      static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(outputs.size()))));
  const std::size_t fitted = outputs.size() <= 16 ? outputs.size() : side;
  const std::size_t cols = description.cols != 0 ? description.cols : fitted;
  return {"Layer " + description.name,
          fmt::format("The last outputs of its {}, row by row.",
                      counted(outputs.size(), description.unit_type + " unit")),
          figure::heat_map{{(outputs.size() + cols - 1) / cols, cols},
                           {outputs.begin(), outputs.end()}}};
}

/// Where units take turns, those that play a series come last. Row s is then seen in step s.
plan one_update_each(const network& net, bool is_serial) {
  plan step = update_all(net);
  phase& first = step.phases.front();
  const auto players = std::ranges::stable_partition(first, [&](const turn& each) {
    const layer& own = net.at(each.layer);
    return !is_serial || own.unit_type != "input" || own.parameters.find("series") == nullptr;
  });
  if (phase last(players.begin(), players.end()); !last.empty() && last.size() < first.size()) {
    first.resize(first.size() - last.size());
    step.phases.push_back(std::move(last));
  }
  return step;
}

/// Actors that wait for each other are at a fixpoint too. Their mail tells that from finished work.
void note_waiting_mail(host& net, layer_id id, findings& found) {
  const std::vector<std::size_t> starts = net.gather(id, ":mailbox").row_starts;
  const auto first = std::ranges::adjacent_find(starts, std::less());
  if (first != starts.end()) {
    found.notes.push_back(fmt::format(
        "member {} of {} still has messages that no handler's condition accepts, so this fixpoint "
        "may be a deadlock",
        first - starts.begin(), excerpt(net.net().at(id).name)));
  }
}

/// Any net that `[[layer]]` and `[[connect]]` tables describe. In a step each unit is updated once.
class network_model final : public model {
public:
  explicit network_model(model_setup& setup) : tables_(setup), run_(setup, {}) {}

  network describe() override {
    built_ = tables_.build();
    return built_.net;
  }

  std::vector<std::string> notes() const override { return built_.notes; }

  void run(host& net) override { run_.run(net, *relaxation_step(), "running"); }

  findings evaluate(host& net) override {
    findings found;
    run_.add_results(found, net);
    named_table named = list_named_units(net.net(), "output", [&](layer_id id) {
      const std::string& output = built_.ports[index_of(id)].output;
      std::vector<named_table::cell> cells(net.net().at(id).size, "");
      if (!output.empty()) {
        const field_values gathered = net.gather(id, output);
        std::ranges::copy(gathered.as<float>(), cells.begin());
      }
      return cells;
    });
    std::vector<float> outputs;
    for (std::size_t index = 0; index < built_.ports.size(); ++index) {
      if (built_.ports[index].has_mailboxes && run_.is_at_fixpoint(net)) {
        note_waiting_mail(net, id_at<layer_id>(index), found);
      }
      if (built_.ports[index].is_actor) {
        continue;
      }
      const field_values gathered = net.gather(id_at<layer_id>(index), built_.ports[index].output);
      const auto values = gathered.as<float>();
      const layer& description = net.net().layers()[index];
      outputs.insert(outputs.end(), values.begin(), values.end());
      if (found.figures.size() < figures_max && !values.empty() &&
          values.size() <= pictured_units_max) {
        found.figures.push_back(draw_layer(description, values));
      }
    }
    found.arrays.push_back({"outputs", {outputs.size()}, std::move(outputs)});
    if (!named.rows.empty()) {
      found.tables.push_back(std::move(named));
    }
    return found;
  }

  std::optional<plan> relaxation_step() const override {
    return run_.in_its_mode(one_update_each(built_.net, run_.timing().is_serial()));
  }
  std::vector<index_range> connect_tables() const override { return built_.projections_by_table; }
  std::vector<std::string> length_keys() const override { return {"run.steps"}; }
  void remember(memo& notes) override { run_.remember(notes); }
  std::optional<std::uint64_t> hash_files() const override {
    return hash_listed_values(built_.net);
  }

private:
  net_tables tables_;
  relaxing_run run_;
  built_net built_;
};

}  // namespace

void add_network_model(registry& types) {
  types.models.add<network_model>("network",
                                  "Any net, described by [[layer]] and [[connect]] tables");
}

}  // namespace ganglion
