#include "data/edge_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/numbers.hpp>
#include <ganglion/io/text.hpp>

namespace ganglion {
namespace {

bool is_count(double number) {
  return number >= 0 && number == std::floor(number);
}

bool leaves_most_unused(const std::vector<double>& numbers) {
  if (numbers.empty() || !std::ranges::all_of(numbers, is_count)) {
    return false;
  }
  const double range = std::ranges::max(numbers) + 1;
  if (range > 2 * static_cast<double>(numbers.size())) {
    return true;
  }
  std::vector<bool> is_used(static_cast<std::size_t>(range));
  for (const double number : numbers) {
    is_used[static_cast<std::size_t>(number)] = true;
  }
  return 2 * static_cast<double>(std::count(is_used.begin(), is_used.end(), true)) < range;
}

class end_reader {
public:
  end_reader(edge_file& file, edge_side& side, edge_ends& ends)
      : file_(&file), side_(&side), ends_(&ends) {
    if (!ends.numbers_are_names) {
      ends.numbers_are_names = leaves_most_unused(std::exchange(ends.surveyed, {}));
      if (*ends.numbers_are_names) {
        file.notes.push_back(
            fmt::format("{}: the numbers of {} leave most of their range unused, and were taken "
                        "for names; names = false, or a "
                        "layer's size, keeps them numbers",
                        file.name, excerpt(ends.layer)));
      }
    }
    are_names_ = !side.numbers || (side.may_be_names && *ends.numbers_are_names);
    for (const std::string& name : side.declared_names) {
      reach(ends.names.number_of(name));
    }
    if (!are_names_ && side.declared_count > 0) {
      reach(side.declared_count - 1);
    }
  }

  bool reads_names() const { return are_names_; }

  std::uint32_t member(std::size_t row) const {
    const std::uint32_t found = are_names_ ? by_name(row) : by_number(row);
    ends_->used = std::max<std::size_t>(ends_->used, found + 1);
    return found;
  }

private:
  /// For a unit that the file declares, whether or not it has an edge.
  void reach(std::size_t member) const {
    if (member >= ends_->size) {
      throw input_error(fmt::format("{}: it is for {}, but layer {} has {}", file_->name,
                                    counted(std::max(member + 1, side_->declared_count), "unit"),
                                    excerpt(ends_->layer), with_commas(ends_->size)));
    }
    ends_->used = std::max(ends_->used, member + 1);
  }

  std::uint32_t by_number(std::size_t row) const {
    const double number = (*side_->numbers)[row];
    if (!is_count(number) || number >= static_cast<double>(ends_->size)) {
      const std::string text = file_->rows->text(row, side_->column);
      file_->rows->refuse(
          row, side_->column,
          fmt::format("{} is no unit of layer {}, which has units 0 to {}; {}", excerpt(text),
                      excerpt(ends_->layer), ends_->size - 1,
                      is_missing(text) ? "fill it in" : "if it is a name, set names = true"));
    }
    return static_cast<std::uint32_t>(number);
  }

  std::uint32_t by_name(std::size_t row) const {
    std::string name = composed(file_->rows->text(row, side_->column));
    if (side_->numbers && !parse_count(name) && (*side_->numbers)[row] < 0x1p53) {
      name = fmt::format("{:.0f}", (*side_->numbers)[row]);  // 1001.0 and 1.001e3 are 1001.
    }
    const std::uint32_t member = ends_->names.number_of(name);
    if (name.empty() || member >= ends_->size) {
      file_->rows->refuse(
          row, side_->column,
          name.empty()
              ? "the name is missing; fill it in"
              : fmt::format("{} is one name too many for the {} of layer {}; raise its size, or {}",
                            excerpt(name), counted(ends_->size, "unit"), excerpt(ends_->layer),
                            suggest(name, std::span(ends_->names.all()).first(member))));
    }
    return member;
  }

  edge_file* file_;
  const edge_side* side_;
  edge_ends* ends_;
  bool are_names_;
};

/// Of the names that this file has added to, from the `known` that there were.
void note_odd_names(edge_file& file, const edge_ends& ends, std::size_t known) {
  const std::vector<std::string>& names = ends.names.all();
  if (names.size() == known || *ends.numbers_are_names) {
    return;
  }
  if (const auto twins = find_lookalikes(names)) {
    file.notes.push_back(fmt::format("{}: {} count as different units", file.name, *twins));
  }
  if (!ends.is_own.empty() && known > 0) {
    file.notes.push_back(fmt::format("{}: layer {} gains {} that no earlier file has, such as {}",
                                     file.name, excerpt(ends.layer),
                                     counted(names.size() - known, "unit"), excerpt(names[known])));
  }
  const auto word = std::ranges::find_if_not(names, looks_numeric);
  if (word != names.end() && 2 * std::ranges::count_if(names, looks_numeric) > std::ssize(names)) {
    file.notes.push_back(fmt::format("{}: {} is no number, so all the ends were taken for names",
                                     file.name, excerpt(*word)));
  }
}

}  // namespace

void survey_edges(edge_file& file, edge_ends& sources, edge_ends& targets) {
  if (&sources == &targets && (!file.sources.numbers || !file.targets.numbers)) {
    file.sources.numbers = file.targets.numbers = std::nullopt;
  }
  for (const auto& [side, ends] :
       {std::pair(&file.sources, &sources), std::pair(&file.targets, &targets)}) {
    if (ends->size != units_max || (side->numbers && !side->may_be_names)) {
      ends->numbers_are_names = false;
    } else if (side->numbers) {
      ends->surveyed.insert(ends->surveyed.end(), side->numbers->begin(), side->numbers->end());
    }
  }
}

std::vector<pattern::edge> number_edges(edge_file& file, edge_ends& sources, edge_ends& targets) {
  const std::size_t known_sources = sources.names.all().size();
  const std::size_t known_targets = targets.names.all().size();
  const end_reader source(file, file.sources, sources);
  const end_reader target(file, file.targets, targets);
  std::vector<pattern::edge> edges;
  edges.reserve(file.count);
  for (std::size_t row = 0; row < file.count; ++row) {
    edges.push_back({source.member(row), target.member(row)});
  }
  note_odd_names(file, sources, known_sources);
  if (&sources != &targets) {
    note_odd_names(file, targets, known_targets);
  } else if (source.reads_names() || !file.sources.declared_names.empty()) {
    sources.is_own.resize(sources.names.all().size());
    for (const pattern::edge each : edges) {
      sources.is_own[each.source] = sources.is_own[each.target] = true;
    }
    for (const std::string& name : file.sources.declared_names) {
      sources.is_own[sources.names.number_of(name)] = true;
    }
  }
  return edges;
}

void name_units(edge_ends& ends, std::span<const std::string> names) {
  name_table given;
  std::ranges::for_each(names, [&](const std::string& name) { given.number_of(name); });
  if (given.all().size() == names.size() && !given.find("")) {
    ends.names = std::move(given);
    ends.is_own.assign(ends.used = names.size(), true);
  }
}

void require_own_names(const edge_file& file, std::span<const pattern::edge> edges,
                       const edge_ends& sources, const edge_ends& targets) {
  const auto require = [&](std::size_t row, std::uint32_t member, const edge_side& side,
                           const edge_ends& ends) {
    const std::vector<std::string>& names = ends.names.all();
    if (ends.is_own.empty() || member >= names.size() ||
        (member < ends.is_own.size() && ends.is_own[member])) {
      return;
    }
    std::vector<std::string> own;
    for (std::size_t each = 0; each < ends.is_own.size(); ++each) {
      if (ends.is_own[each]) {
        own.push_back(names[each]);
      }
    }
    const std::string why = fmt::format("layer {} has no unit named {}; {}", excerpt(ends.layer),
                                        excerpt(names[member]), suggest(names[member], own));
    file.rows ? file.rows->refuse(row, side.column, why)
              : throw input_error(file.name + ": " + why);
  };
  for (std::size_t row = 0; row < file.count; ++row) {
    require(row, edges[row].source, file.sources, sources);
    require(row, edges[row].target, file.targets, targets);
  }
}

}  // namespace ganglion
