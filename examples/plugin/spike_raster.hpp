#pragma once

#include <ganglion/file_observer.hpp>

/// Writes a line for each step, with a bar for each unit that has spiked.
struct spike_raster : ganglion::file_observer {
  explicit spike_raster(const ganglion::observer_setup& setup)
      : file_observer(setup.keys, "for the picture", /*signature=*/"step "),
        layer(setup.keys.text("layer", "of leaky units")) {}

  std::uint64_t next_look(std::uint64_t earliest) const override { return earliest; }

  void on_look(ganglion::run_view& run) override {
    const ganglion::field_values spikes = run.gather(run.net().layer_named(layer), "spike");
    std::string line = "step " + std::to_string(run.steps()) + '\t';
    for (const float spike : spikes.as<float>()) {
      line += spike > 0 ? '|' : '.';
    }
    file().write(line + '\n');
  }

  std::string layer;
};
