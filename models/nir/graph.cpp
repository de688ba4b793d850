#include "nir/graph.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <ganglion/detail/wording.hpp>

namespace ganglion::nir {

namespace {

constexpr std::size_t nodes_max = 4000;

/// By `kind`.
const std::vector<std::string> type_names{
    "Input",  "Output", "",          "Flatten",   "Affine", "Linear",    "Scale",
    "Conv1d", "Conv2d", "SumPool2d", "AvgPool2d", "Delay",  "Threshold", "I",
    "IF",     "LI",     "LIF",       "CubaLI",    "CubaLIF"};

[[noreturn]] void refuse_node(std::string_view name, std::string_view why) {
  throw input_error(
      fmt::format("{}: {}", name.empty() ? "the graph" : "node " + excerpt(name), why));
}

const hdf5_item& member_of(const hdf5_item& group, std::string_view field, std::string_view name) {
  const hdf5_item* found = group.find(field);
  if (!group.fault.empty()) {
    refuse_node(name, group.fault);
  }
  if (found == nullptr || !found->fault.empty()) {
    refuse_node(name, found == nullptr ? fmt::format("it has no {}", field)
                                       : fmt::format("{}: {}", field, found->fault));
  }
  return *found;
}

const std::string& type_of(const hdf5_item& group, std::string_view name) {
  const hdf5_item& type = member_of(group, "type", name);
  if (type.texts.size() != 1) {
    refuse_node(name, "its type is no text");
  }
  return type.texts.front();
}

class graph_reader {
public:
  /// `name` is empty for the outermost.
  void add_graph(const hdf5_item& group, const std::string& name) {
    const std::string prefix = name.empty() ? "" : name + '.';
    ports own;
    for (const hdf5_item& member : member_of(group, "nodes", name).members) {
      const std::string full = prefix + member.name;
      const std::string& type = type_of(member, full);
      if (type == "NIRGraph") {
        add_graph(member, full);
        continue;
      }
      const kind found = add_node(member, full, type, !name.empty());
      if (found == kind::input || found == kind::output) {
        (found == kind::input ? own.inputs : own.outputs).push_back(full);
      }
    }
    const hdf5_item& edges = member_of(group, "edges", name);
    if (!edges.numbers.empty() ||
        (!edges.texts.empty() && edges.shape != shape{edges.texts.size() / 2, 2})) {
      refuse_node(name, "its edges are no pairs of names");
    }
    for (std::size_t at = 0; at < edges.texts.size(); at += 2) {
      const std::string from = prefix + edges.texts[at];
      const std::string to = prefix + edges.texts[at + 1];
      const auto end_at = [&](const std::string& end, bool is_source) {
        return resolve(end, is_source,
                       fmt::format("the edge from {} to {}", excerpt(from), excerpt(to)));
      };
      if (!edges_.emplace(end_at(from, true), end_at(to, false)).second) {
        refuse_node(to, fmt::format("the edge from {} is given twice", excerpt(from)));
      }
    }
    graphs_[name] = std::move(own);
  }

  std::vector<node> finish() {
    if (graphs_[""].inputs.empty() || graphs_[""].outputs.empty()) {
      refuse_node("", "it needs an Input node and an Output node");
    }
    std::vector<node> all;
    all.reserve(nodes_.size());
    for (auto& entry : nodes_) {
      all.push_back(std::move(entry.second));
    }
    const auto position = [&](const std::string& name) -> std::size_t {
      return std::ranges::lower_bound(all, name, {}, &node::name) - all.begin();
    };
    for (const auto& [from, to] : edges_) {
      node& target = all[position(to)];
      if (target.kind == kind::input) {
        target.refuse(fmt::format("an Input takes no edge, but has one from {}", excerpt(from)));
      }
      target.sources.push_back(position(from));
    }
    return all;
  }

private:
  struct ports {
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
  };

  kind add_node(const hdf5_item& fields, const std::string& name, const std::string& type,
                bool is_nested) {
    const auto known = std::ranges::find(type_names, type);
    if (type.empty() || known == type_names.end()) {
      std::vector<std::string> choices = type_names;
      std::erase(choices, "");
      refuse_node(name, fmt::format("its type {} is not known; the types are {}", excerpt(type),
                                    fmt::join(choices, ", ")));
    }
    const auto found = static_cast<kind>(known - type_names.begin());
    const bool is_port = found == kind::input || found == kind::output;
    if (!nodes_.emplace(name, node{name, is_nested && is_port ? kind::pass : found, &fields})
             .second) {
      refuse_node(name, "two nodes have this name");
    }
    if (nodes_.size() > nodes_max) {
      refuse_node("", fmt::format("it may have up to {} nodes", with_commas(nodes_max)));
    }
    return found;
  }

  /// An edge may name a nested graph, if that has just one port on that side.
  std::string resolve(const std::string& end, bool is_source, const std::string& edge) const {
    if (nodes_.contains(end)) {
      return end;
    }
    const auto inner = graphs_.find(end);
    if (inner == graphs_.end()) {
      std::vector<std::string> names;
      names.reserve(nodes_.size());
      for (const auto& entry : nodes_) {
        names.push_back(entry.first);
      }
      throw input_error(
          fmt::format("{}: there is no node {}; {}", edge, excerpt(end), suggest(end, names)));
    }
    const std::vector<std::string>& open = is_source ? inner->second.outputs : inner->second.inputs;
    if (open.size() != 1) {
      throw input_error(fmt::format("{}: the graph {} has {}; name one of its nodes", edge,
                                    excerpt(end),
                                    counted(open.size(), is_source ? "Output" : "Input")));
    }
    return open.front();
  }

  std::map<std::string, node> nodes_;
  std::map<std::string, ports> graphs_;
  std::set<std::pair<std::string, std::string>> edges_;
};

}  // namespace

std::size_t size_of(const shape& lengths) {
  double size = 1;
  for (const std::size_t length : lengths) {
    size *= static_cast<double>(length);
  }
  return static_cast<std::size_t>(std::min<double>(size, units_max + 1));
}

std::string describe(const shape& lengths) {
  return lengths.empty() ? "1" : fmt::format("{}", fmt::join(lengths, " x "));
}

const hdf5_item& node::numbers(std::string_view field) const {
  const hdf5_item& found = member_of(*fields, field, name);
  const auto fits = [](double value) { return std::isfinite(static_cast<float>(value)); };
  if (found.numbers.empty() || !std::ranges::all_of(found.numbers, fits)) {
    refuse(fmt::format("its {} must be finite numbers", field));
  }
  return found;
}

std::vector<std::uint32_t> node::counts(std::string_view field, std::size_t length,
                                        std::uint32_t least) const {
  const std::vector<double>& given = numbers(field).numbers;
  const auto is_count = [&](double value) {
    return value == std::floor(value) && value >= least && value <= units_max;
  };
  if ((given.size() != 1 && given.size() != length) || !std::ranges::all_of(given, is_count)) {
    refuse(fmt::format("its {} must be {} from {} to {}", field, counted(length, "whole number"),
                       least, with_commas(units_max)));
  }
  std::vector<std::uint32_t> all(given.begin(), given.end());
  all.resize(length, static_cast<std::uint32_t>(given.front()));
  return all;
}

void node::refuse(std::string_view why) const {
  refuse_node(name, why);
}

std::vector<node> read_graph(const hdf5_item& file) {
  const hdf5_item* top = file.find("node");
  if (top == nullptr || type_of(*top, "") != "NIRGraph") {
    throw input_error("it holds no NIR graph; write one with nir.write");
  }
  graph_reader reader;
  reader.add_graph(*top, "");
  return reader.finish();
}

}  // namespace ganglion::nir
