#pragma once

#include "nil/form/form.hpp"
#include "nil/ucl/assembler.hpp"

namespace ganglion::nil::ucl {

/// A function as machine code. Each node has a PE to itself, whose variables are the node's cells.
class loaded_function {
public:
  /// Throws `input_error` if it does not fit.
  explicit loaded_function(form::function whole);

  /// Has the values in the slots `arrived` interrupt the node's PE, and runs a process there.
  /// Returns the cycles. Throws `operation_fault`.
  std::uint64_t run(std::size_t process, std::span<const std::uint32_t> arrived,
                    const unit_parts& parts, unit node) const;

  const std::string& listing() const { return listing_; }
  std::size_t words() const { return code_.size; }

private:
  /// Calls `visit(variable, cell, address)` for each element.
  template <class Visit>
  void for_each_element(Visit visit) const;

  form::function whole_;
  std::string listing_;
  assembly code_;
  std::vector<std::size_t> addresses_;  ///< By variable.
  std::vector<std::size_t> entries_;    ///< By process.
};

}  // namespace ganglion::nil::ucl
