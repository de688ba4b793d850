#pragma once

#include <ganglion/model.hpp>

namespace ganglion {

void add_backprop_model(registry& types);
void add_bam_model(registry& types);
void add_boltzmann_model(registry& types);
void add_colouring_model(registry& types);
void add_hopfield_model(registry& types);
void add_network_model(registry& types);
void add_network_units(registry& types);
void add_nil_model(registry& types);
void add_nir_model(registry& types);
void add_recurrent_model(registry& types);
void add_som_model(registry& types);
void add_spiking_model(registry& types);

}  // namespace ganglion
