#pragma once

#include <ganglion/nil_unit.hpp>

#include "nil/form/form.hpp"

namespace ganglion::nil {

/// Does what `interpret_columns` does to a column of one node, as in the serial modes. It needs no
/// masks, and takes each operand where it lies.
class lone_process {
public:
  lone_process(const form::function& whole, std::size_t process);

  /// Throws `operation_fault`.
  void run(const unit_parts& parts, unit node);

private:
  struct home {
    std::uint32_t index = 0;
    bool is_cell = false;  ///< Otherwise it is among the `values_`.
  };

  struct step {
    form::action what;
    bool is_real;
    bool is_checked;  ///< Whether an index must lie within the operand after the usual ones.
    std::array<home, 4> operands;
    home result;
    /// The step to jump to, the function to call, or the first cell of the variable.
    std::uint32_t subject;
    std::uint32_t flag_distance;
    offset place;
  };

  class pass;
  class translation;

  std::vector<double> values_;  ///< The results, and then the constants.
  /// By a dimension's cell: the greatest constant index that must lie within it. Where all do, an
  /// element with such an index is an operand like any other, and needs no step of its own.
  std::vector<std::pair<std::uint32_t, double>> least_lengths_;
  std::vector<step> checked_steps_;
  std::vector<step> quick_steps_;
};

}  // namespace ganglion::nil
