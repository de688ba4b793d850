#include "network/connect_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <ganglion/detail/unit_choice.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/io/text.hpp>

#include "network/value_settings.hpp"

namespace ganglion {

namespace {

constexpr auto units_type = R"(a layer, a slice such as "a[0:4, 2:]", or a net)";

/// Gives each edge that is no loop a copy the other way, with the same value.
template <class Value, class Turn>
void add_returns(std::vector<Value>& values, std::span<const pattern::edge> edges, Turn turn) {
  for (std::size_t index = 0; index < edges.size(); ++index) {
    if (edges[index].source != edges[index].target) {
      values.push_back(turn(values[index]));
    }
  }
}

/// The layer of a text with brackets.
std::optional<layer_id> layer_picked_from(const setting& given, const built_net& whole) {
  const std::string_view text = given.as_text();
  const auto found = whole.ids.find(std::string(trim(text.substr(0, text.find('[')))));
  return text.find('[') != std::string_view::npos && found != whole.ids.end()
             ? std::optional(found->second)
             : std::nullopt;
}

}  // namespace

connect_table::connect_table(parameters& keys, const std::optional<spiking_context>& spiking)
    : keys_(&keys),
      from_(keys.required("from", "the sources", units_type)),
      to_(keys.required("to", "the targets", units_type)),
      output_(keys.optional("output", "where the sources have several", "an output's name",
                            "the first that is a number")),
      site_(keys.optional("site", "where the targets have several", "a site's or an inbox's name",
                          "the first")),
      pattern_(keys.choice<pattern_name>(
          "pattern", "which sources reach which targets",
          {"complete", "one-to-one", "others", "neighbourhood", "random", "edges"})),
      radius_(
          keys.optional("radius", "for neighbourhood: in rows and columns", "a whole number", "1")),
      wraps_(keys.flag("wrap", "for neighbourhood: whether the edges are joined")),
      is_round_(keys.flag("round", "for neighbourhood: whether it is a disc, and not a square")),
      centre_(keys.optional("centre", "for neighbourhood: whether it holds its own centre",
                            "true or false", "true")),
      fan_in_(keys.optional("fan_in", "for random: distinct sources for each target",
                            "a whole number")),
      probability_(
          keys.optional("probability", "for random: of each connection", "a number from 0 to 1")),
      total_(keys.optional("total", "for random: pairs in all, drawn with replacement",
                           "a whole number")),
      file_(keys.optional("file", "for edges: rows of source, target and perhaps weight",
                          "a file or rows")),
      both_ways_(keys.flag("both_ways", "for edges within a layer: each also runs back")),
      weight_(keys.optional("weight", "a matrix has a row for each source", value_type, "1")),
      shared_(keys.optional("shared", "stores the weights once, for all that give this name",
                            "a name")) {
  edge_keys_.read(keys);
  if (weight_ != nullptr && weight_->is_array() && weight_->as_array().is_sparse &&
      !keys.has("pattern") && file_ == nullptr) {
    is_sparse_matrix_ = true;
    pattern_ = pattern_name::edges;
    file_ = std::exchange(weight_, nullptr);
    keys.assume("pattern", "edges");
  }
  if (spiking) {
    edge_keys_.reads_delays = true;
    synapses_.emplace(keys, *spiking);
  }
}

void connect_table::check_keys() const {
  const auto only_with = [&](pattern_name name, std::string_view word,
                             std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) {
      if (keys_->has(key) && pattern_ != name) {
        keys_->refuse(key, fmt::format(R"(this needs pattern = "{}")", word));
      }
      if (pattern_ != name) {
        keys_->assume(key);
      }
    }
  };
  only_with(pattern_name::neighbourhood, "neighbourhood", {"radius", "wrap", "round", "centre"});
  only_with(pattern_name::random, "random", {"fan_in", "probability", "total"});
  only_with(pattern_name::edges, "edges",
            {"file", "both_ways", "weight_column", "where", "scale", "names"});
  if (pattern_ == pattern_name::random &&
      std::ranges::count(std::array{fan_in_, probability_, total_}, nullptr) != 2) {
    keys_->refuse("pattern", "give either fan_in or probability or total with it");
  }
  if (pattern_ == pattern_name::edges && file_ == nullptr) {
    keys_->refuse("pattern", "give a file with it");
  }
  if (shared_ != nullptr && (pattern_ >= pattern_name::random || shared_->as_text().empty())) {
    shared_->refuse(
        "this needs a name, and the pattern complete, one-to-one, others or neighbourhood");
  }
}

std::pair<edge_ends*, edge_ends*> connect_table::find_ends(built_net& whole) {
  const auto sole_end = [&](const setting& given) {
    if (const auto picked = layer_picked_from(given, whole)) {
      whole.settle(*picked);
    }
    const auto found = whole.find(given);
    if (found.size() > 1) {
      given.refuse("an edge file joins one layer to one; name a layer of this net");
    }
    return found.front();
  };
  const layer_part from = sole_end(*from_);
  const layer_part to = sole_end(*to_);
  const bool is_within = from.layer == to.layer && from.units == to.units;
  if (both_ways_ && !is_within) {
    keys_->refuse("both_ways", "this needs from and to to be the same");
  }
  const auto ends_of = [&](const layer_part& part, const setting& text, edge_ends& own) {
    own.layer = text.as_text();
    own.size = part.units.size();
    return part.is_whole ? &whole.ports[index_of(part.layer)].ends : &own;
  };
  edge_ends* sources = ends_of(from, *from_, slice_ends_[0]);
  return {sources, is_within ? sources : ends_of(to, *to_, slice_ends_[1])};
}

bool connect_table::needs_other_files(const built_net& whole) const {
  return file_ != nullptr && std::ranges::any_of(std::array{from_, to_}, [&](const setting* end) {
           const auto picked = layer_picked_from(*end, whole);
           const std::string_view inside =
               std::string_view(end->as_text()).substr(end->as_text().find('[') + 1);
           return picked && (whole.net.at(*picked).size == 0 ||
                             chooses_by_name(inside.substr(0, inside.rfind(']'))));
         });
}

void connect_table::read_edges(built_net& whole) {
  check_keys();
  if (file_ == nullptr) {
    return;
  }
  const auto [sources, targets] = find_ends(whole);
  const table_source source = find_edge_source(*file_, edge_keys_);
  for (const setting* key : {edge_keys_.weight_column, edge_keys_.scale}) {
    if (key != nullptr && weight_ != nullptr) {
      key->refuse("the key weight replaces the file's weights; remove one of the two");
    }
  }
  is_strict_ = source.dialect.is_strict;
  edge_keys_.reads_weights = weight_ == nullptr;
  if (sources->size != units_max) {
    edge_keys_.source_count = sources->size;
  }
  read_ = std::make_unique<edge_file>(parse_edges(open_source(source), source.dialect, edge_keys_));
  for (const auto& [side, ends] :
       {std::pair(&read_->sources, sources), {&read_->targets, targets}}) {
    if (is_sparse_matrix_ && ends->size != units_max && ends->size != side->declared_count) {
      file_->refuse(fmt::format(
          "this is {}, but {} has {}; give a row for each source, and a column for each target",
          file_->describe(), excerpt(ends->layer), counted(ends->size, "unit")));
    }
  }
  survey_edges(*read_, *sources, *targets);
}

void connect_table::number_edges(built_net& whole) {
  std::unique_ptr<edge_file> file = std::move(read_);
  if (!file) {
    return;
  }
  const auto [sources, targets] = find_ends(whole);
  std::vector<pattern::edge> edges = ganglion::number_edges(*file, *sources, *targets);
  file_edges_ = edges.size();
  std::ranges::move(file->notes, std::back_inserter(whole.notes));
  edge_weights_ = std::move(file->weights);
  edge_delays_ = std::move(file->delays);
  if (!edge_weights_.empty()) {
    keys_->assume("weight");
  }
  both_ways_ = both_ways_ && !file->has_both_ways;
  if (both_ways_) {
    add_returns(edges, std::vector(edges), [](pattern::edge each) {
      return pattern::edge{each.target, each.source};
    });
  }
  edges_ = std::make_shared<const std::vector<pattern::edge>>(std::move(edges));
  if (is_strict_ && sources != targets &&
      (!sources->names.all().empty() || !targets->names.all().empty())) {
    read_ = std::move(file);
  }
}

void connect_table::check_names(built_net& whole) {
  if (const std::unique_ptr<edge_file> file = std::move(read_)) {
    const auto [sources, targets] = find_ends(whole);
    require_own_names(*file, *edges_, *sources, *targets);
  }
}

index_range connect_table::add_to(built_net& whole, shared_weights& named) const {
  const std::size_t first = whole.net.projections().size();
  if (shared_ != nullptr && weight_ != nullptr && named.contains(shared_->as_text())) {
    weight_->refuse(fmt::format("the weights {} are already given; remove this key",
                                excerpt(shared_->as_text())));
  }
  const auto sources = whole.find(*from_);
  const auto targets = whole.find(*to_);
  const bool goes_by_pairs =
      pattern_ == pattern_name::one_to_one || pattern_ == pattern_name::neighbourhood;
  if ((goes_by_pairs || pattern_ == pattern_name::others) && sources.size() != targets.size()) {
    keys_->refuse("pattern", fmt::format("this pairs layers off, but from has {} and to has {}",
                                         sources.size(), targets.size()));
  }
  if (total_ != nullptr && sources.size() * targets.size() > 1) {
    total_->refuse("this joins one layer to one; name them, or give probability");
  }
  if (fan_in_ != nullptr && sources.size() > 1) {
    fan_in_->refuse("this draws from one layer; name one, or give probability");
  }
  for (std::size_t to = 0; to < targets.size(); ++to) {
    for (std::size_t from = 0; from < sources.size(); ++from) {
      const bool is_across = pattern_ == pattern_name::others && from != to;
      if (from == to || !goes_by_pairs) {
        add_projection(whole, named, sources[from], targets[to],
                       is_across ? pattern_name::complete : pattern_);
      }
    }
  }
  return {first, whole.net.projections().size()};
}

void connect_table::add_projection(built_net& whole, shared_weights& named, const layer_part& from,
                                   const layer_part& to, pattern_name name) const {
  const auto& sites = whole.ports[index_of(to.layer)].sites;
  if (sites.empty()) {
    to_->refuse(fmt::format("units of type '{}' take no input; connect another layer",
                            whole.net.at(to.layer).unit_type));
  }
  const layer_ports& source = whole.ports[index_of(from.layer)];
  if (source.outputs.empty()) {
    from_->refuse(fmt::format("the type '{}' has no outbox; connect another",
                              whole.net.at(from.layer).unit_type));
  }
  const std::string& usual = source.output.empty() ? source.outputs.front() : source.output;
  projection result{
      whole.net.output(from.layer, output_ != nullptr
                                       ? source.outputs[output_->as_choice(source.outputs)]
                                       : usual),
      to.layer, sites[site_ != nullptr ? site_->as_choice(sites) : 0]};
  result.sources = from.units;
  result.targets = to.units;
  set_pattern(result, name, from.units, to.units);
  set_weights(result, named, from.units, to.units);
  if (synapses_) {
    if (const setting* delay = synapses_->delay()) {
      result.delays =
          for_both_ways(read_values(*delay, shape_of_values(result, from.units, to.units)));
    } else if (!edge_delays_.empty()) {
      result.delays = for_both_ways(list_of(edge_delays_));
    }
    synapses_->finish(result, site_ != nullptr, sites);
  }
  keys_->source().blame([&] { whole.net.connect(std::move(result)); });
}

void connect_table::set_pattern(projection& result, pattern_name name, const slice& from,
                                const slice& to) const {
  if (name == pattern_name::one_to_one || name == pattern_name::others) {
    if (from.size() != to.size()) {
      keys_->refuse("pattern",
                    fmt::format("this needs layers of one size, but they have {} and {} units",
                                from.size(), to.size()));
    }
    if (name == pattern_name::others) {
      result.pattern = pattern::others{};
    } else {
      result.pattern = pattern::one_to_one{};
    }
  } else if (name == pattern_name::neighbourhood) {
    const pattern::neighbourhood square{
        radius_ != nullptr ? static_cast<std::size_t>(radius_->as_integer({.min = 0, .max = 30000}))
                           : 1,
        wraps_, centre_ == nullptr || centre_->as_flag(), is_round_};
    if (wraps_ && (square.side(from.rows) > from.rows || square.side(from.cols) > from.cols)) {
      keys_->refuse("wrap", "this neighbourhood would wrap onto itself; lower its radius");
    }
    result.pattern = square;
  } else if (fan_in_ != nullptr) {
    const integer_rule rule{.min = 0, .max = static_cast<std::int64_t>(from.size())};
    result.pattern = pattern::fan_in{static_cast<std::size_t>(fan_in_->as_integer(rule))};
  } else if (probability_ != nullptr) {
    result.pattern = pattern::chance{probability_->as_real({.min = 0, .max = 1})};
  } else if (total_ != nullptr) {
    result.pattern = pattern::total{static_cast<std::uint64_t>(total_->as_integer({.min = 0}))};
  } else if (edges_) {
    result.pattern = pattern::edges{edges_};
  }
}

void connect_table::set_weights(projection& result, shared_weights& named, const slice& from,
                                const slice& to) const {
  const value_shape shape = shape_of_values(result, from, to);
  if (shared_ != nullptr) {
    result.shared_as = shared_->as_text();
    keys_->assume("weight");
    if (!named.contains(result.shared_as)) {
      named[result.shared_as] = weight_ != nullptr ? read_values(*weight_, shape) : result.weights;
    }
    result.weights = named.at(result.shared_as);
    const auto* values = std::get_if<listed>(&result.weights);
    if (values != nullptr && (*values)->size() != shape.rows * shape.cols &&
        (*values)->size() != shape.other_length) {
      shared_->refuse(fmt::format("these are {}, but this pattern takes {} x {}",
                                  counted((*values)->size(), "weight"), shape.rows, shape.cols));
    }
  } else if (weight_ != nullptr) {
    result.weights = read_values(*weight_, shape);
  } else if (!edge_weights_.empty()) {
    result.weights = list_of(edge_weights_);
  }
  result.weights = for_both_ways(result.weights);
}

value_shape connect_table::shape_of_values(const projection& result, const slice& from,
                                           const slice& to) const {
  value_shape shape{from.size(), to.size(), "a row for each source",
                    shared_ != nullptr ? from.size() : 0};
  if (const auto* square = std::get_if<pattern::neighbourhood>(&result.pattern)) {
    shape = {square->side(from.rows), square->side(from.cols), "one kernel"};
  } else if (edges_) {
    shape = {file_edges_, 1, "one for each edge"};
  } else if (pattern_ == pattern_name::one_to_one) {
    shape = {to.size(), 1, "one for each target"};
  }
  return shape;
}

value_source connect_table::for_both_ways(value_source values) const {
  const auto* given = std::get_if<listed>(&values);
  if (given == nullptr || !both_ways_) {
    return values;
  }
  std::vector<float> doubled = **given;
  add_returns(doubled, std::span(*edges_).first(file_edges_), [](float value) { return value; });
  return list_of(std::move(doubled));
}

}  // namespace ganglion
