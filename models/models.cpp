#include <ganglion/models.hpp>

#include "data/placement_file.hpp"
#include "model_types.hpp"
#include "old_defaults.hpp"

namespace ganglion {

registry builtin_registry() {
  registry types;
  types.read_placement = read_placement_file;
  types.fill_old_defaults = fill_old_defaults;
  add_network_units(types);
  add_network_model(types);
  add_som_model(types);
  add_backprop_model(types);
  add_recurrent_model(types);
  add_hopfield_model(types);
  add_bam_model(types);
  add_colouring_model(types);
  add_boltzmann_model(types);
  add_nil_model(types);
  add_spiking_model(types);
  add_nir_model(types);
  return types;
}

}  // namespace ganglion
