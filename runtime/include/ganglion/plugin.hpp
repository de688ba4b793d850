#pragma once

// Types from a shared library. docs/extending.md has an example.

#include <ganglion/registry.hpp>
#include <ganglion/version.hpp>

namespace ganglion {

/// The first member stays first in every version, since it says whether the rest can be read.
struct plugin_description {
  const char* interface;
  const char* name;
  const char* version;
  void (*add_types)(registry& types);
};

/// Adds all of a plug-in's types, or none. Loading one again does nothing. The library stays loaded
/// until the process ends. Throws `input_error` if it is no plug-in, was built for another version,
/// or brings a name that is taken.
void load_plugin(registry& types, const std::filesystem::path& library);

/// The names of those that an experiment lists in its key `plugins`.
std::vector<setting> list_plugins(const setting& experiment);
/// Loads them.
void load_plugins(registry& types, const setting& experiment);

}  // namespace ganglion

/// Makes a shared library a plug-in. `add_types` is a `void(ganglion::registry&)`.
#define GANGLION_PLUGIN(name, version, add_types)                                                \
  extern "C" [[gnu::visibility("default")]] const ganglion::plugin_description ganglion_plugin { \
    GANGLION_INTERFACE, name, version, add_types                                                 \
  }
