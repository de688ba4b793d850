#pragma once

#include <ganglion/experiment.hpp>

#include "helpers/rigs.hpp"
#include "helpers/scratch.hpp"

namespace ganglion::test {

using overrides = std::vector<std::string>;

const registry& builtin_types();

/// As if it were the scratch file "test.toml".
setting parse_toml(const std::string& text, const overrides& changes = {});

struct outcome : experiment_result {
  const named_array& array(std::string_view name) const;
  const std::vector<float>& values(std::string_view name) const { return array(name).values; }

  template <class T = double>
  T result(std::string_view name) const {
    return std::get<T>(find(name).value);
  }

private:
  const finding& find(std::string_view name) const;
};

outcome run(const std::string& toml, const overrides& changes = {}, run_options options = {},
            const checkpoint_options& saving = {});
outcome run_on(const rig& where, const std::string& toml, overrides changes = {},
               const checkpoint_options& saving = {});
/// Checks that the digest and every array are the same on every rig.
outcome run_everywhere(const std::string& toml, const overrides& changes = {});
/// The message with which the experiment is refused before it runs.
std::string refusal(const std::string& toml, const overrides& changes = {});

/// Rows of `cols` values each, as a TOML list that gives the same floats.
std::string as_toml(std::span<const float> values, std::size_t cols);

}  // namespace ganglion::test
