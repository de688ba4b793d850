#pragma once

// What a unit type has declared, as data. The classes of unit.hpp fill it in; a type that is
// made at run time may do so directly.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ganglion/detail/simd.hpp>
#include <ganglion/edit.hpp>
#include <ganglion/random.hpp>

namespace ganglion {

/// One unit in one lane of a batch, as a process sees it. It opens that unit's fields and no
/// others, which is why a type runs the same wherever its units are placed.
class unit {
public:
  unit(std::size_t index, std::size_t lane, std::size_t stride)
      : index_(index), lane_(lane), cell_(lane * stride + index) {}

  /// Its position in its block. This depends on the machine, so no value may depend on it.
  std::size_t index() const { return index_; }
  std::size_t lane() const { return lane_; }
  std::size_t cell() const { return cell_; }

private:
  std::size_t index_;
  std::size_t lane_;
  std::size_t cell_;
};

/// Neighbouring units of a block, in every lane.
struct unit_run {
  std::size_t first = 0;
  std::size_t end = 0;
  std::size_t lanes = 1;
  std::size_t stride = 0;  ///< Cells from one lane to the next.
};

using unit_loop = std::function<void(const unit_run&)>;

enum class field_role {
  state,     ///< A value for each lane.
  output,    ///< A value for each lane, posted to readers.
  property,  ///< One value for all lanes, which an experiment may set.
};

struct field_definition {
  std::string name;
  element_type element;
  field_role role;
  float fallback = 0;  ///< For floats.
  std::string help;
  void* data = nullptr;      ///< Set by the runtime.
  bool is_withheld = false;  ///< A free-standing actor's process sets this, so as not to post it.
  bool is_events = false;    ///< See `event_output`.
  /// No turn reads what another has left in it, so the search for cycles passes over it.
  bool is_scratch = false;
  // For the numbers of a spiking type.
  real_rule rule;
  std::string measure;  ///< Such as "ms".
};

/// The newest value of one of the senders to an actor's inbox.
struct inbox_packet {
  const void* data;
  std::size_t lane_stride;
  std::optional<unit_ref> sender;  ///< Empty for a feed, a reduction or a constant.
};

struct input_definition {
  std::string name;
  element_type element;                        ///< Of the values that arrive.
  std::string site_type;                       ///< Empty for a signal.
  std::vector<std::string> connection_fields;  ///< What a site keeps for each connection.
  const void* data = nullptr;                  ///< Set by the runtime before a turn.
  std::size_t lane_stride = 0;
  std::optional<std::size_t> parent;  ///< The site that this one feeds, in place of the unit.
  float weight = 1;                   ///< In that site.
  /// A site's value may be a record, as large as so many floats. Such a site feeds only the unit.
  std::size_t value_floats = 1;
  setting site_parameters;
  // The runtime sets these before the turn of a free-standing actor.
  bool is_fresh = false;
  std::vector<inbox_packet> packets;  ///< Those that are fresh, if it is no site.

  bool takes_spikes = false;  ///< Then it is no site: the PE keeps its synapses.
  bool is_conductance = false;

  bool is_site() const { return !site_type.empty(); }
};

/// A command that each unit gives one of its sites when it has fired.
struct command_definition {
  std::size_t site;
  std::string verb;
  std::size_t field;  ///< A float state or output, which holds each unit's argument.
  std::vector<std::function<float()>> scalars;
  std::vector<std::string> connection_fields;  ///< What the site must keep in order to obey.
};

/// What a process does about the messages of one type, or about one timer.
struct event_handler {
  enum class event { message, timer };

  event awaits;
  std::size_t index;  ///< Among the type's `message_types`, or its `timers`.
  // Either may be empty. For a timer there is no sender and no value.
  std::function<bool(unit, unit_ref sender, const std::byte* value)> accepts;
  std::function<void(unit, unit_ref sender, const std::byte* value)> hear;
};

struct process_definition {
  std::string name;
  std::vector<std::size_t> fresh;  ///< The inputs that the guard needs, and firing uses up.
  std::function<bool(unit)> condition;
  std::optional<std::vector<std::size_t>> reads;  ///< Sites. Unset means all.
  std::optional<std::vector<std::size_t>> posts;  ///< Output fields. Unset means all.
  std::vector<command_definition> commands;
  unit_loop body;
  std::vector<event_handler> handlers;
  /// Whether the guard needs an event for one of them, or else a packet for an actor.
  bool waits_for_an_event = false;
};

struct timer_definition {
  std::string name;
  std::uint64_t first_steps = 0;  ///< Unless 0, it is set to so many when its unit is made.
};

/// The members of one layer from `first` up to, but without, `end`.
struct address_range {
  layer_id layer{};
  std::uint32_t first = 0;
  std::uint32_t end = 0;

  static address_range only(unit_ref one) { return {one.layer, one.member, one.member + 1}; }
  auto operator<=>(const address_range&) const = default;
};

/// How the units of a block reach their messages and timers.
class mail_service {
public:
  virtual ~mail_service() = default;

  virtual void send(unit sender, std::span<const address_range> receivers, const element_type& type,
                    const void* value) = 0;
  /// Runs the handlers of the timers that are due, and then those of the messages that they accept.
  virtual void hear(unit receiver, const process_definition& process) = 0;
  virtual std::size_t messages_waiting(unit owner) const = 0;
  virtual layer_id layer_referred_to(std::size_t reference) const = 0;

  virtual void set_timer(unit owner, std::size_t timer, std::uint64_t steps) = 0;
  virtual void set_timer_in_seconds(unit owner, std::size_t timer, double seconds) = 0;
  virtual void cancel_timer(unit owner, std::size_t timer) = 0;
  virtual bool is_timer_set(unit owner, std::size_t timer) const = 0;
};

/// A parameter that takes a `series`.
struct series_definition {
  std::string key;
  real_rule rule;
};

/// What a spiking type adds.
struct spiking_definition {
  std::size_t spike_field = 0;
  /// Pairs of fields, of which the first must be below the second.
  std::vector<std::pair<std::size_t, std::size_t>> orderings;
  std::vector<std::uint32_t> spiked;  ///< In the last step, by index.
  bool is_stale = true;               ///< The host may have changed any field since then.
};

/// A number of a spiking type that has no meaning.
struct parameter_fault {
  std::size_t field;
  std::size_t index;  ///< Of the unit.
  std::string why;
};

/// From this number on, a member stands in for a unit that the same turn has asked to add.
constexpr std::uint32_t first_stand_in = 1U << 31U;

struct edit_request {
  unit_id requester;
  std::uint64_t tick;
  edit::any change;
};

/// What the runtime tells the object of a unit type about the block that it serves.
struct block_context {
  instruction_set loops = instruction_set::baseline;
  const network* net = nullptr;
  layer_id layer{};
  std::span<const std::uint32_t> members;
  randomness random{0, ""};
  std::uint64_t tick = 0;
  /// For a process that may never end to ask now and then. If the run is to stop, it throws.
  std::function<bool()> should_give_up;
  mail_service* mail = nullptr;  ///< Null unless the type `uses_mail`.
};

/// What the type declares. Handles point into these lists, so their entries never move.
struct unit_definition : block_context {
  std::vector<std::unique_ptr<field_definition>> fields;
  std::vector<std::unique_ptr<input_definition>> inputs;
  std::vector<std::unique_ptr<process_definition>> processes;
  std::vector<element_type> message_types;  ///< Those that it takes.
  std::vector<timer_definition> timers;
  /// The parameters that name the layers of its `addresses`. Empty for its own layer.
  std::vector<std::optional<setting>> layer_references;
  std::size_t mailbox_limit = 0;
  std::optional<spiking_definition> spiking;
  std::optional<series_definition> series;
  unit_loop on_create;
  unit_loop on_remove;
  std::function<void(unit, float temperature, float luck)> on_shake;
  std::function<bool(unit)> is_settled;
  std::function<bool(unit)> is_deterministic;
  bool draws_random_numbers = false;
  bool edits_the_net = false;
  /// Whether initial values count as fresh, so that guarded units in a cycle can start.
  bool starts_fresh = false;
  /// Each is then an object of its own, and its turn uses up whichever inputs are fresh.
  bool is_free_standing = false;
  bool may_send = false;
  bool must_stay_finite = true;
  /// A process whose numbers lie within records names here one that is not finite.
  std::string not_finite;
  /// A process adds those that it has done itself, which the cost model charges like multiply-adds.
  std::uint64_t own_operations = 0;
  /// With the index of the unit that asked, until the runtime takes them.
  std::vector<std::pair<std::size_t, edit::any>> requests;

  /// The field that stands for a layer: its first output that is a float, if it has one.
  std::optional<std::string> main_output() const;
  bool commands_site(std::size_t site) const;
  /// Requires a spiking type. `values_of(field)` gives a float field for each unit.
  std::optional<parameter_fault> find_fault(
      const std::function<std::span<const float>(std::size_t field)>& values_of) const;
  /// Returns its position among `message_types`.
  std::size_t take_messages_of(const element_type& type);

  bool has_mailbox_or_timer() const { return !message_types.empty() || !timers.empty(); }
  bool uses_mail() const { return may_send || has_mailbox_or_timer(); }
  /// Whether only a message or a timer can make a guard ready. Other turns are then passed over.
  bool is_event_driven() const;
  /// Whether a turn may do something new although the net's state is the same.
  bool is_restless() const {
    return draws_random_numbers || edits_the_net || uses_mail() || spiking;
  }
  bool can_settle() const;
};

}  // namespace ganglion
