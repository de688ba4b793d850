#pragma once

#include <functional>
#include <ranges>

#include <ganglion/memo.hpp>
#include <ganglion/network.hpp>
#include <ganglion/timing.hpp>

namespace ganglion {

/// Gives a layer's units a turn, in which they may run the named process, or any if none is named.
struct turn {
  layer_id layer;
  std::string process;
};

using phase = std::vector<turn>;

// Callbacks run on the thread that called `host::repeat`. Their `step` counts from 0 in that call.

/// Supplies a feed's values for each step, lane after lane. It is called some steps ahead.
struct feeder {
  channel_id channel;
  element_type element;
  std::function<void(std::uint64_t step, std::span<std::byte>)> fill;
  /// Used in place of `fill`, if it is set.
  std::function<std::span<const std::byte>(std::uint64_t step, std::size_t lane)> find_row;

  template <plain_value T, class Fill>
  static feeder of(channel_id channel, Fill fill) {
    return {channel, element_of<T>(),
            [fill = std::move(fill)](std::uint64_t step, std::span<std::byte> bytes) {
              fill(step, std::span(reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)));
            }};
  }

  /// For values that already lie in a table. `find(step, lane)` returns a span of them, and may
  /// depend only on its arguments. Other threads copy the rows while the net runs, so the table
  /// must stay unchanged until `host::repeat` returns.
  template <plain_value T, class Find>
  requires std::ranges::borrowed_range<std::invoke_result_t<Find, std::uint64_t, std::size_t>>
  static feeder of_rows(channel_id channel, Find find) {
    return {.channel = channel,
            .element = element_of<T>(),
            .find_row = [find = std::move(find)](std::uint64_t step, std::size_t lane) {
              return std::as_bytes(std::span<const T>(find(step, lane)));
            }};
  }
};

/// Hears each result of a reduction, a value for each lane, in the order of their ticks.
struct watcher {
  channel_id channel;
  element_type element;
  std::function<void(std::uint64_t step, std::span<const std::byte>)> hear;

  template <plain_value T, class Hear>
  static watcher of(channel_id channel, Hear hear) {
    return {channel, element_of<T>(),
            [hear = std::move(hear)](std::uint64_t step, std::span<const std::byte> bytes) {
              hear(step,
                   std::span(reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)));
            }};
  }
};

/// What happens in one step. The PEs run it by themselves, as far ahead as the host allows.
struct plan {
  std::vector<phase> phases;
  /// The free clock takes one phase, and no feeder, watcher, callback, reduction or edit.
  ganglion::timing timing;
  std::vector<feeder> feeders;
  std::vector<watcher> watchers;
  /// If set, hears a hash of the net's state before the first step and after each.
  std::function<void(std::uint64_t hash)> on_state;
  /// If set, it is asked after each step whether to stop. The PEs wait for it, so it may use the
  /// host to look at the net.
  std::function<bool()> until;
  /// If set, its packets are traffic, but its steps and updates are not counted as the run's.
  bool is_preparation = false;
  /// If set, lists what the callbacks keep from step to step, for checkpoints.
  std::function<void(memo&)> remember;
  /// If set, a step in which no guard is ready is no deadlock. See `host::last_updates`.
  bool may_rest = false;
};

/// A step in which each of the net's units has one turn.
plan update_all(const network& net, timing how = {});

/// What a plan's unit types imply.
struct plan_traits {
  /// The state after a step depends only on the state before it, and on a serial order.
  bool is_deterministic = true;
  /// Some type says itself when its units count as settled.
  bool judges_settling = false;
};

}  // namespace ganglion
