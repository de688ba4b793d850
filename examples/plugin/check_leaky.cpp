#include <iostream>

#include <ganglion/type_check.hpp>

#include "leaky_unit.hpp"

int main() try {
  ganglion::registry types;
  types.units.add<leaky_unit>("leaky", "A leaky integrate-and-fire neuron");
  const std::vector<std::string> faults = ganglion::check_type(types, "leaky");
  for (const std::string& fault : faults) {
    std::cout << fault << '\n';
  }
  std::cout << faults.size() << " faults\n";
  return faults.empty() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
