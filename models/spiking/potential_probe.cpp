#include "spiking/potential_probe.hpp"

#include <fmt/format.h>

#include <ganglion/detail/unit_choice.hpp>
#include <ganglion/detail/unit_instance.hpp>
#include <ganglion/detail/wording.hpp>

namespace ganglion {

namespace {

constexpr std::size_t drawn_neurons_max = 8;
constexpr std::uint64_t potential_samples_max = 4000;

}  // namespace

potential_probe::potential_probe(parameters& keys)
    : given_(keys.optional("potentials", "neurons whose v the report draws",
                           R"(a slice such as "e[0:3]", or a list of them)")) {}

void potential_probe::choose(const built_net& built, const registry& types, std::uint64_t steps) {
  if (given_ == nullptr) {
    return;
  }
  every_ = std::max<std::uint64_t>((steps + potential_samples_max - 1) / potential_samples_max, 1);
  for (const setting& each : given_->is_list() ? given_->as_list() : std::vector{*given_}) {
    for (const layer_part& part : built.find(each)) {
      const layer& own = built.net.at(part.layer);
      parameters keys(own.parameters);
      if (!find_named(unit_instance(types, own.unit_type, keys).definition().fields, "v")) {
        each.refuse(fmt::format("units of type {} have no potential v", excerpt(own.unit_type)));
      }
      if (neurons_.size() + part.units.size() > drawn_neurons_max) {
        each.refuse(fmt::format("the report draws up to {} neurons; a recorder takes any number",
                                drawn_neurons_max));
      }
      for (std::size_t position = 0; position < part.units.size(); ++position) {
        neurons_.push_back({part.layer, part.units.member_at(position)});
      }
    }
  }
}

void potential_probe::look(host& net) {
  if (net.steps() % every_ != 0) {
    return;
  }
  std::map<layer_id, field_values> layers;
  for (const unit_ref neuron : neurons_) {
    if (!layers.contains(neuron.layer)) {
      layers[neuron.layer] = net.gather(neuron.layer, "v");
    }
    const field_values& v = layers[neuron.layer];
    const bool is_removed = v.row_starts[neuron.member] == v.row_starts[neuron.member + 1];
    samples_.push_back(is_removed ? NAN : v.as<float>()[v.row_starts[neuron.member]]);
  }
}

titled_figure potential_probe::draw(const network& net) const {
  figure::chart lines{"time (ms)", "v (mV)"};
  for (const unit_ref neuron : neurons_) {
    lines.series.push_back({fmt::format("{}[{}]", net.at(neuron.layer).name,
                                        label_of(net.at(neuron.layer), neuron.member))});
  }
  for (std::size_t index = 0; index < samples_.size(); ++index) {
    const std::uint64_t step = (index / neurons_.size() + 1) * every_;
    lines.series[index % neurons_.size()].points.push_back(
        {static_cast<double>(step) * net.time_step(), samples_[index]});
  }
  return {
      "Potentials",
      fmt::format("After any reset, every {:g} ms.", static_cast<double>(every_) * net.time_step()),
      std::move(lines)};
}

}  // namespace ganglion
