#pragma once

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>
#include <ganglion/host.hpp>

#include "shell/arguments.hpp"
#include "terminal/terminal.hpp"

namespace ganglion::frontend {

/// The commands that name parts of a net. An experiment has layers and units, and a NIL program has
/// functions, nodes and links. Each prints what it finds, and throws if it is wrong.
class view {
public:
  virtual ~view() = default;

  virtual void show(arguments& words) = 0;
  virtual void draw(arguments& words) = 0;
  virtual void set(arguments& words) = 0;
  virtual void clamp(arguments& words) = 0;
  virtual void release(arguments& words) = 0;
  virtual void connect(arguments& words) = 0;
  virtual void disconnect(arguments& words) = 0;
  virtual void tell_if_connected(arguments& words) = 0;
  virtual void reset() = 0;
  virtual void shake(float temperature) = 0;
};

inline void print_joined(std::size_t joined, std::size_t pairs) {
  print(pairs == 1 ? (joined == 1 ? "yes\n" : "no\n")
                   : fmt::format("{} of {}\n", with_commas(joined), counted(pairs, "pair")));
}

}  // namespace ganglion::frontend
