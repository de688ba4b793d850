#pragma once

#include <ganglion/dataset.hpp>
#include <ganglion/findings.hpp>
#include <ganglion/host.hpp>

#include "recurrent/slab_layout.hpp"

namespace ganglion {

/// What all the units do in one step of recurrent back-propagation.
enum class recurrent_pass {
  start,         ///< They take the inputs.
  relax,         ///< One update of the activity.
  relax_master,  ///< The same, while a memory's visible units send their targets.
  check,         ///< They say how much the next would change.
  compare,       ///< They take the targets. A check comes first.
  relax_error,
  check_error,
  learn,  ///< A check of the error comes first.
};

/// A way of laying a slab layout out as layers. Each row of a batch has a lane.
class recurrent_scheme {
public:
  struct wired_net {
    network description;
    channel_id inputs{};
    channel_id targets{};
    std::vector<channel_id> unrest;  ///< Reductions of what a check has found.
  };

  virtual ~recurrent_scheme() = default;

  virtual const wired_net& wired() const = 0;
  virtual std::vector<phase> phases_of(recurrent_pass pass) const = 0;
  /// A field of the output slab, with a row for each lane.
  virtual matrix read_outputs(host& net, std::string_view field) const = 0;
  /// A row of source, target and weight for each connection, with units numbered through the slabs.
  virtual matrix read_weights(host& net) const = 0;
  virtual void add_results(findings& /*found*/, const host& /*net*/) const {}
};

// `layout` must outlive the scheme. `unit_keys` are those of `recurrent_rule`.
/// A layer for each slab, whose units keep their fan-in and their fan-out weights.
std::unique_ptr<recurrent_scheme> make_slab_scheme(const slab_layout& layout,
                                                   const setting& unit_keys, std::size_t lanes);
/// The Nettalk machine. `connections` are as `read_weights` gives them. Its scans take `stages_min`
/// stages, or as many as they need.
std::unique_ptr<recurrent_scheme> make_scan_scheme(const slab_layout& layout,
                                                   const setting& unit_keys, std::size_t lanes,
                                                   const matrix& connections,
                                                   std::size_t stages_min);

}  // namespace ganglion
