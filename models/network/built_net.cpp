#include "network/built_net.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <ganglion/detail/unit_choice.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>
#include <ganglion/io/text.hpp>
#include <ganglion/random.hpp>

namespace ganglion {

namespace {

std::vector<layer_part> find_in(const built_net& whole, std::string_view text) {
  const network& net = whole.net;
  const std::size_t bracket = text.find('[');
  const std::string name(trim(text.substr(0, bracket)));
  std::vector<layer_part> found;
  const auto own = whole.ids.find(name);
  for (const layer_id id :
       own != whole.ids.end() ? std::vector{own->second} : whole.layers_within(name)) {
    found.push_back({id});
  }
  if (found.empty()) {
    found.push_back({net.layer_named(name)});
  }
  for (layer_part& each : found) {
    each.units = net.at(each.layer).shape();
    if (bracket != std::string_view::npos) {
      if (!text.ends_with(']')) {
        throw input_error("the ] at the end is missing");
      }
      each.units =
          choose_units(net.at(each.layer), text.substr(bracket + 1, text.size() - bracket - 2),
                       lone_range::rows);
      each.is_whole = false;
    }
  }
  return found;
}

}  // namespace

void built_net::add_ports(layer_ports next) {
  const auto id = id_at<layer_id>(ports.size());
  next.ends.layer = net.at(id).name;
  ids.emplace(net.at(id).name, id);
  ports.push_back(std::move(next));
}

std::vector<layer_id> built_net::layers_within(const std::string& name) const {
  std::vector<layer_id> found;
  for (auto each = ids.lower_bound(name + '.');
       each != ids.end() && each->first.starts_with(name + '.'); ++each) {
    found.push_back(each->second);
  }
  std::ranges::sort(found);
  return found;
}

std::vector<layer_part> built_net::find(const setting& given) const {
  const std::string_view text = trim(given.as_text());
  return given.blame([&] { return find_in(*this, text); });
}

void built_net::settle(layer_id id) {
  layer& built = net.at(id);
  edge_ends& ends = ports[index_of(id)].ends;
  if (built.size == 0 && ends.used > 0) {
    built.size = ends.size = ends.used;
  }
  if (const auto& names = ends.names.all();
      names.size() != (built.names ? built.names->size() : 0)) {
    built.names = std::make_shared<const std::vector<std::string>>(names);
  }
}

named_table list_named_units(
    const network& net, std::string column,
    const std::function<std::vector<named_table::cell>(layer_id)>& cells_of) {
  named_table table{"units", {"id", "layer", "name", std::move(column)}};
  std::size_t first_id = 0;
  for (std::size_t index = 0; index < net.layers().size(); ++index) {
    const layer& each = net.layers()[index];
    if (each.names && each.removed.empty()) {
      const auto cells = cells_of(id_at<layer_id>(index));
      for (std::size_t member = 0; member < each.names->size(); ++member) {
        table.rows.push_back({static_cast<std::int64_t>(first_id + member), each.name,
                              (*each.names)[member], cells[member]});
      }
    }
    first_id += each.original_size();
  }
  return table;
}

std::uint64_t hash_listed_values(const network& net) {
  std::uint64_t sum = 0;
  const auto add = [&](const auto& list) { sum = hash_bytes(std::as_bytes(std::span(list)), sum); };
  const auto add_values = [&](const value_source& source) {
    if (const auto* values = std::get_if<listed>(&source)) {
      add(**values);
    }
  };
  for (const layer& each : net.layers()) {
    sum = scramble(sum + each.size);
    for (const setting& key : each.parameters.as_table()) {
      if (key.carried_file()) {
        add(*key.carried_file());
      }
    }
    for (const auto& given : each.initial) {
      add_values(given.second);
    }
  }
  for (const projection& each : net.projections()) {
    add_values(each.weights);
    add_values(each.delays);
    if (const auto* edges = std::get_if<pattern::edges>(&each.pattern)) {
      add(*edges->list);
    }
  }
  return sum;
}

}  // namespace ganglion
