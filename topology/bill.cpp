#include <ganglion/detail/bill.hpp>

#include <algorithm>

namespace ganglion {

time_split bill::mean_split() const {
  time_split total;
  for (const pe_use& each : pes) {
    total.computing += each.seconds.computing;
    total.sending += each.seconds.sending;
    total.waiting += each.seconds.waiting;
  }
  const auto count = static_cast<double>(pes.size());
  return {total.computing / count, total.sending / count, total.waiting / count};
}

const link_traffic* bill::busiest_link() const {
  const auto load = [](const link_traffic& used) {
    return std::pair(used.busy_seconds, used.bytes);
  };
  return links.empty() ? nullptr : &*std::ranges::max_element(links, {}, load);
}

const pe_use& bill::busiest_pe() const {
  return *std::ranges::min_element(pes, {},
                                   [](const pe_use& each) { return each.seconds.waiting; });
}

}  // namespace ganglion
