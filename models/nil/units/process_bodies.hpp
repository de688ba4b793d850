#pragma once

#include <ganglion/nil_unit.hpp>

#include "nil/columns/lone_node.hpp"

namespace ganglion::nil {

enum class target { interpreter, native, ucl };

/// What a function's processes do, for the units of one block: interpreted, or as native code.
class process_bodies {
public:
  /// `parts` must outlive it.
  process_bodies(const function& compiled, form::carrier by, bool is_native,
                 const unit_parts& parts)
      : code_(form::lower(compiled, by)), is_native_(is_native), parts_(&parts) {}

  const form::function& code() const { return code_; }
  /// Compiles what is to be native. This waits until there are units, so that a check never does
  /// it.
  void prepare();
  /// Throws `operation_fault`.
  void run(std::size_t process, const unit_run& units);

private:
  form::function code_;
  bool is_native_;
  const unit_parts* parts_;
  std::vector<unit_loop> native_;
  std::vector<lone_process> lone_;  ///< Made when they are first needed.
};

/// The runtime's name for one of a function's processes.
std::string process_name(const function& compiled, std::size_t index);

}  // namespace ganglion::nil
