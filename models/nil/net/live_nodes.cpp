#include "nil/net/live_nodes.hpp"

#include <fmt/format.h>

#include <ganglion/detail/memory.hpp>
#include <ganglion/detail/wording.hpp>

namespace ganglion::nil {

live_nodes::live_nodes(const program& whole) : list_(whole) {
  double cells = 0;
  for (const node_request& request : whole.nodes) {
    cells += static_cast<double>(
        node_memory::size_for(whole.functions[*whole.function_named(request.function)]));
  }
  constexpr double copies = 4;  // In the units and their sites, here, and on the way between.
  require_memory(copies * cells * sizeof(double), whole.origin->name,
                 "declare smaller arrays, or use fewer nodes");
  try {
    for (const node_request& request : whole.nodes) {
      list_.add(request, *whole.origin,
                [&](std::uint32_t node) { return states_.to_change(node); });
    }
  } catch (const run_error& error) {
    throw input_error(error.what());
  }
}

std::uint32_t live_nodes::node_numbered(std::int64_t number) const {
  if (number < 1 || number > std::ssize(list_.nodes())) {
    throw fault{fmt::format("there is no node {}; they are numbered from 1 to {}", number,
                            list_.nodes().size())};
  }
  if (list_.nodes()[number - 1].is_removed) {
    throw fault{fmt::format("node {} has been removed", number)};
  }
  return static_cast<std::uint32_t>(number - 1);
}

std::size_t live_nodes::vector_named(std::uint32_t node, std::string_view name) const {
  const function& type = *list_.nodes()[node].type;
  const auto found = std::ranges::find(type.parameters, name, &parameter::name);
  if (found == type.parameters.end()) {
    std::vector<std::string> names;
    std::ranges::transform(type.parameters, std::back_inserter(names), &parameter::name);
    throw fault{fmt::format("node {} ({}) has no vector {}; {}", node + 1, type.name, excerpt(name),
                            suggest(name, names))};
  }
  return found - type.parameters.begin();
}

std::uint32_t live_nodes::cell_of(std::uint32_t node, std::string_view vector,
                                  std::int64_t index) const {
  const nil::node& owner = list_.nodes()[node];
  const std::size_t which = vector_named(node, vector);
  const variable& cells = owner.type->parameters[which].cells;
  const std::uint32_t length = cells.has_spare_cells ? owner.lengths[which] : cells.size;
  if (index < 1 || index > length) {
    throw fault{fmt::format("{} of node {}", describe_bad_index(index, vector, length), node + 1)};
  }
  return cells.first + static_cast<std::uint32_t>(index) - 1;
}

double live_nodes::value_in(std::uint32_t node, std::uint32_t cell) {
  const nil::node& owner = list_.nodes()[node];
  const bool is_linked_input = cell < owner.type->slots && owner.links[cell] != no_link;
  return is_linked_input ? latest(owner.links[cell]).value : states_.to_read(node).cells()[cell];
}

void live_nodes::set_weight(std::uint32_t node, std::uint32_t cell, double value) {
  const nil::node& owner = list_.nodes()[node];
  if (cell < owner.links.size()) {
    throw fault{owner.type->name_of(cell) + " is no weight; `input` puts a value on a link"};
  }
  states_.to_change(node).cells()[cell] = value;
}

datum live_nodes::latest(link_id id) {
  datum newest = list_.at(id).state.given;
  for (const port writer : list_.at(id).writers) {
    const datum sent = states_.sent_from(writer);
    newest = sent.moment() > newest.moment() ? sent : newest;
  }
  return newest;
}

void live_nodes::input(link_id id, float value) {
  link_state& state = list_.at(id).state;
  if (state.feed_slot == no_feed_slot) {
    catch_up();
  }
  const std::uint64_t tick = states_.net().ticks() + backlog_.steps * backlog_.ticks_in_a_step;
  state.given = datum::at(moment_of_host(tick), std::isnan(value) ? NAN : value);
  state.got_at = std::min(state.got_at, state.given.moment() - 1);
  if (state.feed_slot == no_feed_slot) {
    return hand_over(id);
  }
  if (!std::exchange(state.is_pending, true)) {
    pending_.push_back(id);
  }
}

void live_nodes::hand_over(link_id id) {
  for (const port reader : list_.at(id).readers) {
    states_.to_change(reader.node).take(reader.cell, list_.at(id).state.given);
  }
}

std::optional<float> live_nodes::try_to_get(link_id id) {
  const datum newest = latest(id);
  link_state& state = list_.at(id).state;
  if (newest.moment() > state.got_at) {
    state.got_at = newest.moment();
    return newest.value;
  }
  return state.is_deleted ? std::optional(0.0F) : std::nullopt;
}

void live_nodes::start_reading(port reader) {
  const node_memory memory = states_.to_change(reader.node);
  memory.is_linked(reader.cell) = 1;
  memory.used(reader.cell) = static_cast<double>(moment_of_host(states_.net().ticks()) - 1);
  memory.take(reader.cell, list_.at(list_.nodes()[reader.node].links[reader.cell]).state.given);
  for (connection_ends& ends : list_.connections_to(reader)) {
    states_.request(edit::connect{std::move(ends), static_cast<float>(reader.cell)});
  }
}

void live_nodes::stop_reading(port reader) {
  for (connection_ends& ends : list_.connections_to(reader)) {
    states_.request(edit::disconnect{std::move(ends)});
  }
  list_.detach(reader);
  const node_memory memory = states_.to_change(reader.node);
  memory.is_linked(reader.cell) = memory.held(reader.cell) = memory.cells()[reader.cell] = 0;
}

void live_nodes::stop_writing(port writer) {
  link& wire = list_.at(list_.nodes()[writer.node].links[writer.cell]);
  for (const port reader : wire.readers) {
    states_.request(edit::disconnect{list_.connection_between(writer, reader)});
  }
  list_.detach(writer);
  if (wire.writers.empty()) {
    while (!wire.readers.empty()) {
      stop_reading(wire.readers.back());
    }
    wire.state.given = {};
    wire.state.is_deleted = true;
  }
}

void live_nodes::add(const node_request& request, const source& origin) {
  if (list_.nodes().size() >= nodes_max) {
    throw fault{fmt::format("a program may have up to {} nodes", with_commas(nodes_max))};
  }
  const std::uint32_t index =
      list_.add(request, origin, [&](std::uint32_t node) { return states_.to_change(node); });
  const node& added = list_.nodes()[index];
  states_.request(edit::add{added.unit.layer});
  for (std::uint32_t cell = 0; cell < added.links.size(); ++cell) {
    if (added.links[cell] != no_link && cell < added.type->slots) {
      start_reading({index, cell});
    } else if (added.links[cell] != no_link) {
      link& wire = list_.at(added.links[cell]);
      wire.state.is_deleted = false;
      for (const port reader : wire.readers) {
        if (reader.node != index) {
          states_.request(edit::connect{list_.connection_between({index, cell}, reader),
                                        static_cast<float>(reader.cell)});
        }
      }
    }
  }
}

void live_nodes::remove(std::uint32_t node) {
  nil::node& doomed = list_.nodes()[node];
  if (std::ranges::none_of(list_.nodes(), [&](const nil::node& other) {
        return !other.is_removed && &other != &doomed;
      })) {
    throw fault{"this is the last node, and a net needs one"};
  }
  for (std::uint32_t cell = 0; cell < doomed.links.size(); ++cell) {
    if (doomed.links[cell] != no_link) {
      cell < doomed.type->slots ? list_.detach({node, cell}) : stop_writing({node, cell});
    }
  }
  doomed.is_removed = true;
  states_.request(edit::remove{doomed.unit});
}

// Vectors that share the dimension grow with it.
void live_nodes::grow(std::uint32_t node, std::size_t vector) {
  nil::node& owner = list_.nodes()[node];
  const auto& parameters = owner.type->parameters;
  const std::vector<extent>& axes = parameters[vector].cells.axes;
  if (axes.size() > 1 || axes[0].name.empty()) {
    throw fault{excerpt(parameters[vector].name) + " has a fixed shape, so it cannot grow"};
  }
  std::vector<std::uint32_t> lengths = owner.lengths;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const variable& cells = parameters[index].cells;
    const bool shares = std::ranges::count(cells.axes, axes[0].name, &extent::name) > 0;
    if (shares && (cells.axes.size() > 1 || ++lengths[index] > cells.size)) {
      throw fault{fmt::format("{} of node {} is full at {}; declare it larger",
                              excerpt(parameters[index].name), node + 1,
                              counted(owner.lengths[index], "element"))};
    }
  }
  owner.lengths = std::move(lengths);
  ++states_.to_change(node).cells()[axes[0].cell];
}

void live_nodes::join(link_id id, std::uint32_t node, std::string_view vector,
                      std::optional<std::int64_t> index) {
  const nil::node& owner = list_.nodes()[node];
  const std::size_t which = vector_named(node, vector);
  const variable& cells = owner.type->parameters[which].cells;
  const std::int64_t end = owner.lengths[which] + 1;
  if (cells.role != role::input) {
    throw fault{excerpt(vector) + " is no input vector"};
  }
  if (list_.at(id).state.is_deleted) {
    throw fault{"the link " + list_.at(id).name +
                " has been deleted; first add a node that writes it"};
  }
  const std::int64_t place = index.value_or(end);
  if (place < 1 || place > end ||
      (place < end && owner.links[cells.first + place - 1] != no_link)) {
    throw fault{fmt::format("{}[{}] is no free place; give {}[{}], or one whose link is deleted",
                            vector, place, vector, end)};
  }
  if (place == end) {
    grow(node, which);
  }
  const port reader{node, cells.first + static_cast<std::uint32_t>(place) - 1};
  list_.attach(id, reader);
  start_reading(reader);
}

void live_nodes::cut_at_reader(link_id id, std::uint32_t node) {
  if (std::ranges::count(list_.at(id).readers, node, &port::node) == 0) {
    throw fault{fmt::format("node {} does not read {}", node + 1, list_.at(id).name)};
  }
  for (const port reader : std::vector(list_.at(id).readers)) {
    if (reader.node == node) {
      stop_reading(reader);
    }
  }
}

void live_nodes::cut_at_writer(link_id id, std::uint32_t node) {
  if (std::ranges::count(list_.at(id).writers, node, &port::node) == 0) {
    throw fault{
        fmt::format("node {0} does not write {1}; to cut it where it is read, write {1}(,nde[{0}])",
                    node + 1, list_.at(id).name)};
  }
  for (const port writer : std::vector(list_.at(id).writers)) {
    if (writer.node == node) {
      stop_writing(writer);
    }
  }
}

void live_nodes::reset() {
  settle();
  for (std::uint32_t index = 0; index < list_.nodes().size(); ++index) {
    const node_memory memory = states_.to_change(index);
    const function& type = *list_.nodes()[index].type;
    for (const auto& [name, cells] : type.names.variables) {
      if (cells.role != role::weight && cells.role != role::dimension) {
        std::ranges::fill(memory.cells().subspan(cells.first, cells.size), 0);
      }
    }
    // Nothing that was sent so far can get into the slots again.
    for (std::uint32_t slot = 0; slot < type.slots; ++slot) {
      memory.used(slot) = memory.held(slot) =
          static_cast<double>(moment_of_host(states_.net().ticks())) - 0.5;
    }
    memory.is_clamped() = 0;
  }
  for (link& each : list_.links()) {
    each.state.given = {};
  }
  states_.net().reset();
  states_.flush();
  states_.forget();
}

void live_nodes::settle() {
  for (const link_id id : std::exchange(pending_, {})) {
    hand_over(id);
    list_.at(id).state.is_pending = false;
  }
  states_.flush();
  states_.forget();
}

std::uint64_t live_nodes::run(plan step, std::uint64_t steps) {
  if (step.timing.clock == clock_kind::free) {
    settle();
  }
  states_.flush();
  states_.forget();
  if (!pending_.empty()) {
    step.feeders = {feeder::of<datum>(*list_.feed(), [&](std::uint64_t, std::span<datum> slots) {
      std::ranges::transform(list_.fed_links(), slots.begin(),
                             [&](link_id id) { return list_.at(id).state.given; });
    })};
  }
  host& net = states_.net();
  net.repeat(step, steps);
  if (net.has_stopped()) {
    throw reached_last_step("the program has stopped");
  }
  clear_pending();
  return net.last_updates();
}

void live_nodes::clear_pending() {
  for (const link_id id : pending_) {
    list_.at(id).state.is_pending = false;
  }
  pending_.clear();
}

bool live_nodes::try_to_put_off(const std::function<plan()>& make_step, std::uint64_t steps) {
  constexpr std::size_t feed_values_max = 1U << 14U;
  if (pending_.empty() || states_.net().may_pause()) {
    return false;
  }
  if (backlog_.steps == 0) {
    states_.flush();
    states_.forget();
    backlog_ = {
        make_step(), 0, steps,
        static_cast<std::uint64_t>(std::ranges::count(list_.nodes(), false, &node::is_removed))};
  }
  backlog_.steps += steps;
  for (const link_id id : list_.fed_links()) {
    backlog_.feeds.push_back(list_.at(id).state.given);
  }
  clear_pending();
  if (backlog_.feeds.size() >= feed_values_max) {
    catch_up();
  }
  return true;
}

void live_nodes::catch_up() {
  if (backlog_.steps == 0) {
    return;
  }
  backlog due = std::exchange(backlog_, {});
  due.step.feeders = {feeder::of<datum>(*list_.feed(), [&](std::uint64_t step,
                                                           std::span<datum> slots) {
    std::copy_n(&due.feeds[step / due.steps_in_a_call * slots.size()], slots.size(), slots.begin());
  })};
  states_.net().repeat(due.step, due.steps);
}

void live_nodes::remember(memo& notes) {
  list_.remember(notes);
  pending_.clear();
  for (std::size_t index = 0; index < list_.links().size(); ++index) {
    if (list_.links()[index].state.is_pending) {
      pending_.push_back(id_at<link_id>(index));
    }
  }
}

}  // namespace ganglion::nil
