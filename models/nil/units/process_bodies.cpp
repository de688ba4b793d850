#include "nil/units/process_bodies.hpp"

#include <fmt/format.h>

#include <ganglion/io/native_code.hpp>

#include "nil/columns/column_interpreter.hpp"
#include "nil/native/cpp_writer.hpp"

namespace ganglion::nil {

void process_bodies::prepare() {
  if (!is_native_ || !native_.empty()) {
    return;
  }
  const auto* makers = static_cast<const process_maker*>(load_native_code(
      write_cpp({&code_, 1}), exported_name(1), reinterpret_cast<const void*>(&quotient)));
  for (const process_maker make : std::span(makers, code_.processes.size())) {
    native_.push_back(make(*parts_));
  }
}

void process_bodies::run(std::size_t process, const unit_run& units) {
  const bool is_node = code_.carrier == form::carrier::node;
  if (!is_native_ && !(is_node && units.end == units.first + 1)) {
    return interpret_columns(code_, process, *parts_, units);
  }
  prepare();
  while (!is_native_ && lone_.size() <= process) {
    lone_.emplace_back(code_, lone_.size());
  }
  if (!is_node) {
    return native_[process](units);
  }
  // One at a time, since a fault is to name its node.
  for (std::size_t index = units.first; index < units.end; ++index) {
    try {
      is_native_ ? native_[process]({index, index + 1, units.lanes, units.stride})
                 : lone_[process].run(*parts_, unit(index, 0, 0));
    } catch (operation_fault& found) {
      found.unit_index = index;
      throw;
    }
  }
}

std::string process_name(const function& compiled, std::size_t index) {
  return fmt::format("process {} of {}", index + 1, compiled.name);
}

}  // namespace ganglion::nil
