#pragma once

#include <ganglion/unit.hpp>

namespace ganglion::nil {

/// A unit's memory: as many cells as its function needs, for each lane.
class cells_field : public field {
public:
  cells_field(unit_type* owner, std::size_t count)
      : field(owner, {"memory", element_for(count), field_role::state}), count_(count) {}

  static element_type element_for(std::size_t count) {
    return {count * sizeof(double), &typeid(cells_field), element_of<double>().make_canonical};
  }

  std::span<double> operator[](unit u) const {
    return {static_cast<double*>(data()) + u.cell() * count_, count_};
  }

private:
  std::size_t count_;
};

}  // namespace ganglion::nil
