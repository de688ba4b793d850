#pragma once

// What the host asks of units and sites between steps, and what comes back.

#include <map>

#include <ganglion/detail/events.hpp>
#include <ganglion/field_values.hpp>

#include "network/program.hpp"
#include "population/counters.hpp"

namespace ganglion {

/// One of a layer's fields: a declared one, or one that the runtime keeps for it.
struct field_address {
  enum class kind {
    column,
    connections,
    site_values,
    posted_stamps,
    used_stamps,
    fire_counts,
    clamps,
    leads,
    timers,
    // Rows of bytes, whose lengths change.
    mailboxes,
    spikes,
    post_spikes
  };

  layer_id layer;
  kind what;
  std::size_t index = 0;  ///< Of the field or the input.
  std::size_t connection_field = 0;
  std::optional<std::size_t> bundle;  ///< If set, the connections of this one of a site's alone.
  /// For connections: the members whose rows are meant. An assignment's rows start at the first.
  index_range members{0, SIZE_MAX};
};

/// The weights of one projection.
field_address weights_of(const schema& net, projection_id id);

namespace query {

struct hash {
  hash_scope scope;
};
struct gather {
  field_address field;
};
struct assign {
  field_address field;
  std::shared_ptr<const field_values> values;
};
/// Gives some units one value each, for the whole of their rows.
struct fill {
  using values_by_member = std::map<std::uint32_t, std::vector<std::byte>>;

  field_address field;
  std::shared_ptr<const values_by_member> values;

  /// Calls `visit(index, value)` for each that is among a block's `members`.
  template <class Visit>
  void for_each_among(std::span<const std::uint32_t> members, Visit visit) const {
    for (auto each = values->lower_bound(members.front());
         each != values->end() && each->first <= members.back(); ++each) {
      if (const auto found = std::ranges::lower_bound(members, each->first);
          *found == each->first) {
        visit(found - members.begin(), each->second.data());
      }
    }
  }
};

/// Copies a column of one lane to or from memory that the host lends, with a value for each member.
struct copy {
  copy() = default;
  copy(field_address column, std::byte* to, const std::byte* from)
      : field(column), target(to), source(from) {}

  field_address field;
  std::byte* target = nullptr;
  const std::byte* source = nullptr;
};

struct set_lanes {
  std::size_t lanes;
};
/// Why did units not fire in their last turn?
struct waits {};

/// Is a weight or a property not finite? Outputs are looked at in every turn.
struct finiteness {};

struct reset {};
struct shake {
  float temperature;
  std::uint64_t number;  ///< Tells its random numbers from those of other shakes.
};
/// Runs the removal hooks of these units. It also collects the edits that any hook has asked for.
struct retire {
  std::shared_ptr<const std::set<unit_ref>> units;
};

/// Follow the edits that the `model_context` has just taken.
struct rewire {};

/// The spikes that units were given at their creation.
struct first_spikes {};

/// Takes the counts of synaptic events and late spikes, which start again from 0.
struct event_counts {};

using any = std::variant<first_spikes, event_counts, hash, gather, assign, fill, set_lanes, waits,
                         finiteness, reset, shake, retire, rewire, copy>;

}  // namespace query

/// One block's rows of a field.
struct field_piece {
  std::vector<std::uint32_t> members;
  std::vector<std::size_t> row_ends;  ///< In bytes.
  std::vector<std::byte> bytes;

  void append(const field_piece& other) {
    members.insert(members.end(), other.members.begin(), other.members.end());
    for (const std::size_t end : other.row_ends) {
      row_ends.push_back(bytes.size() + end);
    }
    bytes.insert(bytes.end(), other.bytes.begin(), other.bytes.end());
  }

  /// `append_row(index, bytes)` adds the row of the block's unit at `index`.
  template <class AppendRow>
  static field_piece of(std::span<const std::uint32_t> members, AppendRow append_row,
                        std::size_t bytes_expected = 0) {
    field_piece piece{{members.begin(), members.end()}};
    piece.bytes.reserve(bytes_expected);
    for (std::size_t index = 0; index < members.size(); ++index) {
      append_row(index, piece.bytes);
      piece.row_ends.push_back(piece.bytes.size());
    }
    return piece;
  }
};

/// Why a unit did not fire.
struct unit_wait {
  unit_ref unit;
  std::string description;
  bool has_messages = false;  ///< That it does not take.

  /// Within a layer, one that has such messages has the most to tell.
  auto rank() const { return std::tuple(unit.layer, !has_messages, unit.member); }
};

/// A value that is no longer finite. The least of them is the same on every machine.
struct divergence {
  std::uint64_t tick;
  layer_id layer;
  std::string what;

  auto operator<=>(const divergence&) const = default;
};

inline void keep_first(std::optional<divergence>& first, std::optional<divergence> other) {
  if (other && (!first || *other < *first)) {
    first = std::move(other);
  }
}

template <class T>
void move_append(std::vector<T>& to, std::vector<T>& from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
  from.clear();
}

/// Of a spiking net's synapses, in steps.
struct delay_range {
  std::uint32_t least = delay_steps_max;
  std::uint32_t longest = 0;

  void include(const delay_range& other) {
    least = std::min(least, other.least);
    longest = std::max(longest, other.longest);
  }
};

/// Merging is exact, and the host sorts the lists, so the order of merges never shows.
struct query_answer {
  std::uint64_t hash = 0;  ///< The sum of a hash for each unit and field.
  std::vector<field_piece> pieces;
  std::vector<unit_wait> waits;
  std::vector<edit_request> requests;
  std::optional<divergence> diverged;
  std::vector<spike_event> spikes;
  std::uint64_t synaptic_events = 0;
  std::uint64_t late_spikes = 0;
  delay_range delays;

  void merge(query_answer&& other);
};

/// The part of a hash that a field adds, whichever block holds which of its rows.
class field_hasher {
public:
  field_hasher(const field_address& field, element_type element);

  std::uint64_t of_floats(std::span<const std::uint32_t> members, std::size_t lane,
                          const float* values, const kernel_set& kernels) const;
  /// Makes `row` canonical, and hashes it.
  std::uint64_t of_row(std::uint32_t member, std::span<std::byte> row) const;

private:
  std::uint64_t key_;
  element_type element_;
};

/// A record that the runtime keeps for each unit, as a field's rows.
field_piece gather_counters(const counters& record, std::span<const std::uint32_t> members);
void assign_counters(counters& record, std::span<const std::uint32_t> members,
                     const field_values& values);

/// Fills `values` from the front of a row of bytes. Throws `run_error` if that is too short.
template <class Plain, std::size_t Count>
void take_front(std::span<const std::byte>& row, std::span<Plain, Count> values) {
  if (row.size() < values.size_bytes()) {
    throw run_error("a saved row of spikes is cut short");
  }
  std::copy_n(row.begin(), values.size_bytes(), std::as_writable_bytes(values).begin());
  row = row.subspan(values.size_bytes());
}

/// The row of `member`, in a field of bytes.
inline std::span<const std::byte> row_of(const field_values& bytes, std::uint32_t member) {
  return std::span(bytes.bytes)
      .first(bytes.row_starts[member + 1])
      .subspan(bytes.row_starts[member]);
}

/// The row of `member`. Throws `run_error` unless it holds `count` values.
const std::byte* assigned_row(const field_values& values, std::uint32_t member, std::size_t count,
                              std::size_t first_member = 0);

}  // namespace ganglion
