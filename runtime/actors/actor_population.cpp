#include "actors/actor_population.hpp"

#include "kernels/layout.hpp"

namespace ganglion {

/// What all of a population's actors see in one tick. It never changes.
struct tick_snapshot {
  turn_call call;
  std::shared_ptr<const program> script;
  latch_set latches;
};
using tick_ptr = std::shared_ptr<const tick_snapshot>;

struct unit_call {
  tick_ptr tick;
};
struct site_call {
  tick_ptr tick;
  turn_program::site_use use{};
  const caf::actor* receiver = nullptr;  ///< The unit, or the site that this one feeds.
};
/// One lane needs no allocation.
using lane_values = boost::container::small_vector<float, 2>;

// NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector of floats cannot throw
struct site_value {
  std::size_t input = 0;
  lane_values lanes;
  std::uint64_t stamp = 0;
};
struct site_command {
  tick_ptr tick;
  std::string verb;
  std::vector<float> arguments;
  std::vector<float> scalars;
};
struct query_call {
  std::shared_ptr<const query::any> question;
};

}  // namespace ganglion

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ganglion::unit_call)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ganglion::site_call)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ganglion::site_value)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ganglion::site_command)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ganglion::query_call)

namespace ganglion {

namespace {

static_assert(padded_units(1) == 1, "one unit's lanes are taken to lie side by side");

const selection& the_one_unit() {
  static const selection only = [] {
    selection result;
    result.add(0);
    return result;
  }();
  return only;
}

/// Where a unit or its site belongs.
struct unit_place {
  const actor_directory* directory;
  node_id pe;
  std::size_t thread;
  layer_id layer;
  std::size_t position;
  std::uint32_t member;

  const partitioned_model& model() const { return *directory->model; }
  const auto& inputs() const { return model().schema().at(layer).definition().inputs; }
  const caf::actor& pe_actor() const { return directory->nodes[index_of(pe)]; }
  std::span<const std::uint32_t> members() const { return {&member, 1}; }

  std::string describe() const {
    return fmt::format("unit {} of layer {} on {}", members().front(),
                       excerpt(model().net().at(layer).name), model().nodes().label(pe));
  }

  template <class Block>
  query_result answer(Block& asked, const query_call& call) const {
    query_result result{layer};
    asked.answer(*call.question, result.answer);
    return result;
  }
};

/// Keeps the values that sites send, for as long as a block may look at them.
class site_inputs {
public:
  explicit site_inputs(std::size_t inputs) : heard_(inputs) {}

  reading keep(site_value& value) {
    heard_site& heard = heard_[value.input];
    heard.lanes = std::move(value.lanes);
    heard.stamp.set_all(value.stamp);
    ++count_;
    return {{heard.lanes.data(), 1}, &heard.stamp};
  }

  /// If `count` values have come, it starts to count anew.
  bool take(std::size_t count) {
    const bool is_complete = count_ >= count;
    count_ = is_complete ? 0 : count_;
    return is_complete;
  }

private:
  // NOLINTNEXTLINE(bugprone-exception-escape): as for site_value
  struct heard_site {
    lane_values lanes;
    counters stamp;
  };

  std::vector<heard_site> heard_;
  std::size_t count_ = 0;
};

class site_actor final : public placed_actor {
public:
  site_actor(caf::actor_config& config, const unit_place& at, std::size_t input,
             const latch_layouts& slots)
      : placed_actor(config, at.directory->threads->home(at.thread)),
        place_(at),
        site_(at.model(), at.layer, input, place_.members(), slots),
        inputs_(site_.branch_count() > 0 ? at.inputs().size() : 0) {}

  void on(site_call& call) {
    call_ = std::move(call);
    try_to_answer();
  }
  void on(site_value& value) {
    site_.hear(value.input, inputs_.keep(value));
    try_to_answer();
  }
  void on(site_command& given) {
    site_.obey({std::move(given.verb),
                &the_one_unit(),
                {given.arguments.data(), given.arguments.size(), 1},
                std::move(given.scalars)},
               given.tick->latches);
  }
  void on(const query_call& call) { tell(place_.pe_actor(), place_.answer(site_, call)); }

private:
  std::string identity() const override { return "a site of " + place_.describe(); }

  void handle(caf::mailbox_element_ptr& element) override {
    dispatch<site_call, site_value, site_command, query_call>(*this, element);
  }

  void try_to_answer() {
    if (!call_.tick || !inputs_.take(site_.branch_count())) {
      return;
    }
    const site_call call = std::exchange(call_, {});
    const reading value = site_.read(call.use, the_one_unit(), call.tick->latches);
    const float* lanes = value.values.lane(0);
    draft_message<site_value> answer(home());
    answer->input = call.use.input;
    answer->lanes.assign(lanes, lanes + site_.float_count());
    answer->stamp = (*value.stamps)[0];
    answer.send(*call.receiver);
  }

  unit_place place_;
  site_block site_;
  site_inputs inputs_;
  site_call call_;
};

class unit_actor final : public placed_actor {
public:
  unit_actor(caf::actor_config& config, const unit_place& at, const std::vector<caf::actor>& sites,
             const latch_layouts& slots, mail_loan mail)
      : placed_actor(config, at.directory->threads->home(at.thread)),
        place_(at),
        unit_(at.model(), at.layer, place_.members(), slots, mail),
        sites_(sites),
        inputs_(sites.size()) {}

  void on(site_value& value) {
    unit_.hear(value.input, inputs_.keep(value));
    try_turn();
  }
  void on(unit_call& call) {
    tick_ = std::move(call.tick);
    try_turn();
  }
  void on(const query_call& call) { tell(place_.pe_actor(), place_.answer(unit_, call)); }

private:
  std::string identity() const override { return place_.describe(); }

  void handle(caf::mailbox_element_ptr& element) override {
    dispatch<unit_call, site_value, query_call>(*this, element);
  }

  void try_turn() {
    if (!tick_ || !inputs_.take(tick_->call.program->sites_heard)) {
      return;
    }
    const tick_ptr tick = std::exchange(tick_, {});
    draft_message<turn_result> result(home());
    result->layer = place_.layer;
    result->position = place_.position;
    turn_call call = tick->call;
    call.spike_inputs += call.spike_inputs != nullptr ? place_.position : 0;
    unit_.take_turn(call, the_one_unit(), tick->latches, result->fired);
    if (!sites_.empty()) {
      send_commands(tick);
    }
    const schema& net = place_.model().schema();
    if (const layer_schema& layer = net.at(place_.layer); !layer.outputs.empty()) {
      output_copies::read(layer, net, unit_.store(), result->outputs);
    }
    result.send(place_.pe_actor());
  }

  void send_commands(const tick_ptr& tick) {
    unit_.issue_commands([&](std::size_t site, const command& given) {
      const float* arguments = given.arguments.data;
      tell(sites_[site],
           site_command{
               tick, given.verb, {arguments, arguments + given.arguments.lanes}, given.scalars});
    });
  }

  unit_place place_;
  block unit_;
  std::vector<caf::actor> sites_;
  site_inputs inputs_;
  tick_ptr tick_;
};

}  // namespace

actor_population::actor_population(const actor_directory& directory, placed_actor& pe, node_id node,
                                   std::size_t thread, layer_id layer, const latch_layouts& slots)
    : local_population(*directory.model, layer, directory.model->members_on(layer, node)),
      pe_(&pe),
      model_(directory.model),
      layer_(layer),
      sent_by_unit_(mail() != nullptr ? members().size() : 0),
      outputs_(*model_, layer, members().size()) {
  const std::size_t threads = directory.threads->thread_count();
  const auto& inputs = this->layer().definition().inputs;
  for (std::size_t position = 0; position < members().size(); ++position) {
    // Units stay on their PE's thread, unless that would leave some threads with no work.
    const std::size_t home = directory.busy_pes < threads ? (thread + position) % threads : thread;
    const unit_place at{&directory, node, home, layer, position, members()[position]};
    std::vector<caf::actor> sites(inputs.size());
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      if (inputs[input]->is_site()) {
        sites[input] = spawn_placed<site_actor>(pe.home_system(), at, input, slots);
        pe.monitor(sites[input]);
      }
    }
    const mail_loan loan =
        mail() != nullptr ? lend_mail(position, sent_by_unit_[position]) : mail_loan();
    units_.push_back({spawn_placed<unit_actor>(pe.home_system(), at, sites, slots, loan), sites});
    pe.monitor(units_.back().unit);
  }
}

std::size_t actor_population::actor_count() const {
  const auto sites = std::ranges::count_if(layer().definition().inputs, &input_definition::is_site);
  return units_.size() * (1 + sites);
}

void actor_population::call_units(const turn_call& call,
                                  const std::shared_ptr<const program>& script,
                                  const selection& units, const latch_set& latches) {
  constexpr std::size_t units_ahead = 4;
  // A copy, since sites may still be obeying commands when the PE latches the next values.
  const auto tick = std::make_shared<const tick_snapshot>(
      tick_snapshot{call, script, latches.part(layer().reads)});
  units.for_each([&](std::size_t position) {
    const unit_actors& target = units_[position];
    prefetch_mailbox(units_[std::min(position + units_ahead, units_.size() - 1)].unit);
    if (mail() != nullptr) {
      mail()->note_busy(position);
    }
    for (const auto& use : call.program->sites) {
      const auto parent = layer().definition().inputs[use.input]->parent;
      pe_->tell(target.sites[use.input],
                site_call{tick, use, parent ? &target.sites[*parent] : &target.unit});
    }
    pe_->tell(target.unit, unit_call{tick});
  });
  answers_missing_ += units.count();
}

void actor_population::take(turn_result& result) {
  if (!result.outputs.empty()) {
    outputs_.write(result.position, result.outputs.data());
  }
  if (mail() != nullptr) {
    for (sent_message& each : sent_by_unit_[result.position]) {
      messages_sent().push_back(std::move(each));
    }
    sent_by_unit_[result.position].clear();
    mail()->note_idle(result.position);
  }
  firings().merge(std::move(result.fired));
  note_finished({result.position, result.position + 1});
  --answers_missing_;
}

void actor_population::ask_units(const query::any& question) {
  outputs_.follow(question);
  const query_call call{std::make_shared<const query::any>(question)};
  for (const unit_actors& target : units_) {
    pe_->tell(target.unit, call);
    for (const caf::actor& site : target.sites) {
      if (site) {
        pe_->tell(site, call);
      }
    }
  }
  answers_missing_ = actor_count();
}

void actor_population::take(query_result& result) {
  answers().merge(std::move(result.answer));
  --answers_missing_;
}

}  // namespace ganglion
