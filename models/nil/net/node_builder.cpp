#include "nil/net/node_builder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <utility>

#include <ganglion/detail/wording.hpp>

namespace ganglion::nil {

std::string link_name(std::string_view name, std::span<const std::int64_t> subscripts) {
  std::string text(name);
  for (std::size_t axis = 0; axis < subscripts.size(); ++axis) {
    (text += axis == 0 ? '[' : ':') += std::to_string(subscripts[axis]);
  }
  if (!subscripts.empty()) {
    text += ']';
  }
  return text;
}

void node_builder::count_items(double more) {
  if ((items_ += more) > listed_items_max) {
    throw fault{fmt::format("the lists of all nodes may hold up to {} links and weights",
                            with_commas(listed_items_max))};
  }
}

void node_builder::add_links(const std::string& name, std::size_t subscripts, operands& stack) {
  std::array<std::int64_t, 2> first{};
  std::array<std::int64_t, 2> last{};
  double count = 1;
  for (std::size_t axis = subscripts; axis-- > 0;) {
    last.at(axis) = stack.pop_whole();
    first.at(axis) = stack.pop_whole();
    count *= static_cast<double>(std::max<std::int64_t>(last.at(axis) - first.at(axis) + 1, 0));
  }
  count_items(std::max(count, 1.0));
  for (std::array at = first; count > 0 && at[0] <= last[0]; ++at[0]) {
    for (at[1] = first[1]; at[1] <= last[1]; ++at[1]) {
      lists_.back().links.push_back(link_name(name, std::span(at).first(subscripts)));
    }
  }
}

std::optional<node_request> node_builder::carry_out(const instruction& request, const code& whole,
                                                    operands& stack) {
  if (request.verb == verb::make_node) {
    return node_request{whole.texts[request.a], request.place, std::exchange(lists_, {})};
  }
  if (request.verb == verb::add_links) {
    add_links(whole.texts[request.a], request.b, stack);
    return std::nullopt;
  }
  count_items(1);
  if (request.verb == verb::open_list) {
    lists_.push_back({static_cast<role>(request.a), request.place});
  } else if (request.verb == verb::next_row) {
    lists_.back().row_ends.push_back(lists_.back().size());
  } else {
    lists_.back().values.push_back(static_cast<float>(stack.pop()));
  }
  return std::nullopt;
}

}  // namespace ganglion::nil
