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
  bool is_fresh = false;  ///< Set by the runtime before the turn of a free-standing actor.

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

struct process_definition {
  std::string name;
  std::vector<std::size_t> fresh;  ///< The inputs that the guard needs, and firing uses up.
  std::function<bool(unit)> condition;
  std::optional<std::vector<std::size_t>> reads;  ///< Sites. Unset means all.
  std::optional<std::vector<std::size_t>> posts;  ///< Output fields. Unset means all.
  std::vector<command_definition> commands;
  unit_loop body;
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
};

/// What the type declares. Handles point into these lists, so their entries never move.
struct unit_definition : block_context {
  std::vector<std::unique_ptr<field_definition>> fields;
  std::vector<std::unique_ptr<input_definition>> inputs;
  std::vector<std::unique_ptr<process_definition>> processes;
  unit_loop on_create;
  unit_loop on_remove;
  std::function<void(unit, float temperature, float luck)> on_shake;
  std::function<bool(unit)> is_settled;
  bool draws_random_numbers = false;
  bool edits_the_net = false;
  /// Whether initial values count as fresh, so that guarded units in a cycle can start.
  bool starts_fresh = false;
  /// Each is then a CAF actor at both grains, and its turn uses up whichever inputs are fresh.
  bool is_free_standing = false;
  bool must_stay_finite = true;
  /// A process whose numbers lie within records names here one that is not finite.
  std::string not_finite;
  /// With the index of the unit that asked, until the runtime takes them.
  std::vector<std::pair<std::size_t, edit::any>> requests;

  /// The field that stands for a layer: its first output that is a float, if it has one.
  std::optional<std::string> main_output() const;
  bool commands_site(std::size_t site) const;
  /// Whether a turn may do something new although the net's state is the same.
  bool is_restless() const { return draws_random_numbers || edits_the_net || is_free_standing; }
  bool can_settle() const { return is_settled || !is_restless(); }
};

}  // namespace ganglion
