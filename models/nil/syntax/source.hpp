#pragma once

#include <cstdint>
#include <string>

#include <ganglion/nil_unit.hpp>

namespace ganglion::nil {

/// The text of a program, or some whole lines of it.
struct source {
  std::string name;
  std::string text;
  std::size_t first_line = 1;

  /// "file:line:column: why", and below it the line with a mark.
  std::string message(offset place, std::string_view why) const;
  /// Throws `input_error`, for what is wrong before anything runs.
  [[noreturn]] void refuse(offset place, std::string_view why) const;
  /// Throws `run_error`.
  [[noreturn]] void fail(offset place, std::string_view why) const;

  offset start_of_line(offset place) const;
  offset end_of_line(offset place) const;
  std::size_t line_number(offset place) const;
};

}  // namespace ganglion::nil
