#pragma once

#include <ganglion/costs.hpp>
#include <ganglion/detail/simulated_time.hpp>
#include <ganglion/detail/workload.hpp>
#include <ganglion/random.hpp>

#include "link_table.hpp"

namespace ganglion {

/// A machine's costs, worked out for each of its PEs and each direction of its links.
class price_list {
public:
  struct priced_link {
    node_id from;
    node_id to;
    double bandwidth;
    picoseconds latency;
    std::uint32_t rank = 0;  ///< See `rank_links`.
  };

  price_list(const topology& machine, const costs& prices, std::uint64_t seed);

  const costs& given() const { return given_; }
  const link_table& wires() const { return wires_; }
  const priced_link& at(std::uint32_t link) const { return links_[link]; }
  bool is_pe(node_id node) const { return index_of(node) < slowdowns_.size(); }
  picoseconds switch_delay() const { return switch_delay_; }

  picoseconds time_to_compute(node_id pe, const job::compute& work) const;
  picoseconds time_to_send(node_id pe, std::uint64_t bytes) const;

private:
  costs given_;
  link_table wires_;
  std::vector<priced_link> links_;
  std::vector<double> slowdowns_;
  picoseconds switch_delay_ = 0;
  randomness jitter_;
};

}  // namespace ganglion
