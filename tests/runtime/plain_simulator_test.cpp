#include <map>
#include <set>

#include <fmt/format.h>

#include <ganglion/detail/routes.hpp>

#include "runtime/test_units.hpp"

namespace ganglion::test::plain_simulator_test {
namespace {

using microseconds = std::int64_t;

/// A unit on each PE, with y = the sum of its sources + 1. No two times are alike, so that ties
/// decide nothing.
struct random_case {
  explicit random_case(std::uint32_t number) : random(number, "case") {
    const std::array<std::shared_ptr<const topology>, 4> shapes{
        make_ring(5), make_grid(2, 3), make_torus(3, 3), make_extended_hypercube(1, 3)};
    nodes = shapes.at(below(4));
    bound = std::array<std::uint32_t, 5>{0, 1, 2, 4, unbounded}.at(below(5));
    startup = below(2) * (100 + below(900));
    switch_delay = below(300);
    byte_time = below(2) * (1 + below(200));
    relay = below(2) == 1;
    for (std::size_t pe = 0; pe < nodes->pe_count(); ++pe) {
      slowdown.push_back(1 + below(4));
      std::set<std::size_t>& own = sources.emplace_back();
      for (std::uint32_t count = below(3); count > 0; --count) {
        own.insert(below(static_cast<std::uint32_t>(nodes->pe_count())));
      }
    }
    for (const link joined : links(*nodes)) {
      latency[{joined.low, joined.high}] = latency[{joined.high, joined.low}] = 1 + below(90'000);
    }
  }

  std::uint32_t below(std::uint32_t end) { return random.below(end, {draws++}); }

  static constexpr std::uint32_t unbounded = UINT32_MAX;
  static constexpr std::uint64_t steps = 12;
  static constexpr microseconds update = 10'007;
  static constexpr microseconds operation = 3'001;

  randomness random;
  std::uint32_t draws = 0;
  std::shared_ptr<const topology> nodes;
  std::uint32_t bound = 0;
  microseconds startup = 0;
  microseconds switch_delay = 0;
  microseconds byte_time = 0;  ///< On a link.
  bool relay = false;
  std::vector<microseconds> slowdown;
  std::vector<std::set<std::size_t>> sources;
  std::map<std::pair<node_id, node_id>, microseconds> latency;
};

/// The rules of docs/simulated-clock.md, with nothing of the runtime but its routes.
class plain_simulator {
public:
  explicit plain_simulator(const random_case& given)
      : given_(&given), nodes_(given.nodes->node_count()) {
    const std::vector<node_id> pes = given.nodes->working_pes();
    const auto across = route(*given.nodes, pes.front(), pes.back());
    const tree ways = tree::reduction(*given.nodes, across[across.size() / 2], pes);
    for (const node_id node : given.nodes->working_nodes()) {
      if (const auto parent = ways.parent(node)) {
        at(node).heard[*parent] = at(*parent).heard[node] = 0;
      }
    }
    for (const node_id node : given.nodes->working_nodes()) {
      tell(node);
      consider(node);
    }
    while (!events_.empty()) {
      auto next = events_.extract(events_.begin());
      now = next.key().first;
      next.mapped()();
    }
  }

  microseconds now = 0;
  std::map<std::pair<std::size_t, std::uint64_t>, microseconds> update_ends;
  std::vector<float> outputs = std::vector<float>(64);
  std::uint64_t hops = 0;
  std::uint64_t staleness_max = 0;

private:
  struct node {
    microseconds busy_until = 0;
    microseconds sending_until = 0;
    bool is_updating = false;
    std::uint64_t ended = 0;
    std::map<std::size_t, std::vector<float>> values;  ///< That have come from each source.
    std::map<node_id, std::uint64_t> heard;
    std::map<node_id, std::uint64_t> told;
  };

  using delivery = std::function<void(node_id)>;

  node& at(node_id id) { return nodes_[index_of(id)]; }
  void plan(microseconds time, std::function<void()> action, bool comes_last = false) {
    events_.emplace(std::pair(time, comes_last), std::move(action));
  }

  void pass_on(node_id here, const std::vector<node_id>& targets, microseconds bytes, bool pays,
               const delivery& deliver) {
    microseconds ready = now + (given_->nodes->is_pe(here) ? 0 : given_->switch_delay);
    if (pays && given_->nodes->is_pe(here)) {
      const microseconds time = given_->startup * given_->slowdown[index_of(here)];
      ready = at(here).sending_until = std::max(now, at(here).sending_until) + time;
      at(here).busy_until = std::max(now, at(here).busy_until) + time;
    }
    plan(ready, [=, this] {
      std::map<node_id, std::vector<node_id>> by_link;
      for (const node_id target : targets) {
        by_link[given_->nodes->next_hop(here, target).next].push_back(target);
      }
      for (const auto& way : by_link) {
        microseconds& free_at = free_at_[{here, way.first}];
        free_at = std::max(free_at, now) + bytes * given_->byte_time;
        plan(free_at + given_->latency.at({here, way.first}),
             [=, this] { arrive(way.first, way.second, bytes, deliver); });
      }
    });
  }

  void arrive(node_id here, std::vector<node_id> targets, microseconds bytes,
              const delivery& deliver) {
    ++hops;
    const bool is_target = std::erase(targets, here) > 0;
    if (!targets.empty()) {
      pass_on(here, targets, bytes, given_->relay, deliver);
    }
    if (is_target) {
      deliver(here);
      consider(here);
    }
  }

  void tell(node_id here) {
    if (given_->bound == 0 || given_->bound == random_case::unbounded) {
      return;
    }
    for (const auto& side : at(here).heard) {
      std::uint64_t least = random_case::steps - given_->bound;
      least = given_->nodes->is_pe(here) ? std::min(least, at(here).ended) : least;
      for (const auto& other : at(here).heard) {
        least = other.first != side.first ? std::min(least, other.second) : least;
      }
      if (std::exchange(at(here).told[side.first], least) < least) {
        pass_on(here, {side.first}, 16, true, [=, this](node_id there) {
          at(there).heard[here] = least;
          tell(there);
        });
      }
    }
  }

  bool may_update(node_id pe) {
    node& own = at(pe);
    const bool has_values = std::ranges::all_of(given_->sources[index_of(pe)], [&](auto source) {
      return own.values[source].size() >= own.ended;
    });
    const bool has_room = std::ranges::all_of(
        own.heard, [&](const auto& side) { return side.second + given_->bound > own.ended; });
    return !own.is_updating && own.ended < random_case::steps &&
           (given_->bound == 0 ? has_values : has_room);
  }

  void consider(node_id pe) {
    if (given_->nodes->is_pe(pe) && may_update(pe)) {
      plan(
          std::max(now, at(pe).busy_until),
          [=, this] { at(pe).busy_until > now || !may_update(pe) ? consider(pe) : update(pe); },
          true);
    }
  }

  void update(node_id pe) {
    node& own = at(pe);
    float sum = 0;
    for (const std::size_t source : given_->sources[index_of(pe)]) {
      const std::size_t step = given_->bound == 0 ? own.ended : own.values[source].size();
      sum += step > 0 ? own.values[source][step - 1] : 0;
      staleness_max = std::max(staleness_max, own.ended - std::min(own.ended, step));
    }
    own.is_updating = true;
    own.busy_until = now + (random_case::update +
                            random_case::operation * std::ssize(given_->sources[index_of(pe)])) *
                               given_->slowdown[index_of(pe)];
    end_update(pe, sum + 1);
  }

  void end_update(node_id pe, float value) {
    if (at(pe).busy_until > now) {
      return plan(at(pe).busy_until, [=, this] { end_update(pe, value); });
    }
    const auto store = [=, this](node_id reader) {
      at(reader).values[index_of(pe)].push_back(value);
    };
    std::vector<node_id> readers;
    for (const node_id other : given_->nodes->working_pes()) {
      if (given_->sources[index_of(other)].contains(index_of(pe))) {
        other == pe ? store(pe) : readers.push_back(other);
      }
    }
    if (!readers.empty()) {
      pass_on(pe, readers, 20, true, store);
    }
    outputs[index_of(pe)] = value;
    update_ends[{index_of(pe), ++at(pe).ended}] = now;
    at(pe).is_updating = false;
    tell(pe);
    consider(pe);
  }

  const random_case* given_;
  std::vector<node> nodes_;
  std::map<std::pair<node_id, node_id>, microseconds> free_at_;
  std::multimap<std::pair<microseconds, bool>, std::function<void()>> events_;
};

double seconds_in(microseconds time) {
  return static_cast<double>(time) / 1e6;
}

machine machine_of(const random_case& given) {
  const link_costs wire{given.byte_time > 0 ? 1 / seconds_in(given.byte_time) : HUGE_VAL};
  costs prices{.startup = seconds_in(given.startup),
               .horizontal = wire,
               .vertical = wire,
               .switch_delay = seconds_in(given.switch_delay),
               .operation = seconds_in(random_case::operation),
               .update = seconds_in(random_case::update),
               .relay = given.relay,
               .slowdown = std::vector<double>(given.slowdown.begin(), given.slowdown.end())};
  for (const auto& [ends, time] : given.latency) {
    prices.links.push_back({ends.first, ends.second, {}, seconds_in(time)});
  }
  return {.nodes = given.nodes, .costs = prices};
}

network net_of(const random_case& given) {
  network net;
  for (const node_id pe : given.nodes->working_pes()) {
    net.add(
        {.name = fmt::format("u{}", index_of(pe)), .unit_type = "adder", .size = 1, .node = pe});
  }
  for (std::size_t pe = 0; pe < given.sources.size(); ++pe) {
    for (const std::size_t source : given.sources[pe]) {
      net.connect({net.output(id_at<layer_id>(source), "y"), id_at<layer_id>(pe), "in"});
    }
  }
  return net;
}

TEST_CASE("random runs under the simulated clock agree with a plain event simulator") {
  const registry types = test_types();
  for (std::uint32_t number = 0; number < 150; ++number) {
    INFO("case ", number);
    const random_case given(number);
    const plain_simulator wanted(given);
    recorder seen;
    host net(net_of(given), machine_of(given), types, 1,
             seen.attached_to({.threads = 1 + number % 2}));
    const mode how = given.bound == random_case::unbounded ? mode::asynchronous : mode::bounded;
    net.repeat(everyone(given.sources.size(), {how, given.bound, clock_kind::simulated}),
               random_case::steps);
    CHECK(net.traffic().cost->seconds == seconds_in(wanted.now));
    CHECK(net.traffic().hops == wanted.hops);
    CHECK(seen.hops.size() == wanted.hops);
    CHECK(net.staleness()->max == wanted.staleness_max);
    CHECK(net.lead_max() <= given.bound);
    CHECK(seen.fires.size() == wanted.update_ends.size());
    CHECK(std::ranges::all_of(seen.fires, [&](const fire_event& event) {
      return event.time == seconds_in(wanted.update_ends.at({index_of(event.unit), event.step}));
    }));
    for (std::size_t pe = 0; pe < given.sources.size(); ++pe) {
      CHECK(read(net, id_at<layer_id>(pe), "y").front() == wanted.outputs[pe]);
    }
  }
}

}  // namespace
}  // namespace ganglion::test::plain_simulator_test
