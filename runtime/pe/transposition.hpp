#pragma once

#include "pe/pe_state.hpp"

namespace ganglion {

/// Throws `input_error` unless `mirror` can be updated by a `transposition`.
void require_transposable(const schema& net, projection_id mirror);

/// One PE's part in the total exchange that gives a mirror its original's weights. The PE gathers
/// the rows of its share of the original, and sends each holder of the mirror the columns of
/// that holder's units. From what it is sent, it puts the rows of its own share of the mirror
/// together.
class transposition final : public pe_task {
public:
  transposition(pe_state& pe, const host_command::update_mirror& given);

  bool advance(reply& result) override;
  std::string describe_wait() const override;

private:
  enum class stage { gathering, collecting, assigning };

  void scatter(const std::vector<field_piece>& pieces) const;
  std::size_t packets_missing() const;
  query::assign mirrored_rows(const packet_batch& arrived) const;

  pe_state* pe_;
  stage stage_ = stage::gathering;
  const partitioned_model* model_;
  host_command::update_mirror command_;
  node* owner_;
  std::uint64_t tick_;
  projection_id original_;
  layer_id senders_;
  layer_id receivers_;
};

}  // namespace ganglion
