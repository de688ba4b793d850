#pragma once

#include <ganglion/model.hpp>

#include "network/built_net.hpp"
#include "network/series_keys.hpp"
#include "network/spiking_keys.hpp"

namespace ganglion {

/// One `[[layer]]` table: units of one type, or copies of a `[[net]]`. An `[[actor]]` table is a
/// layer too.
class layer_table {
public:
  /// Reads the keys, and no file yet. `heading` is "layer" or "net.layer".
  layer_table(parameters& keys, model_setup& setup, const std::string& heading,
              const std::optional<spiking_context>& spiking);
  /// For an `[[actor]]`.
  layer_table(parameters& keys, const registry& types);

  /// `nets` are those that it may use. A layer of no given size gets it from its edge files.
  void add_to(built_net& whole, const std::map<std::string, built_net>& nets);
  /// Settles the size and reads the initial values, once the edge files have been read.
  void finish(built_net& whole);

private:
  void read_shape();
  void read_sites(model_setup& setup, const std::string& heading);
  void require_own_names(const setting& type, const registry& types) const;
  void read_series_keys(const series_definition& wanted);
  void read_type(const setting& type, const registry& types);
  /// An input layer takes its size and its names from there.
  void read_series(built_net& whole);
  /// Says which site each new one feeds.
  void join_sites();
  void add_copies(built_net& whole, const std::map<std::string, built_net>& nets) const;

  parameters* keys_;
  layer description_;
  const setting* net_ = nullptr;
  const setting* count_ = nullptr;
  std::vector<parameters*> site_keys_;
  std::map<std::string, const setting*> values_;  ///< By field.
  std::optional<neuron_keys> neurons_;
  std::optional<series_keys> series_;
  layer_ports ports_;
  layer_id id_{};
};

}  // namespace ganglion
