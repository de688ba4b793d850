#include <ganglion/control.hpp>

#include <fmt/format.h>

#include <cstring>
#include <unordered_map>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>

#include "simulation/simulation_parts.hpp"

namespace ganglion {

namespace {

/// Remembers when recent states were last seen.
class state_history {
public:
  /// Returns the steps since this state was last seen, or 0.
  std::uint64_t note(std::uint64_t hash) {
    ++now_;
    std::uint64_t last = now_;
    for (const generation* states : {&older_, &recent_}) {
      const auto found = states->find(hash);
      last = found != states->end() ? found->second : last;
    }
    if (recent_.size() >= period_max) {
      older_ = std::exchange(recent_, {});
    }
    recent_[hash] = now_;
    return now_ - last;
  }

  /// Notes a state, and says what the net has come to. `before` is what it had come to.
  relaxation judge(std::uint64_t hash, bool can_cycle, const relaxation& before) {
    const std::uint64_t period = note(hash);
    if (period == 0 || (period > 1 && !can_cycle)) {
      return {};
    }
    const relaxation found{period == 1 ? course::fixpoint : course::cycle, period > 1 ? period : 0,
                           now_ - 1 - period};
    return before.course == course::moving ? found : before;
  }

  /// For a step whose state says nothing of those after it.
  void skip() {
    ++now_;
    recent_.clear();
    older_.clear();
  }

  void remember(memo& notes) {
    notes("states.count", now_);
    remember(notes, "states.recent", recent_);
    remember(notes, "states.older", older_);
  }

private:
  using generation = std::unordered_map<std::uint64_t, std::uint64_t>;

  static void remember(memo& notes, std::string_view name, generation& states) {
    std::vector<std::array<std::uint64_t, 2>> pairs;
    for (const auto& [hash, moment] : states) {
      pairs.push_back({hash, moment});
    }
    std::ranges::sort(pairs);
    notes(name, pairs);
    states.clear();
    for (const auto& [hash, moment] : pairs) {
      states[hash] = moment;
    }
  }

  std::uint64_t now_ = 0;
  generation recent_;
  generation older_;
};

}  // namespace

void fill_rows(host& net, layer_id layer, std::string_view field,
               std::span<const std::uint32_t> members, const field_values& values) {
  if (net.takes_changes()) {
    net.parts_->net.fill(layer, field, members, values);
  }
}

relaxation relax(host& net, plan step, std::uint64_t steps, until end) {
  const plan_traits traits = net.traits(step);
  const bool is_hashed = traits.is_deterministic && step.timing.clock != clock_kind::free;
  // The bound may be raised on the way.
  const auto trusts_hashes = [&] {
    return is_hashed && !net.in_force(step.timing).lets_units_run_ahead();
  };
  const auto is_settled = [&] {
    return step.feeders.empty() && (!trusts_hashes() || traits.judges_settling) &&
           net.is_settled(step);
  };
  relaxation found;
  state_history history;
  if (is_hashed) {
    step.on_state = [&, can_cycle = step.timing.mode != mode::random_serial](std::uint64_t hash) {
      if (trusts_hashes()) {
        found = history.judge(hash, can_cycle, found);
      } else {
        found = {};
        history.skip();
      }
    };
  }
  std::uint64_t done = 0;
  if (end == until::fixpoint) {
    step.until = [&, callers = std::move(step.until)] {
      ++done;
      if (found.course == course::moving && is_settled()) {
        found = {course::fixpoint, 0, done};
      }
      return (callers && callers()) || found.course != course::moving;
    };
  }
  step.remember = [&, callers = std::move(step.remember)](memo& notes) {
    found.remember(notes);
    history.remember(notes);
    notes("relaxation.checks", done);
    if (callers) {
      callers(notes);
    }
  };
  net.repeat(step, steps);
  if (done == 0 && found.course == course::moving && is_settled()) {
    found = {course::fixpoint};
  }
  return found;
}

void clamp(host& net, layer_id layer, std::span<const std::uint32_t> members) {
  fill_rows(net, layer, ":clamped", members,
            field_values::of(std::vector<std::uint64_t>(members.size(), 1)));
}

void set_field(host& net, layer_id layer, std::span<const std::uint32_t> members,
               std::string_view field, std::span<const float> values) {
  if (values.size() != members.size()) {
    throw input_error(
        fmt::format("{} for {}", counted(values.size(), "value"), counted(members.size(), "unit")));
  }
  fill_rows(net, layer, field, members,
            field_values::of(std::vector(values.begin(), values.end())));
}

void clamp(host& net, layer_id layer, std::span<const std::uint32_t> members,
           std::string_view field, std::span<const float> values) {
  set_field(net, layer, members, field, values);
  clamp(net, layer, members);
}

void release(host& net, layer_id layer, std::span<const std::uint32_t> members) {
  fill_rows(net, layer, ":clamped", members,
            field_values::of(std::vector<std::uint64_t>(members.size(), 0)));
}

}  // namespace ganglion
