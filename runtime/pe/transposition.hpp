#pragma once

#include "fabric/node.hpp"

namespace ganglion {

/// Throws `input_error` unless `mirror` can be updated by a `transposition`.
void require_transposable(const schema& net, projection_id mirror);

/// One PE's part in the total exchange that gives a mirror its original's weights. The PE gathers
/// the rows of its population of the original, and sends each holder of the mirror the columns of
/// that holder's units. From what it is sent, it puts the rows of its own population of the mirror
/// together.
class transposition {
public:
  transposition(const partitioned_model& model, const host_command::update_mirror& given,
                node& owner, std::uint64_t tick);

  query::gather original_rows() const;
  /// `pieces` answer `original_rows`.
  void scatter(const std::vector<field_piece>& pieces) const;
  std::size_t packets_due() const;
  query::assign mirrored_rows(const packet_batch& arrived) const;

private:
  const partitioned_model* model_;
  host_command::update_mirror order_;
  node* owner_;
  std::uint64_t tick_;
  projection_id original_;
  layer_id senders_;
  layer_id receivers_;
};

}  // namespace ganglion
