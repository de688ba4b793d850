#include "helpers/experiments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ganglion/models.hpp>

#include "input/experiment_file.hpp"

namespace ganglion::test {

namespace {

template <class Named>
const Named& named(const std::vector<Named>& list, std::string_view name) {
  const auto found = std::ranges::find(list, name, &Named::name);
  if (found == list.end()) {
    throw std::out_of_range(fmt::format("the run has no '{}'", name));
  }
  return *found;
}

}  // namespace

const registry& builtin_types() {
  static const registry types = builtin_registry();
  return types;
}

setting parse_toml(const std::string& text, const overrides& changes) {
  registry types = builtin_types();
  return frontend::read_experiment({write_file("test.toml", text), changes}, types);
}

const named_array& outcome::array(std::string_view name) const {
  return named(findings.arrays, name);
}

const finding& outcome::find(std::string_view name) const {
  return named(findings.results, name);
}

outcome run(const std::string& toml, const overrides& changes, run_options options,
            const checkpoint_options& saving) {
  return {experiment(parse_toml(toml, changes), builtin_types()).run(std::move(options), saving)};
}

outcome run_on(const rig& where, const std::string& toml, overrides changes,
               const checkpoint_options& saving) {
  changes.push_back("machine={ " + where.table + " }");
  return run(toml, changes, where.options, saving);
}

outcome run_everywhere(const std::string& toml, const overrides& changes) {
  outcome first = run_on(all_rigs().front(), toml, changes);
  check_same_everywhere([&](const rig& each) {
    const outcome again = run_on(each, toml, changes);
    for (const named_array& array : first.findings.arrays) {
      CHECK(same_bits(array.values, again.values(array.name)));
    }
    return again.digest;
  });
  return first;
}

std::string refusal(const std::string& toml, const overrides& changes) {
  return message_of([&] { const experiment trial(parse_toml(toml, changes), builtin_types()); });
}

std::string as_toml(std::span<const float> values, std::size_t cols) {
  std::vector<std::string> rows;
  for (std::size_t first = 0; first < values.size(); first += cols) {
    rows.push_back(fmt::format("[{:.9g}]", fmt::join(values.subspan(first, cols), ", ")));
  }
  return fmt::format("[{}]", fmt::join(rows, ", "));
}

}  // namespace ganglion::test
