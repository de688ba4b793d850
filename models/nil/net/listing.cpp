#include "nil/net/listing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>

#include "answers.hpp"

namespace ganglion::nil {

namespace {

std::string name_of(live_nodes& net, link_id id) {
  return id == no_link ? "-" : net.list().at(id).name;
}

template <class Describe>
std::vector<std::string> describe_elements(live_nodes& net, std::uint32_t node, std::size_t vector,
                                           Describe describe) {
  const nil::node& owner = net.list().nodes()[node];
  std::vector<std::string> parts;
  parts.reserve(owner.lengths[vector]);
  for (std::uint32_t index = 0; index < owner.lengths[vector]; ++index) {
    parts.push_back(describe(owner.type->parameters[vector].cells.first + index));
  }
  return parts;
}

std::string list_vectors(live_nodes& net, std::uint32_t node, role use) {
  const nil::node& owner = net.list().nodes()[node];
  const auto describe = [&](std::uint32_t cell) {
    return use == role::weight ? fmt::format("{}", static_cast<float>(net.value_in(node, cell)))
                               : name_of(net, owner.links[cell]);
  };
  std::vector<std::string> lists;
  for (std::size_t vector = 0; vector < owner.lengths.size(); ++vector) {
    if (owner.type->parameters[vector].cells.role == use) {
      lists.push_back(
          fmt::format("[{}]", fmt::join(describe_elements(net, node, vector, describe), ", ")));
    }
  }
  return fmt::format("{}", fmt::join(lists, ", "));
}

/// The slots of a guard that have links.
std::vector<std::uint32_t> linked_slots(live_nodes& net, std::uint32_t node,
                                        const guarded_process& process) {
  const nil::node& owner = net.list().nodes()[node];
  const node_memory memory = net.states().to_read(node);
  operands stack;
  std::vector<std::uint32_t> slots;
  for (const guarded_range& range : process.guard) {
    for (auto [slot, end] = owner.type->slots_of(range, memory.cells(), stack); slot < end;
         ++slot) {
      if (owner.links[slot] != no_link) {
        slots.push_back(slot);
      }
    }
  }
  return slots;
}

std::vector<link_id> links_lacking(live_nodes& net, std::uint32_t node,
                                   const guarded_process& process) {
  const nil::node& owner = net.list().nodes()[node];
  std::vector<link_id> lacking;
  for (const std::uint32_t slot : linked_slots(net, node, process)) {
    if (!net.states().to_read(node).is_fresh(slot, net.latest(owner.links[slot]))) {
      lacking.push_back(owner.links[slot]);
    }
  }
  return lacking;
}

/// Those of the process, and of the others whose guards it may change.
std::vector<link_id> links_sent_after(const node& sender, const guarded_process& fired) {
  std::vector<link_id> links;
  for (const guarded_process& process : sender.type->processes) {
    for (const parameter& vector : sender.type->parameters) {
      if ((&process == &fired || process.has_moving_guard) && vector.cells.role == role::output &&
          process.outputs.contains(vector.cells.first)) {
        std::ranges::copy(std::span(sender.links).subspan(vector.cells.first, vector.cells.size),
                          std::back_inserter(links));
      }
    }
  }
  return links;
}

std::string describe_lack(live_nodes& net, const std::vector<link_id>& lacking) {
  constexpr std::size_t shown_max = 6;
  std::vector<std::string> names;
  for (const link_id id : std::span(lacking).first(std::min(lacking.size(), shown_max))) {
    names.push_back(name_of(net, id));
  }
  if (lacking.size() > shown_max) {
    names.push_back(fmt::format("{} more", lacking.size() - shown_max));
  }
  return lacking.empty() ? "any link" : fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

std::vector<std::string> list_nodes(live_nodes& net) {
  std::vector<std::string> lines;
  for (std::uint32_t node = 0; node < net.list().nodes().size(); ++node) {
    if (const nil::node& each = net.list().nodes()[node]; !each.is_removed) {
      const std::string weights = list_vectors(net, node, role::weight);
      lines.push_back(fmt::format("nde[{}]  {}({}{}{}) -> ({})", node + 1, each.type->name,
                                  list_vectors(net, node, role::input),
                                  weights.empty() ? "" : " : ", weights,
                                  list_vectors(net, node, role::output)));
    }
  }
  return lines;
}

std::vector<std::string> describe_status(live_nodes& net, std::uint32_t node) {
  const nil::node& owner = net.list().nodes()[node];
  const node_memory memory = net.states().to_read(node);
  const auto describe = [&](std::uint32_t cell) {
    std::string text = fmt::format("{:.6f}", net.value_in(node, cell));
    if (cell < owner.links.size()) {
      const link_id id = owner.links[cell];
      const bool is_fresh =
          cell < owner.type->slots && id != no_link && memory.is_fresh(cell, net.latest(id));
      text += fmt::format(" ({}{})", name_of(net, id), is_fresh ? ", fresh" : "");
    }
    return text;
  };
  std::vector<std::string> lines{fmt::format("nde[{}]  {}{}", node + 1, owner.type->name,
                                             memory.is_clamped() != 0 ? ", clamped" : "")};
  for (std::size_t vector = 0; vector < owner.lengths.size(); ++vector) {
    lines.push_back(fmt::format("  {} = {}", owner.type->parameters[vector].name,
                                fmt::join(describe_elements(net, node, vector, describe), ", ")));
  }
  return lines;
}

// A process that may fire is taken to send all that it may assign, so this errs only toward yes.
bool may_be_sent(live_nodes& net, link_id awaited) {
  struct blocked_process {
    std::uint32_t node;
    const guarded_process* process;
    std::size_t links_lacking;
  };
  std::vector<blocked_process> blocked;
  std::map<link_id, std::vector<std::size_t>> waiting_for;
  std::vector<std::size_t> may_fire;
  for (std::uint32_t node = 0; node < net.list().nodes().size(); ++node) {
    const nil::node& each = net.list().nodes()[node];
    if (each.is_removed || net.states().to_read(node).is_clamped() != 0) {
      continue;
    }
    for (const guarded_process& process : each.type->processes) {
      const std::vector<link_id> lacking = links_lacking(net, node, process);
      for (const link_id id : lacking) {
        waiting_for[id].push_back(blocked.size());
      }
      if (lacking.empty() && (process.guard.empty() || !linked_slots(net, node, process).empty())) {
        may_fire.push_back(blocked.size());
      }
      blocked.push_back({node, &process, lacking.size()});
    }
  }
  std::set<link_id> sent;
  while (!may_fire.empty()) {
    const blocked_process firing = blocked[may_fire.back()];
    may_fire.pop_back();
    for (const link_id id : links_sent_after(net.list().nodes()[firing.node], *firing.process)) {
      sent.insert(id);
      for (const std::size_t index : std::exchange(waiting_for[id], {})) {
        if (--blocked[index].links_lacking == 0) {
          may_fire.push_back(index);
        }
      }
    }
  }
  return sent.contains(awaited);
}

std::vector<std::string> explain_waiting(live_nodes& net, link_id awaited) {
  if (net.list().at(awaited).writers.empty()) {
    return {"no node writes " + name_of(net, awaited)};
  }
  std::vector<std::string> lines;
  std::set<std::uint32_t> seen;
  for (std::deque<link_id> queue{awaited}; !queue.empty(); queue.pop_front()) {
    for (const port writer : net.list().at(queue.front()).writers) {
      if (!seen.insert(writer.node).second) {
        continue;
      }
      const function& type = *net.list().nodes()[writer.node].type;
      std::vector<std::string> reasons;
      for (const guarded_process& process : type.processes) {
        const std::vector<link_id> lacking = links_lacking(net, writer.node, process);
        reasons.push_back(
            fmt::format("{} for {}", describe_lack(net, lacking), process.guard_text));
        queue.insert(queue.end(), lacking.begin(), lacking.end());
      }
      const bool is_clamped = net.states().to_read(writer.node).is_clamped() != 0;
      lines.push_back(fmt::format(
          "node {} ({}) {}", writer.node + 1, type.name,
          is_clamped ? "is clamped" : fmt::format("lacks {}", fmt::join(reasons, ", or "))));
    }
  }
  return lines;
}

named_table tabulate_weights(live_nodes& net) {
  named_table table{"weights", {"node", "function", "vector", "index", "value"}};
  for (std::uint32_t node = 0; node < net.list().nodes().size(); ++node) {
    const nil::node& owner = net.list().nodes()[node];
    for (std::size_t vector = 0; !owner.is_removed && vector < owner.lengths.size(); ++vector) {
      const parameter& each = owner.type->parameters[vector];
      for (std::uint32_t index = 0;
           each.cells.role == role::weight && index < owner.lengths[vector]; ++index) {
        table.rows.push_back(
            {std::int64_t{node + 1}, owner.type->name, each.name, std::int64_t{index + 1},
             as_written(static_cast<float>(net.value_in(node, each.cells.first + index)))});
      }
    }
  }
  return table;
}

}  // namespace ganglion::nil
