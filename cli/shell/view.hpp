#pragma once

#include <ganglion/host.hpp>

#include "shell/arguments.hpp"

namespace ganglion::cli {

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
  virtual void reset() = 0;
  virtual void shake(float temperature) = 0;
};

}  // namespace ganglion::cli
