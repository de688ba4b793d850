#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>
#include <ganglion/nil.hpp>

#include "commands/commands.hpp"
#include "output/json.hpp"
#include "output/result.hpp"

namespace ganglion::frontend {

void check_experiment(const file_request& file, const registry& types) {
  const experiment trial(read_untrusted_experiment(file, types, print_note), types);
  print_notes(trial.notes());
  const network_size& size = trial.size();
  const topology& nodes = *trial.hardware().nodes;
  auto* const program = dynamic_cast<nil_program*>(&trial.driver());
  const auto listing = program != nullptr ? program->list_nodes() : std::vector<std::string>();
  if (file.as_json) {
    json layers = json::array();
    for (const layer& each : trial.net().layers()) {
      layers.push_back({{"name", each.name}, {"unit", each.unit_type}, {"size", each.size}});
    }
    json whole{{"model", trial.kind()},
               {"units", size.units},
               {"sites", size.sites},
               {"connections", std::llround(size.connections)},
               {"pes", nodes.pe_count()},
               {"controllers", nodes.node_count() - nodes.pe_count()},
               {"memory_bytes", std::llround(size.memory_bytes)},
               {"layers", layers}};
    if (program != nullptr) {
      whole["nodes"] = listing;
    }
    return print(as_text(whole));
  }
  std::vector<fact> facts{{"model", trial.kind()}};
  constexpr std::size_t shown_max = 40;
  const std::span layers = trial.net().layers();
  for (const layer& each : layers.first(std::min(layers.size(), shown_max))) {
    facts.push_back({"layer " + excerpt(each.name), counted(each.size, each.unit_type + " unit")});
  }
  if (layers.size() > shown_max) {
    facts.push_back({"and", counted(layers.size() - shown_max, "more layer")});
  }
  facts.push_back({"net", describe(size)});
  facts.push_back({"machine", describe(nodes)});
  facts.push_back({"memory", fmt::format("about {}, without data", byte_size(size.memory_bytes))});
  print(facts);
  for (const std::string& line : listing) {
    print(line + "\n");
  }
}

}  // namespace ganglion::frontend
