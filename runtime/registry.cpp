#include <ganglion/registry.hpp>

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>
#include <ganglion/version.hpp>

#include "builtin_types.hpp"

namespace ganglion {

void detail::refuse_taken_name(std::string_view kind, std::string_view name) {
  throw input_error(
      fmt::format("the name of the {} {} is taken; choose another name", kind, excerpt(name)));
}

void detail::refuse_unknown_name(std::string_view kind, std::string_view name,
                                 const std::vector<std::string>& known) {
  throw input_error(fmt::format("there is no {} {}; {} (a plug-in's types need --plugin)", kind,
                                excerpt(name), suggest(name, known)));
}

registry::registry() : edition("ganglion " GANGLION_VERSION) {
  add_builtin_sites(*this);
  add_pairs_site(*this);
  add_builtin_reductions(*this);
  add_builtin_topologies(*this);
  add_builtin_controllers(*this);
  add_trace_observer(*this);
  add_recorder(*this);
  add_statistics_observers(*this);
  add_timeline_observer(*this);
}

}  // namespace ganglion
