#include "spiking/spike_times.hpp"

#include <fmt/format.h>

#include <ganglion/io/table.hpp>
#include <ganglion/io/text.hpp>
#include <ganglion/models.hpp>
#include <ganglion/spiking.hpp>

#include "spiking/spiking_types.hpp"

namespace ganglion {

namespace {

struct planned_spike {
  std::uint32_t member;
  std::int32_t step;

  auto operator<=>(const planned_spike&) const = default;
};

/// The list travels as the bytes of a setting, which all the blocks of a process share.
struct spike_times_source : spiking_neuron<spike_times_source> {
  struct constants {
    std::uint32_t none;
  };

  explicit spike_times_source(const unit_setup& setup) : spiking_neuron(setup) {
    const setting* given =
        keys().required("spikes", "rows of time in ms and unit, in any order", "a file or rows");
    if (given != nullptr && given->carried_file() && given->as_text() == "packed") {
      bytes = given->carried_file();
    }
    on_create([this](unit u) { spike[u] = static_cast<float>(take(u, 0)); });
  }

  std::shared_ptr<const std::string> bytes;
  state<std::int32_t> next{this, "next_step"};

  /// Returns the spikes of a step, and finds the next that has any.
  std::uint32_t take(unit u, std::int32_t now) const {
    if (!bytes) {
      throw input_error("a program gives the parameter spikes by the function spike_times");
    }
    const std::span all(reinterpret_cast<const planned_spike*>(bytes->data()),
                        bytes->size() / sizeof(planned_spike));
    const auto due = std::ranges::equal_range(all, planned_spike{member(u), now});
    next[u] =
        due.end() != all.end() && due.end()->member == member(u) ? due.end()->step : INT32_MAX;
    return static_cast<std::uint32_t>(due.size());
  }

  /// The net may have gone on from one that had other spikes.
  constants prepare(unit u) const {
    take(u, step() - 1);
    return {};
  }
  bool advance(unit u, const constants& /*c*/) const { return step() >= next[u]; }
  std::uint32_t fire(unit u, const constants& /*c*/) const { return take(u, step()); }
};

/// Those of the times and of the units. A header may name them in either order, and one name
/// settles both of two columns.
std::array<std::size_t, 2> find_spike_columns(const table& file) {
  const auto& names = file.shape().column_names;
  const auto find = [&](auto is_so) {
    const auto found = std::ranges::find_if(names, is_so);
    return found != names.end() ? std::optional<std::size_t>(found - names.begin()) : std::nullopt;
  };
  const auto time = find([](const std::string& name) {
    return names_milliseconds(name, {"time", "spiketime", "t", "ms"});
  });
  std::optional<std::size_t> unit;
  for (const std::string_view stem : {"unit", "neuron", "cell", "sender", "id", "i"}) {
    for (const std::string_view ending : {"", "s", "id", "index"}) {
      const std::string key = fmt::format("{}{}", stem, ending);
      unit = unit ? unit : find([&](const std::string& name) { return name_key(name) == key; });
    }
  }
  if (time && unit) {
    return {*time, *unit};
  }
  const std::vector<std::size_t> columns = file.data_columns();
  if (columns.size() != 2) {
    file.refuse(
        fmt::format("each row needs a time in ms and a unit, but there are {} columns; name the "
                    "two time and unit",
                    columns.size()));
  }
  if (!names.empty() && !time) {
    file.refuse("no column is named as a time in ms; name the two time and unit");
  }
  return time == columns[1] ? std::array{columns[1], columns[0]}
                            : std::array{columns[0], columns[1]};
}

}  // namespace

setting spike_times(std::span<const timed_spike> spikes, double dt) {
  std::vector<planned_spike> all;
  for (const timed_spike& each : spikes) {
    if (const double step = in_steps(each.time, dt); step >= 0 && step <= spiking_steps_max) {
      all.push_back({each.member, static_cast<std::int32_t>(step)});
    }
  }
  std::ranges::sort(all);
  setting packed("packed");
  const auto bytes = std::as_bytes(std::span(all));
  packed.carry_file(std::make_shared<const std::string>(reinterpret_cast<const char*>(bytes.data()),
                                                        bytes.size()));
  return packed;
}

setting read_spike_times(const setting& given, std::size_t units, double dt) {
  if (given.is_array() ? given.as_array().value_count() == 0
                       : given.is_list() && given.as_list().empty()) {
    return spike_times({}, dt);
  }
  const auto file = read_table(find_source(given, {}));
  const auto columns = find_spike_columns(*file);
  // As doubles, since a float cannot tell the steps of a long run apart.
  const auto times = file->try_numbers(columns[0]);
  const auto members = file->try_numbers(columns[1]);
  if (!times || !members) {
    take_complete_numbers(*file, columns);  // It names the cell.
  }
  std::vector<timed_spike> spikes;
  for (std::size_t row = 0; row < times.value().size(); ++row) {
    const double member = members.value()[row];
    if (!((*times)[row] >= 0)) {
      file->refuse(row, columns[0],
                   std::isnan((*times)[row]) ? "the spike's time is missing"
                                             : "a spike's time is 0 ms or more");
    }
    if (!(member >= 0 && member < static_cast<double>(units) && member == std::floor(member))) {
      file->refuse(row, columns[1],
                   fmt::format("the layer has units 0 to {}; each row is a time and then a unit",
                               units - 1));
    }
    spikes.push_back({(*times)[row], static_cast<std::uint32_t>(member)});
  }
  return spike_times(spikes, dt);
}

void add_spike_times_source(registry& types) {
  add_neuron<spike_times_source>(types, spike_times_type, "Spikes at given times");
}

}  // namespace ganglion
