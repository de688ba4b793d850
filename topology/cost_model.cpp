#include <ganglion/detail/cost_model.hpp>

#include <boost/container/small_vector.hpp>

#include <deque>
#include <map>
#include <queue>
#include <utility>

#include <ganglion/error.hpp>

#include "link_table.hpp"

namespace ganglion {

namespace {

constexpr std::size_t open_steps_max = 2;

/// A copy is at a node, or a PE goes on with its jobs.
struct timed_event {
  static constexpr std::uint32_t no_copy = UINT32_MAX;

  double time;
  std::uint64_t serial;  ///< Events of one moment happen in the order in which they were planned.
  node_id node;
  std::uint32_t copy;

  bool operator>(const timed_event& other) const {
    return std::tie(time, serial) > std::tie(other.time, other.serial);
  }
};

/// A packet on its way to some of its targets.
// NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector of ranges cannot throw
struct packet_copy {
  boost::container::small_vector<node_range, 1> targets;
  std::uint64_t bytes = 0;
  packet_tag tag;
  std::uint64_t step = 0;
  std::optional<std::uint32_t> link;  ///< That it is on.
  /// The arrival of the next copy on that link. Only a link's first is among the events, which
  /// keeps those few.
  std::optional<timed_event> follower;
};

struct open_step {
  struct mailbox {
    std::size_t arrived = 0;
    const job::combine* combiner = nullptr;
  };

  struct slot_pass {
    std::vector<const job::send_in_slots*> packets;
    std::size_t missing = 0;
    double ready_at = 0;
  };

  std::shared_ptr<const workload> load;
  std::map<packet_tag, slot_pass> passes;
  std::map<std::pair<node_id, packet_tag>, mailbox> mail;
  std::size_t unfinished = 0;  ///< Jobs and copies.
};

struct node_state {
  struct queued_job {
    const job::any* job;
    std::uint64_t step;
  };

  std::vector<queued_job> jobs;
  std::size_t next_job = 0;
  bool is_planned = false;  ///< An event will have it go on.
  bool is_at_work = false;  ///< On the job before the next.
  double busy_until = 0;
  std::uint64_t operations = 0;
  std::uint64_t packets = 0;
};

struct link_state {
  double free_at = 0;
  std::uint32_t last_copy = timed_event::no_copy;
  std::uint64_t packets = 0;
  std::uint64_t bytes = 0;
};

}  // namespace

class cost_model::simulation {
public:
  simulation(const topology& machine, const costs& prices)
      : machine_(&machine),
        prices_(prices),
        wires_(std::make_shared<const link_table>(machine)),
        nodes_(machine.node_count()),
        links_(wires_->direction_count()) {}

  void add(workload load) {
    close_steps(open_steps_max - 1);
    const std::uint64_t number = first_step_ + steps_.size();
    open_step& step =
        steps_.emplace_back(open_step{.load = std::make_shared<const workload>(std::move(load))});
    step.unfinished = step.load->jobs.size();
    std::vector<node_id> called;
    for (const auto& [node, task] : step.load->jobs) {
      if (const auto* combiner = std::get_if<job::combine>(&task)) {
        step.mail[{node, combiner->parts.tag}].combiner = combiner;
        continue;
      }
      if (const auto* rider = std::get_if<job::send_in_slots>(&task)) {
        ++step.passes[{rider->tag.moment, rider->pass}].missing;
      }
      if (called.empty() || called.back() != node) {
        called.push_back(node);
      }
      nodes_[index_of(node)].jobs.push_back({&task, number});
    }
    for (const job::send& feed : step.load->from_host) {
      host_packets_ += leaves(machine_->host_node(), feed) ? 1 : 0;
      launch(now_, machine_->host_node(), feed, number);
    }
    std::ranges::sort(called);  // Nodes report in any order.
    for (const node_id node : called) {
      plan_to_go_on(node);
    }
  }

  /// Runs until no more than `left` steps are open.
  void close_steps(std::size_t left) {
    for (; steps_.size() > left; steps_.pop_front(), ++first_step_) {
      while (steps_.front().unfinished > 0) {
        if (events_.empty()) {
          throw run_error("cost model: a node waits for a packet that nobody sends");
        }
        const timed_event next = events_.top();
        events_.pop();
        now_ = next.time;
        next.copy == timed_event::no_copy ? go_on(next.node) : pass(next.node, next.copy);
      }
    }
  }

  bill write_bill() const {
    bill total{.seconds = now_, .slots = slots_, .packets = host_packets_};
    std::uint64_t bytes = 0;
    for (const node_id node : machine_->working_nodes()) {
      const node_state& own = nodes_[index_of(node)];
      total.operations += own.operations;
      total.packets += own.packets;
      if (machine_->is_pe(node)) {
        const double computing = static_cast<double>(own.operations) * prices_.operation;
        const double sending = static_cast<double>(own.packets) * prices_.startup;
        total.pes.push_back(
            {node, {computing, sending, std::max(0.0, now_ - computing - sending)}});
      }
      for (const node_id next : wires_->neighbours(node)) {
        if (const link_state& used = links_[wires_->direction(node, next)]; used.packets > 0) {
          total.links.push_back(
              {node, next, used.packets, used.bytes,
               static_cast<double>(used.bytes) / prices_of(node, next).bandwidth});
          bytes += used.bytes;
        }
      }
    }
    total.joules = static_cast<double>(bytes) * prices_.hop_energy +
                   static_cast<double>(total.operations) * prices_.operation_energy;
    return total;
  }

private:
  static bool leaves(node_id sender, const job::send& packet) {
    return std::ranges::any_of(
        packet.targets, [&](node_range targets) { return targets != node_range::only(sender); });
  }

  const link_costs& prices_of(node_id from, node_id to) const {
    return machine_->level(from) == machine_->level(to) ? prices_.horizontal : prices_.vertical;
  }

  open_step& step_at(std::uint64_t number) { return steps_[number - first_step_]; }

  void plan_to_go_on(node_id node) {
    if (node_state& own = nodes_[index_of(node)]; !std::exchange(own.is_planned, true)) {
      events_.push({std::max(now_, own.busy_until), serial_++, node, timed_event::no_copy});
    }
  }

  void plan_copy(double time, node_id node, packet_copy copy) {
    ++step_at(copy.step).unfinished;
    if (free_copies_.empty()) {
      free_copies_.push_back(static_cast<std::uint32_t>(copies_.size()));
      copies_.emplace_back();
    }
    const timed_event arrival{time, serial_++, node, free_copies_.back()};
    free_copies_.pop_back();
    const std::uint32_t ahead = copy.link
                                    ? std::exchange(links_[*copy.link].last_copy, arrival.copy)
                                    : timed_event::no_copy;
    copies_[arrival.copy] = std::move(copy);
    if (ahead == timed_event::no_copy) {
      events_.push(arrival);
    } else {
      copies_[ahead].follower = arrival;
    }
  }

  void launch(double time, node_id node, const job::send& packet, std::uint64_t step) {
    plan_copy(time, node,
              {{packet.targets.begin(), packet.targets.end()}, packet.bytes, packet.tag, step});
  }

  /// Returns when the packet is ready. A PE that is busy starts it as soon as it is free.
  double start_packet(node_id node) {
    node_state& own = nodes_[index_of(node)];
    ++own.packets;
    own.busy_until = std::max(now_, own.busy_until) + (machine_->is_pe(node) ? prices_.startup : 0);
    return own.busy_until;
  }

  void join_pass(const job::send_in_slots& rider, std::uint64_t step) {
    open_step::slot_pass& pass = step_at(step).passes[{rider.tag.moment, rider.pass}];
    pass.ready_at = std::max(pass.ready_at, start_packet(rider.path.front()));
    pass.packets.push_back(&rider);
    if (--pass.missing > 0) {
      return;
    }
    const auto largest =
        static_cast<double>(std::ranges::max(pass.packets, {}, &job::send_in_slots::bytes)->bytes);
    const double slot = largest / prices_.horizontal.bandwidth + prices_.horizontal.latency;
    slots_free_at_ = std::max(slots_free_at_, pass.ready_at) + rider.time_quantum * slot;
    slots_ += rider.time_quantum;
    for (const job::send_in_slots* each : pass.packets) {
      for (std::size_t hop = 1; hop < each->path.size(); ++hop) {
        link_state& used = links_[wires_->direction(each->path[hop - 1], each->path[hop])];
        ++used.packets;
        used.bytes += each->bytes;
      }
      const node_id target = each->path.back();
      plan_copy(slots_free_at_, target, {{node_range::only(target)}, each->bytes, each->tag, step});
    }
  }

  void originate(node_id node, const job::send& packet, std::uint64_t step) {
    if (!leaves(node, packet)) {
      return packet.targets.empty() ? void() : deliver(node, packet.tag, step);
    }
    launch(start_packet(node), node, packet, step);
  }

  void deliver(node_id node, packet_tag tag, std::uint64_t step) {
    open_step::mailbox& box = step_at(step).mail[{node, tag}];
    ++box.arrived;
    if (box.combiner != nullptr && box.arrived == box.combiner->parts.count) {
      --step_at(step).unfinished;
      originate(node, box.combiner->result, step);
    } else if (node_state& own = nodes_[index_of(node)];
               own.next_job < own.jobs.size() && is_ready(node, own.jobs[own.next_job])) {
      plan_to_go_on(node);
    }
  }

  bool is_ready(node_id node, node_state::queued_job next) {
    const auto* awaited = std::get_if<job::receive>(next.job);
    return awaited == nullptr ||
           step_at(next.step).mail[{node, awaited->tag}].arrived >= awaited->count;
  }

  void go_on(node_id node) {
    node_state& own = nodes_[index_of(node)];
    while (own.busy_until <= now_) {
      if (std::exchange(own.is_at_work, false)) {
        --step_at(own.jobs[own.next_job - 1].step).unfinished;
      }
      if (own.next_job == own.jobs.size() || !is_ready(node, own.jobs[own.next_job])) {
        break;
      }
      begin(node, own.jobs[own.next_job++]);
    }
    // Jobs that are done make room, once they are the greater part.
    if (!own.is_at_work && 2 * own.next_job > own.jobs.size()) {
      own.jobs.erase(own.jobs.begin(), own.jobs.begin() + std::exchange(own.next_job, 0));
    }
    own.is_planned = false;
    if (own.busy_until > now_) {
      plan_to_go_on(node);
    }
  }

  void begin(node_id node, node_state::queued_job next) {
    node_state& own = nodes_[index_of(node)];
    own.is_at_work = true;
    if (const auto* work = std::get_if<job::compute>(next.job)) {
      own.operations += work->operations;
      own.busy_until = now_ + static_cast<double>(work->operations) * prices_.operation;
    } else if (const auto* packet = std::get_if<job::send>(next.job)) {
      originate(node, *packet, next.step);
    } else if (const auto* rider = std::get_if<job::send_in_slots>(next.job)) {
      join_pass(*rider, next.step);
    }
  }

  void pass(node_id node, std::uint32_t slot) {
    const packet_copy copy = std::move(copies_[slot]);
    free_copies_.push_back(slot);
    if (copy.follower) {
      events_.push(*copy.follower);
    } else if (copy.link) {
      links_[*copy.link].last_copy = timed_event::no_copy;
    }
    boost::container::small_vector<std::pair<node_id, packet_copy>, 8> onward;
    bool has_arrived = false;
    for (const node_range targets : copy.targets) {
      has_arrived |= fan_out(*machine_, node, targets, [&](node_id next, node_range part) {
        auto way = std::ranges::find(onward, next, &std::pair<node_id, packet_copy>::first);
        if (way == onward.end()) {
          way = onward.insert(way, {next, {{}, copy.bytes, copy.tag, copy.step}});
        }
        way->second.targets.push_back(part);
      });
    }
    const double ready = now_ + (machine_->is_pe(node) ? 0 : prices_.switch_delay);
    for (auto& [next, part] : onward) {
      part.link = static_cast<std::uint32_t>(wires_->direction(node, next));
      link_state& used = links_[*part.link];
      const link_costs& price = prices_of(node, next);
      used.free_at =
          std::max(ready, used.free_at) + static_cast<double>(copy.bytes) / price.bandwidth;
      ++used.packets;
      used.bytes += copy.bytes;
      plan_copy(used.free_at + price.latency, next, std::move(part));
    }
    if (has_arrived) {
      deliver(node, copy.tag, copy.step);
    }
    --step_at(copy.step).unfinished;
  }

  const topology* machine_;
  costs prices_;
  std::shared_ptr<const link_table> wires_;
  std::vector<node_state> nodes_;
  std::vector<link_state> links_;
  std::uint64_t host_packets_ = 0;
  std::uint64_t slots_ = 0;
  double slots_free_at_ = 0;

  std::deque<open_step> steps_;
  std::uint64_t first_step_ = 0;
  double now_ = 0;
  std::uint64_t serial_ = 0;
  std::priority_queue<timed_event, std::vector<timed_event>, std::greater<>> events_;
  std::vector<packet_copy> copies_;
  std::vector<std::uint32_t> free_copies_;
};

cost_model::cost_model(const topology& machine, const costs& prices)
    : simulation_(std::make_unique<simulation>(machine, prices)) {}

cost_model::~cost_model() = default;

void cost_model::add(workload step) {
  simulation_->add(std::move(step));
}

bill cost_model::total() const {
  simulation ending = *simulation_;
  ending.close_steps(0);
  return ending.write_bill();
}

}  // namespace ganglion
