#include <ganglion/detail/cost_model.hpp>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include <ganglion/error.hpp>

namespace ganglion {

namespace {

constexpr std::size_t open_steps_max = 2;

struct open_step {
  struct mailbox {
    std::size_t arrived = 0;
    const job::combine* combiner = nullptr;
  };

  struct slot_pass {
    std::vector<const job::send_in_slots*> packets;
    std::size_t missing = 0;
    picoseconds ready_at = 0;
  };

  std::shared_ptr<const workload> load;
  std::map<packet_tag, slot_pass> passes;
  std::map<std::pair<node_id, packet_tag>, mailbox> mail;
  std::vector<packet_tag> tags;  ///< Of its packets, by half of their tickets.
  std::size_t unfinished = 0;    ///< Jobs and deliveries.
};

struct job_queue {
  struct entry {
    const job::any* job;
    std::uint64_t step;
  };

  std::vector<entry> jobs;
  std::size_t next = 0;
  bool is_at_work = false;  ///< On the job before the next.
};

}  // namespace

class cost_model::replay {
public:
  replay(const topology& nodes, const costs& prices, std::uint64_t seed)
      : machine_(nodes, prices, seed), host_node_(nodes.host_node()), queues_(nodes.node_count()) {}

  timed_machine& machine() { return machine_; }
  bool has_open_steps() const { return !steps_.empty(); }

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
      queues_[index_of(node)].jobs.push_back({&task, number});
    }
    for (const job::send& feed : step.load->from_host) {
      if (const auto ticket = start(host_node_, feed, number)) {
        machine_.inject(feed.targets, feed.bytes, *ticket);
      }
    }
    std::ranges::sort(called);  // Nodes report in any order.
    for (const node_id node : called) {
      machine_.wake_later(node);
    }
  }

  /// Runs until no more than `left` steps are open.
  void close_steps(std::size_t left) {
    for (; steps_.size() > left; steps_.pop_front(), ++first_step_) {
      while (steps_.front().unfinished > 0) {
        if (machine_.is_at_rest()) {
          throw run_error("cost model: a node waits for a packet that nobody sends");
        }
        take(machine_.next());
      }
    }
  }

private:
  open_step& step_at(std::uint64_t number) { return steps_[number - first_step_]; }

  void take(const timed_machine::happening& event) {
    if (event.is_wake) {
      go_on(event.node);
    } else if (event.is_delivery) {
      const std::uint64_t step = first_step_ + (first_step_ + event.ticket) % open_steps_max;
      --step_at(step).unfinished;
      deliver(event.node, step_at(step).tags[event.ticket / open_steps_max], step);
    }
  }

  std::uint32_t ticket_for(packet_tag tag, std::uint64_t step, std::size_t deliveries) {
    open_step& own = step_at(step);
    own.unfinished += deliveries;
    if (own.tags.empty() || own.tags.back() != tag) {
      own.tags.push_back(tag);
    }
    return static_cast<std::uint32_t>((own.tags.size() - 1) * open_steps_max +
                                      step % open_steps_max);
  }

  /// Delivers the sender's own copy. Returns a ticket if there are other targets.
  std::optional<std::uint32_t> start(node_id sender, const job::send& packet, std::uint64_t step) {
    std::size_t others = count_nodes(packet.targets);
    if (holds(packet.targets, sender)) {
      --others;
      deliver(sender, packet.tag, step);
    }
    return others > 0 ? std::optional(ticket_for(packet.tag, step, others)) : std::nullopt;
  }

  void originate(node_id node, const job::send& packet, std::uint64_t step) {
    if (const auto ticket = start(node, packet, step)) {
      machine_.send(node, packet.targets, packet.bytes, *ticket);
    }
  }

  void join_pass(const job::send_in_slots& rider, std::uint64_t step) {
    open_step::slot_pass& pass = step_at(step).passes[{rider.tag.moment, rider.pass}];
    pass.ready_at = std::max(pass.ready_at, machine_.pay_for(rider.path.front(), rider.bytes));
    pass.packets.push_back(&rider);
    if (--pass.missing > 0) {
      return;
    }
    const std::uint64_t largest =
        std::ranges::max(pass.packets, {}, &job::send_in_slots::bytes)->bytes;
    slots_free_at_ = std::max(slots_free_at_, pass.ready_at) +
                     machine_.quantum_time(rider.time_quantum, largest);
    machine_.count_slots(rider.time_quantum);
    for (const job::send_in_slots* each : pass.packets) {
      machine_.carry(each->path, each->bytes, ticket_for(each->tag, step, 1), slots_free_at_);
    }
  }

  void deliver(node_id node, packet_tag tag, std::uint64_t step) {
    open_step::mailbox& box = step_at(step).mail[{node, tag}];
    ++box.arrived;
    if (box.combiner != nullptr && box.arrived == box.combiner->parts.count) {
      --step_at(step).unfinished;
      originate(node, box.combiner->result, step);
    } else if (job_queue& own = queues_[index_of(node)];
               own.next < own.jobs.size() && is_ready(node, own.jobs[own.next])) {
      machine_.wake_later(node);
    }
  }

  bool is_ready(node_id node, job_queue::entry next) {
    const auto* awaited = std::get_if<job::receive>(next.job);
    return awaited == nullptr ||
           step_at(next.step).mail[{node, awaited->tag}].arrived >= awaited->count;
  }

  void go_on(node_id node) {
    job_queue& own = queues_[index_of(node)];
    while (machine_.is_free(node)) {
      if (std::exchange(own.is_at_work, false)) {
        --step_at(own.jobs[own.next - 1].step).unfinished;
      }
      if (own.next == own.jobs.size() || !is_ready(node, own.jobs[own.next])) {
        break;
      }
      own.is_at_work = true;
      begin(node, own.jobs[own.next++]);
    }
    // Jobs that are done make room, once they are the greater part.
    if (!own.is_at_work && 2 * own.next > own.jobs.size()) {
      own.jobs.erase(own.jobs.begin(), own.jobs.begin() + std::exchange(own.next, 0));
    }
    if (!machine_.is_free(node)) {
      machine_.wake_when_free(node);
    }
  }

  void begin(node_id node, job_queue::entry next) {
    if (const auto* work = std::get_if<job::compute>(next.job)) {
      machine_.compute(node, *work);
    } else if (const auto* packet = std::get_if<job::send>(next.job)) {
      originate(node, *packet, next.step);
    } else if (const auto* rider = std::get_if<job::send_in_slots>(next.job)) {
      join_pass(*rider, next.step);
    }
  }

  timed_machine machine_;
  node_id host_node_;
  std::vector<job_queue> queues_;
  picoseconds slots_free_at_ = 0;
  std::deque<open_step> steps_;
  std::uint64_t first_step_ = 0;
};

cost_model::cost_model(const topology& machine, const costs& prices, std::uint64_t seed)
    : replay_(std::make_unique<replay>(machine, prices, seed)) {}

cost_model::~cost_model() = default;

void cost_model::add(workload step) {
  replay_->add(std::move(step));
}

bill cost_model::total() const {
  if (!replay_->has_open_steps()) {
    return replay_->machine().total();
  }
  replay ending = *replay_;
  ending.close_steps(0);
  return ending.machine().total();
}

timed_machine& cost_model::lend_machine() {
  replay_->close_steps(0);
  return replay_->machine();
}

}  // namespace ganglion
