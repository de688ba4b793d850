#pragma once

#include <ganglion/observer.hpp>

#include "output/json.hpp"

namespace ganglion::frontend {

/// How far each PE has run ahead, and how stale its inputs were. Its memory does not grow with
/// time.
class lead_record {
public:
  explicit lead_record(std::size_t pes = 0) : pes_(pes) {}

  void add(const lead_event& event);
  bool empty() const { return by_tick_.empty(); }
  json as_json() const;

private:
  struct pe_record {
    std::uint64_t lead = 0;
    staleness_sums reads;
  };

  std::vector<pe_record> pes_;
  bool has_reads_ = false;
  std::map<std::uint64_t, std::uint64_t> by_tick_;  ///< The greatest in each run of `bin_ticks_`.
  std::uint64_t bin_ticks_ = 1;
};

}  // namespace ganglion::frontend
