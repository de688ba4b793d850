// A plug-in that takes a name which is in use, and that may claim to be for another version.

#include <ganglion/plugin.hpp>

namespace {

void add_types(ganglion::registry& types) {
  types.reductions.add("spare", "", types.reductions.at("argmin").make);
  types.reductions.add("argmin", "", {});
}

}  // namespace

extern "C" const ganglion::plugin_description ganglion_plugin{IS_OLD ? "0.0.1" : GANGLION_INTERFACE,
                                                              "faulty", "1", add_types};
