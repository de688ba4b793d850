#include <ganglion/chart.hpp>

#include <algorithm>

namespace ganglion {

namespace {

class charted_topology final : public topology {
public:
  explicit charted_topology(chart drawn) : chart_(std::move(drawn)) {}

  std::string name() const override { return chart_.name; }
  std::size_t pe_count() const override { return chart_.pe_count; }
  std::size_t node_count() const override { return chart_.nodes.size(); }
  node_id host_node() const override { return chart_.host_node; }
  std::vector<node_id> neighbours(node_id node) const override { return at(node).neighbours; }
  bool has_failed(node_id node) const override { return at(node).has_failed; }

  hop next_hop(node_id here, node_id target) const override {
    const std::vector<hop>& routes = at(here).routes;
    return routes.at(std::ranges::upper_bound(routes, target, {}, &hop::end) - routes.begin());
  }

private:
  const chart::node& at(node_id node) const { return chart_.nodes.at(index_of(node)); }

  chart chart_;
};

std::vector<hop> list_routes(const topology& machine, node_id here) {
  std::vector<hop> routes;
  for (std::size_t target = 0; target < machine.node_count();) {
    const auto node = id_at<node_id>(target);
    if (node == here || machine.has_failed(node)) {
      ++target;
    } else {
      target = index_of(routes.emplace_back(machine.next_hop(here, node)).end);
    }
  }
  return routes;
}

}  // namespace

chart draw_chart(const topology& machine, const std::function<bool(node_id)>& needs_routes) {
  chart drawn{machine.name(), machine.pe_count(), machine.host_node(),
              std::vector<chart::node>(machine.node_count(), {.has_failed = true})};
  for (const node_id here : machine.working_nodes()) {
    chart::node& node = drawn.nodes[index_of(here)] = {machine.neighbours(here)};
    if (needs_routes(here)) {
      node.routes = list_routes(machine, here);
    } else if (here != drawn.host_node) {
      node.routes = {machine.next_hop(here, drawn.host_node)};
    }
  }
  return drawn;
}

std::unique_ptr<topology> make_charted(chart drawn) {
  return std::make_unique<charted_topology>(std::move(drawn));
}

}  // namespace ganglion
