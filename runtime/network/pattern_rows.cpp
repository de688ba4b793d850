#include "network/pattern_rows.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include <ganglion/detail/overloaded.hpp>

#include "network/random_stream.hpp"

namespace ganglion {

namespace {

/// The place on the sources' axis that lies under the middle of a place on the targets'.
std::size_t scaled(std::size_t place, std::size_t target_length, std::size_t source_length) {
  return (2 * place + 1) * source_length / (2 * target_length);
}

/// Calls `visit(place, offset)` for the part of a neighbourhood's side that exists, by rising
/// place.
template <class Visit>
void along_axis(pattern::neighbourhood square, std::size_t centre, std::size_t length,
                Visit visit) {
  const auto signed_length = static_cast<std::int64_t>(length);
  const auto side = static_cast<std::int64_t>(square.side(length));
  const std::int64_t first = static_cast<std::int64_t>(centre) - side / 2;
  const int turns = square.wraps ? 1 : 0;
  for (int turn = -turns; turn <= turns; ++turn) {
    const std::int64_t start = first + turn * signed_length;
    for (auto place = std::max<std::int64_t>(start, 0);
         place < std::min(start + side, signed_length); ++place) {
      visit(static_cast<std::size_t>(place), static_cast<std::size_t>(place - start));
    }
  }
}

std::size_t distance(std::size_t from, std::size_t to) {
  return std::max(from, to) - std::min(from, to);
}

bool is_within_reach(pattern::neighbourhood field, std::size_t down, std::size_t across) {
  return !field.is_round || down * down + across * across <= field.radius * field.radius;
}

/// By distance from their targets, along one axis: how many pairs a neighbourhood's square has.
std::vector<double> pairs_by_distance(pattern::neighbourhood field, std::size_t sources,
                                      std::size_t targets) {
  const std::size_t reach = field.side(sources) / 2;
  std::vector<double> pairs(reach + 1);
  for (std::size_t place = 0; place < targets; ++place) {
    const std::size_t centre = scaled(place, targets, sources);
    ++pairs[field.wraps ? reach : std::min(centre, reach)];
    ++pairs[field.wraps ? reach : std::min(sources - 1 - centre, reach)];
  }
  std::partial_sum(pairs.rbegin(), pairs.rend(), pairs.rbegin());
  pairs[0] = static_cast<double>(targets);
  return pairs;
}

double connections_in(pattern::neighbourhood field, const slice& sources, const slice& targets) {
  const std::vector<double> down = pairs_by_distance(field, sources.rows, targets.rows);
  std::vector<double> across = pairs_by_distance(field, sources.cols, targets.cols);
  std::partial_sum(across.begin(), across.end(), across.begin());
  double count = field.has_centre ? 0 : -static_cast<double>(targets.size());
  for (std::size_t rows = 0, cols = across.size() - 1; rows < down.size(); ++rows) {
    while (!is_within_reach(field, rows, cols)) {
      --cols;
    }
    count += down[rows] * across[cols];
  }
  return count;
}

void append(std::vector<connection>& row, std::size_t source, std::size_t rank) {
  const auto position = static_cast<std::uint32_t>(source);
  row.push_back({position, position, static_cast<std::uint32_t>(rank)});
}

/// To an empty row. The sources must differ.
void append_in_order(std::vector<connection>& row, std::span<std::uint32_t> sources) {
  // For so few, counting the lesser ones beats a sort's mispredicted branches.
  constexpr std::size_t counted_max = 128;
  if (sources.size() > counted_max) {
    std::ranges::sort(sources);
    for (const std::uint32_t source : sources) {
      append(row, source, row.size());
    }
    return;
  }
  row.resize(sources.size());
  for (const std::uint32_t source : sources) {
    std::uint32_t rank = 0;
    for (const std::uint32_t other : sources) {
      rank += other < source ? 1 : 0;
    }
    row[rank] = {source, source, rank};
  }
}

std::size_t weights_per_channel(const pattern::convolution& shape) {
  return std::size_t{shape.source_channels} * shape.down.taps * shape.across.taps;
}

/// The taps of a target that fall on sources.
index_range taps_within(const pattern::convolution::axis& along, std::uint32_t target) {
  const auto first_from = [&](std::int64_t source) -> std::size_t {
    const std::int64_t gap = source + along.padding - std::int64_t{target} * along.stride;
    return std::clamp<std::int64_t>((gap + along.dilation - 1) / along.dilation, 0, along.taps);
  };
  return {first_from(0), first_from(along.sources)};
}

double connections_in(const pattern::convolution& shape) {
  double count = static_cast<double>(shape.groups) * shape.source_channels * shape.target_channels;
  for (const pattern::convolution::axis& along : {shape.down, shape.across}) {
    double pairs = 0;
    for (std::uint32_t target = 0; target < along.targets; ++target) {
      const auto [first, end] = taps_within(along, target);
      pairs += static_cast<double>(end - first);
    }
    count *= pairs;
  }
  return count;
}

const char* find_fault(const pattern::convolution& shape, std::size_t sources,
                       std::size_t targets) {
  const auto product = [&](double channels, double rows, double cols) {
    return shape.groups * channels * rows * cols;
  };
  const double weights = product(shape.source_channels, shape.down.taps, shape.across.taps);
  const bool fits =
      product(shape.source_channels, shape.down.sources, shape.across.sources) ==
          static_cast<double>(sources) &&
      product(shape.target_channels, shape.down.targets, shape.across.targets) ==
          static_cast<double>(targets) &&
      weights > 0 && weights * shape.target_channels < UINT32_MAX &&
      std::ranges::all_of(std::array{shape.down.stride, shape.down.dilation, shape.across.stride,
                                     shape.across.dilation},
                          [](std::uint32_t each) { return each > 0 && each <= units_max; });
  return fits ? "" : "the channels, rows and columns of a convolution do not fit these sizes";
}

void list_taps(std::uint32_t target, const pattern::convolution& shape,
               std::vector<connection>& row) {
  const std::uint32_t places = shape.down.targets * shape.across.targets;
  const std::uint32_t own_row = target % places / shape.across.targets;
  const std::uint32_t own_col = target % shape.across.targets;
  const std::size_t first_channel =
      std::size_t{target / places / shape.target_channels} * shape.source_channels;
  const index_range downs = taps_within(shape.down, own_row);
  const index_range acrosses = taps_within(shape.across, own_col);
  for (std::size_t channel = 0; channel < shape.source_channels; ++channel) {
    for (auto down = static_cast<std::uint32_t>(downs.first); down < downs.end; ++down) {
      const std::size_t source_row =
          (first_channel + channel) * shape.down.sources + *shape.down.source_at(own_row, down);
      for (auto across = static_cast<std::uint32_t>(acrosses.first); across < acrosses.end;
           ++across) {
        append(row, source_row * shape.across.sources + *shape.across.source_at(own_col, across),
               (channel * shape.down.taps + down) * shape.across.taps + across);
      }
    }
  }
}

}  // namespace

bool is_regular(const pattern::any& pattern) {
  return std::holds_alternative<pattern::complete>(pattern) ||
         std::holds_alternative<pattern::one_to_one>(pattern) ||
         std::holds_alternative<pattern::others>(pattern) ||
         std::holds_alternative<pattern::neighbourhood>(pattern) ||
         std::holds_alternative<pattern::convolution>(pattern);
}

bool joins_all_pairs(const network& net, projection_id id) {
  const pattern::any& pattern = net.at(id).pattern;
  if (const auto* mirror = std::get_if<pattern::mirror>(&pattern)) {
    return mirror->forward < id &&
           std::holds_alternative<pattern::complete>(net.at(mirror->forward).pattern);
  }
  return std::holds_alternative<pattern::complete>(pattern) ||
         std::holds_alternative<pattern::others>(pattern);
}

std::size_t listed_weight_count(const pattern::any& pattern, const projection_schema& shape) {
  if (const auto* edges = std::get_if<pattern::edges>(&pattern)) {
    return edges->list->size();
  }
  if (const auto* square = std::get_if<pattern::neighbourhood>(&pattern)) {
    return square->side(shape.sources.rows) * square->side(shape.sources.cols);
  }
  if (const auto* kernels = std::get_if<pattern::convolution>(&pattern)) {
    return std::size_t{kernels->groups} * kernels->target_channels * weights_per_channel(*kernels);
  }
  return shape.targets.size() *
         (std::holds_alternative<pattern::one_to_one>(pattern) ? 1 : shape.sources.size());
}

double expected_connections(const schema& net, projection_id id) {
  const projection_schema& shape = net.at(id);
  const auto sources = static_cast<double>(shape.sources.size());
  const auto targets = static_cast<double>(shape.targets.size());
  return std::visit(
      overloaded{
          [&](pattern::complete) { return sources * targets; },
          [&](pattern::one_to_one) { return targets; },
          [&](pattern::others) { return std::max(sources - 1, 0.0) * targets; },
          [&](pattern::neighbourhood p) { return connections_in(p, shape.sources, shape.targets); },
          [](const pattern::convolution& p) { return connections_in(p); },
          [&](pattern::fan_in p) { return static_cast<double>(p.count) * targets; },
          [&](pattern::chance p) { return p.probability * sources * targets; },
          [](const pattern::edges& p) { return static_cast<double>(p.list->size()); },
          [](pattern::total p) { return static_cast<double>(p.count); },
          [&](pattern::mirror p) { return expected_connections(net, p.forward); }},
      net.net().at(id).pattern);
}

std::string find_fault(const schema& net, projection_id id, const projection_schema& shape) {
  const std::size_t sources = shape.sources.size();
  const std::size_t targets = shape.targets.size();
  const auto unless = [](bool holds, const char* fault) { return holds ? "" : fault; };
  const auto of_neighbourhood = [&](pattern::neighbourhood square) {
    const auto fits = [&](std::size_t length) {
      return !square.wraps || square.side(length) <= length;
    };
    if (sources == 0 || square.radius > 30000) {
      return "a neighbourhood needs sources, and a radius of at most 30,000";
    }
    return unless(fits(shape.sources.rows) && fits(shape.sources.cols),
                  "this neighbourhood would wrap onto itself; lower its radius");
  };
  const auto of_edges = [&](const pattern::edges& p) {
    const auto is_inside = [&](pattern::edge e) {
      return e.source < sources && e.target < targets;
    };
    return unless(p.list && std::ranges::all_of(*p.list, is_inside), "an edge ends outside");
  };
  const auto of_mirror = [&](pattern::mirror p) {
    return unless(p.forward < id && net.at(p.forward).sources.size() == targets &&
                      net.at(p.forward).targets.size() == sources,
                  "a mirror needs an earlier projection of the opposite shape");
  };
  return std::visit(
      overloaded{
          [](pattern::complete) { return ""; },
          [&](pattern::one_to_one) {
            return unless(sources == targets, "one-to-one needs equal sizes");
          },
          [&](pattern::others) { return unless(sources == targets, "others needs equal sizes"); },
          of_neighbourhood,
          [&](pattern::fan_in p) {
            return unless(p.count <= sources, "the fan-in exceeds the sources");
          },
          [&](pattern::chance p) {
            return unless(p.probability >= 0 && p.probability <= 1,
                          "a probability lies from 0 to 1");
          },
          [&](pattern::total p) {
            return unless(
                p.count == 0 || (sources > 0 && targets > 0 && p.count / targets < (1U << 30U)),
                "a total needs sources, and may give a target up to 2^30");
          },
          [&](const pattern::convolution& p) { return find_fault(p, sources, targets); }, of_edges,
          of_mirror},
      net.net().at(id).pattern);
}

pattern_rows::pattern_rows(pattern::any pattern, const projection_schema& shape, randomness random)
    : pattern_(std::move(pattern)),
      sources_(shape.sources),
      targets_(shape.targets),
      random_(random) {
  if (const auto* edges = std::get_if<pattern::edges>(&pattern_)) {
    index_edges(*edges->list);
  } else if (const auto* pairs = std::get_if<pattern::total>(&pattern_)) {
    fan_ins_.resize(targets_.size());
    deal(pairs->count, {0, fan_ins_.size()});
  }
}

void pattern_rows::deal(std::uint64_t count, index_range targets) {
  const std::size_t size = targets.end - targets.first;
  if (size == 1) {
    fan_ins_[targets.first] = static_cast<std::uint32_t>(count);
  } else if (count > 0) {
    const std::size_t middle = targets.first + size / 2;
    random_stream luck(random_stream::key_for(random_, {static_cast<std::uint32_t>(middle), 1}));
    const std::uint64_t first_half = luck.binomial(
        count, static_cast<double>(middle - targets.first) / static_cast<double>(size));
    deal(first_half, {targets.first, middle});
    deal(count - first_half, {middle, targets.end});
  }
}

void pattern_rows::draw_with_replacement(std::uint32_t target, std::vector<connection>& row) const {
  random_stream luck(random_stream::key_for(random_, {target}));
  const auto sources = static_cast<std::uint32_t>(sources_.size());
  row.resize(fan_ins_[target]);
  for (std::uint32_t rank = 0; rank < row.size(); ++rank) {
    const std::uint32_t source = luck.below(sources);
    row[rank] = {source, source, rank};
  }
}

void pattern_rows::index_edges(const std::vector<pattern::edge>& edges) {
  edge_starts_.resize(targets_.size() + 1);
  for (const auto edge : edges) {
    ++edge_starts_[edge.target + 1];
  }
  std::partial_sum(edge_starts_.begin(), edge_starts_.end(), edge_starts_.begin());
  auto next = edge_starts_;
  edges_by_target_.resize(edges.size());
  for (std::size_t index = 0; index < edges.size(); ++index) {
    edges_by_target_[next[edges[index].target]++] = index;
  }
}

void pattern_rows::list(std::uint32_t target, std::vector<connection>& row) const {
  row.clear();
  const auto take_all = [&] {
    row.resize(sources_.size());
    for (std::uint32_t source = 0; source < row.size(); ++source) {
      row[source] = {source, source, source};
    }
  };
  std::visit(
      overloaded{[&](pattern::complete) { take_all(); }, [&](pattern::mirror) { take_all(); },
                 [&](pattern::one_to_one) { append(row, target, 0); },
                 [&](pattern::others) {
                   take_all();
                   row.erase(row.begin() + target);
                 },
                 [&](pattern::neighbourhood p) { list_neighbours(target, p, row); },
                 [&](const pattern::convolution& p) { list_taps(target, p, row); },
                 [&](pattern::fan_in p) { draw_fan_in(target, p.count, row); },
                 [&](pattern::total) { draw_with_replacement(target, row); },
                 [&](pattern::chance p) { draw_by_chance(target, p.probability, row); },
                 [&](const pattern::edges& p) {
                   for (auto at = edge_starts_[target]; at < edge_starts_[target + 1]; ++at) {
                     append(row, (*p.list)[edges_by_target_[at]].source, row.size());
                   }
                 }},
      pattern_);
}

void pattern_rows::list_neighbours(std::uint32_t target, pattern::neighbourhood square,
                                   std::vector<connection>& row) const {
  const std::size_t centre_row = scaled(target / targets_.cols, targets_.rows, sources_.rows);
  const std::size_t centre_col = scaled(target % targets_.cols, targets_.cols, sources_.cols);
  const std::size_t side = square.side(sources_.cols);
  along_axis(square, centre_row, sources_.rows, [&](std::size_t source_row, std::size_t down) {
    along_axis(square, centre_col, sources_.cols, [&](std::size_t source_col, std::size_t across) {
      if ((square.has_centre || source_row != centre_row || source_col != centre_col) &&
          is_within_reach(square, distance(down, square.side(sources_.rows) / 2),
                          distance(across, side / 2))) {
        append(row, source_row * sources_.cols + source_col, down * side + across);
      }
    });
  });
}

// Floyd's sampling: one draw for each source, and no repeats.
void pattern_rows::draw_fan_in(std::uint32_t target, std::size_t count,
                               std::vector<connection>& row) const {
  // A bit for each source. They are all clear between two calls.
  thread_local std::vector<std::uint64_t> is_taken;
  thread_local std::vector<std::uint32_t> drawn;
  const std::size_t words = sources_.size() / 64 + 1;
  is_taken.resize(std::max(is_taken.size(), words));
  drawn.resize(count);
  const auto first = static_cast<std::uint32_t>(sources_.size() - count);
  random_.up_to_moment({.subject = target, .moment = first}, drawn);
  for (std::uint32_t last = first; std::uint32_t & source : drawn) {
    source = (is_taken[source / 64] >> (source % 64) & 1U) != 0 ? last : source;
    is_taken[source / 64] |= std::uint64_t{1} << (source % 64);
    ++last;
  }
  if (words > 4 * count) {
    std::ranges::for_each(drawn, [](std::uint32_t source) { is_taken[source / 64] = 0; });
    return append_in_order(row, drawn);
  }
  for (std::size_t word = 0; word < words; ++word) {
    for (std::uint64_t& bits = is_taken[word]; bits != 0; bits &= bits - 1) {
      append(row, word * 64 + std::countr_zero(bits), row.size());
    }
  }
}

// Draws the gaps between sources, so the time goes with the connections and not with the pairs.
void pattern_rows::draw_by_chance(std::uint32_t target, double probability,
                                  std::vector<connection>& row) const {
  const double log_miss = maths::log(1 - probability);
  for (double next = 0; log_miss < 0; ++next) {
    const double luck = random_.fine_uniform({.subject = target, .moment = row.size()});
    next += std::floor(maths::log(luck) / log_miss);
    if (next >= static_cast<double>(sources_.size())) {
      break;
    }
    append(row, static_cast<std::size_t>(next), row.size());
  }
}

std::size_t pattern_rows::weight_index(std::uint32_t target, const connection& one) const {
  if (std::holds_alternative<pattern::edges>(pattern_)) {
    return edges_by_target_[edge_starts_[target] + one.rank];
  }
  if (std::holds_alternative<pattern::neighbourhood>(pattern_)) {
    return one.rank;
  }
  if (const pattern::convolution* shape = convolution()) {
    return target / (shape->down.targets * shape->across.targets) * weights_per_channel(*shape) +
           one.rank;
  }
  return std::holds_alternative<pattern::one_to_one>(pattern_)
             ? target
             : one.position * targets_.size() + target;
}

}  // namespace ganglion
