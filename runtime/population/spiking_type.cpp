#include <ganglion/spiking.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ganglion {

namespace {

bool obeys(float value, const real_rule& rule) {
  return std::isfinite(value) && !(rule.min && value < static_cast<float>(*rule.min)) &&
         !(rule.above && value <= *rule.above) &&
         !(rule.max && value > static_cast<float>(*rule.max)) &&
         !(rule.below && value >= *rule.below);
}

std::string with_measure(float value, const field_definition& field) {
  return fmt::format("{}{}{}", value, field.measure.empty() ? "" : " ", field.measure);
}

}  // namespace

neuron_number::neuron_number(unit_type* owner, std::string name, const std::string& help,
                             std::string measure, const real_rule& rule, field_role role)
    : field(owner, {.name = std::move(name),
                    .element = element_of<float>(),
                    .role = role,
                    .fallback = static_cast<float>(rule.fallback.value_or(0)),
                    .help = measure.empty() ? help : fmt::format("{}, in {}", help, measure),
                    .rule = rule,
                    .measure = measure}) {}

spike_input::spike_input(unit_type* owner, std::string name, kind takes)
    : input(owner, {.name = std::move(name),
                    .element = element_of<float>(),
                    .takes_spikes = true,
                    .is_conductance = takes == kind::conductance}) {}

std::optional<parameter_fault> unit_definition::find_fault(
    const std::function<std::span<const float>(std::size_t field)>& values_of) const {
  for (std::size_t field = 0; field < fields.size(); ++field) {
    const field_definition& own = *fields[field];
    const std::span<const float> values =
        own.role == field_role::property ? values_of(field) : std::span<const float>();
    if (const auto wrong =
            std::ranges::find_if(values, [&](float each) { return !obeys(each, own.rule); });
        wrong != values.end()) {
      return {{field, static_cast<std::size_t>(wrong - values.begin()),
               fmt::format("{} is {}, but must be {}", own.name, with_measure(*wrong, own),
                           describe(own.rule))}};
    }
  }
  for (const auto& [lower, upper] : spiking.value().orderings) {
    const std::span<const float> lows = values_of(lower);
    const std::span<const float> highs = values_of(upper);
    if (const auto [low, high] = std::ranges::mismatch(lows, highs, std::less());
        low != lows.end()) {
      return {{lower, static_cast<std::size_t>(low - lows.begin()),
               fmt::format("{} is {}, but must be below {}, which is {}", fields[lower]->name,
                           with_measure(*low, *fields[lower]), fields[upper]->name,
                           with_measure(*high, *fields[upper]))}};
    }
  }
  return std::nullopt;
}

spiking_type::spiking_type(const unit_setup& setup) : unit_type(setup) {
  definition().spiking = {spike.index()};
}

std::int32_t spiking_type::steps_in(double ms) const {
  return static_cast<std::int32_t>(
      std::clamp<double>(in_steps(ms, dt()), 0, spiking_steps_max + 1));
}

void spiking_type::require_below(const neuron_number& lower, const neuron_number& upper) {
  definition().spiking->orderings.emplace_back(lower.index(), upper.index());
}

void spiking_type::take_series(const std::string& key, const std::string& help,
                               const real_rule& rule) {
  definition().series = {key, rule};
  series_ = series(keys().optional(key, help, "a table with a row for each step"));
}

bool spiking_type::moves_to_next_row() {
  const std::uint64_t row = series_.row_after(definition().tick);
  return std::exchange(row_, row) != row;
}

bool spiking_type::needs_new_constants() {
  unit_definition& own = definition();
  const bool is_stale = std::exchange(own.spiking->is_stale, false);
  if (is_stale) {
    const std::size_t count = own.members.size();
    const auto fault = own.find_fault([&](std::size_t field) {
      return std::span(static_cast<const float*>(own.fields[field]->data), count);
    });
    if (fault) {
      throw run_error(fmt::format("unit {} of layer '{}': {}", own.members[fault->index],
                                  own.net->at(own.layer).name, fault->why));
    }
  }
  return is_stale;
}

void spiking_type::note_spikes(std::size_t index, std::uint32_t count) {
  spike[unit(index, 0, 0)] = static_cast<float>(count);
  auto& spiked = definition().spiking->spiked;
  spiked.insert(spiked.end(), count, static_cast<std::uint32_t>(index));
}

}  // namespace ganglion
