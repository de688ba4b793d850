#include "network/net_tables.hpp"

namespace ganglion {

net_tables::net_tables(model_setup& setup, const std::optional<spiking_context>& spiking) {
  const auto read = [&](scope& tables, const std::string& heading,
                        const std::vector<parameters*>& layers,
                        const std::vector<parameters*>& connects) {
    for (parameters* keys : layers) {
      tables.layers.emplace_back(*keys, setup, heading, spiking);
    }
    for (parameters* keys : connects) {
      tables.connects.emplace_back(*keys, spiking);
    }
  };
  const auto layers = setup.tables("layer", "the units", !setup.has("actor"));
  read(whole_, "layer", layers, setup.tables("connect", "their connections", false));
  for (parameters* keys :
       spiking ? std::vector<parameters*>()
               : setup.tables("actor", "free-standing actors, such as sensors", false)) {
    whole_.layers.emplace_back(*keys, setup.types());
  }
  for (parameters* keys : setup.tables("net", "parts that layers can be copies of", false)) {
    nets_.push_back({keys, keys->text("name", "by which a [[layer]] asks for a copy")});
    const auto inner = setup.tables(*keys, "net.layer", "as [[layer]]", true);
    read(nets_.back(), "net.layer", inner,
         setup.tables(*keys, "net.connect", "as [[connect]]", false));
  }
}

built_net net_tables::build() {
  for (scope& tables : nets_) {
    if (built_.contains(tables.name)) {
      tables.keys->refuse("name", "this name is taken; choose another");
    }
    built_.emplace(tables.name, build(tables));
  }
  built_net whole = build(whole_);
  for (const auto& [name, part] : built_) {
    whole.notes.insert(whole.notes.end(), part.notes.begin(), part.notes.end());
  }
  return whole;
}

built_net net_tables::build(scope& tables) {
  built_net result;
  for (layer_table& table : tables.layers) {
    table.add_to(result, built_);
  }
  // A table that picks its ends by name needs the others' files to have been read.
  std::array<std::vector<connect_table*>, 2> rounds;
  for (connect_table& table : tables.connects) {
    rounds.at(table.needs_other_files(result) ? 1 : 0).push_back(&table);
  }
  for (const std::vector<connect_table*>& round : rounds) {
    for (connect_table* table : round) {
      table->read_edges(result);
    }
    for (connect_table* table : round) {
      table->number_edges(result);
    }
  }
  for (connect_table& table : tables.connects) {
    table.check_names(result);
  }
  for (layer_table& table : tables.layers) {
    table.finish(result);
  }
  for (const connect_table& table : tables.connects) {
    result.projections_by_table.push_back(table.add_to(result, shared_));
  }
  return result;
}

}  // namespace ganglion
