#pragma once

#include <ganglion/detail/unit_definition.hpp>
#include <ganglion/series.hpp>

#include "network/built_net.hpp"

namespace ganglion {

/// The keys of a `[[layer]]` whose type takes a table with a row for each step.
class series_keys {
public:
  /// `dt` is in ms, and only for a spiking net.
  series_keys(parameters& keys, series_definition wanted, std::optional<double> dt);

  bool is_given() const { return given_ != nullptr; }
  const std::string& key() const { return wanted_.key; }

  /// Reads the file. Requires `is_given`, as do those below.
  void read(std::vector<std::string>& notes);
  std::size_t column_count() const { return table_.cols; }
  /// Empty without a header.
  const std::vector<std::string>& column_names() const { return names_; }
  /// Gives a layer, whose size and names are settled, its parameter.
  void finish(layer& built);

private:
  void count_steps(const table& file, std::size_t column);
  void count_time(const table& file, std::size_t column);
  void check_values(const table& file, std::span<const std::size_t> columns) const;
  void match_names(const layer& built);

  series_definition wanted_;
  std::optional<double> dt_;
  const setting* given_;
  const setting* times_;
  series_description table_;
  std::vector<std::string> names_;
};

}  // namespace ganglion
