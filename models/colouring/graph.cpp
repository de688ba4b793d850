#include "colouring/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/text.hpp>

#include "data/edge_list.hpp"

namespace ganglion {

namespace {

bool is_loop(pattern::edge each) {
  return each.source == each.target;
}

/// A DIMACS file has "p FORMAT VERTICES EDGES" as its first line that is no comment.
bool is_dimacs(std::string_view text) {
  for (line_reader lines(text); lines.next();) {
    if (const auto words = words_of(lines.line()); !words.empty() && words[0].front() != 'c') {
      return words[0] == "p" && words.size() == 4;
    }
  }
  return false;
}

class dimacs_reader {
public:
  dimacs_reader(const opened_source& file, const file_dialect& dialect)
      : lines_(file.text), name_(file.name), dialect_(&dialect) {}

  graph read() {
    while (lines_.next()) {
      read_line(words_of(lines_.line()));
    }
    if (!promised_) {
      refuse("the line 'p edge VERTICES EDGES' is missing");
    }
    if (result_.edges.size() < *promised_) {
      explain_missing_edges();
    }
    return std::move(result_);
  }

private:
  /// A count may be of both ways of each edge, with loops that were then left out. A file that is
  /// cut short would give a colouring without conflicts of another graph.
  void explain_missing_edges() {
    const std::size_t listed = result_.edges.size();
    std::set<pattern::edge> seen;
    for (const pattern::edge each : result_.edges) {
      seen.insert({std::min(each.source, each.target), std::max(each.source, each.target)});
    }
    const std::size_t loops = std::ranges::count_if(seen, is_loop);
    const bool counts_both_ways = seen.size() == listed && *promised_ + loops >= 2 * listed &&
                                  *promised_ <= 2 * listed + listed / 100;
    const std::string shortage =
        fmt::format("the file ends after {} of {}", listed, counted(*promised_, "edge"));
    if (!counts_both_ways && dialect_->is_strict) {
      refuse(fmt::format("{}; it may have been cut short. If it is whole, set strict = false {}",
                         shortage, dialect_->keys_place));
    }
    result_.notes.push_back(
        fmt::format("{}: {}{}", name_, shortage,
                    counts_both_ways ? ", which were taken to count both ways of each" : ""));
  }

  void read_line(const std::vector<std::string_view>& words) {
    // These lines weigh vertices, place them, and give a generator's parameters.
    const bool is_remark =
        !words.empty() && words[0].size() == 1 && words[0].find_first_of("ndvx") == 0;
    if (words.empty() || words[0].front() == 'c' || is_remark) {
      return;
    }
    if (words[0] == "p" && words.size() == 4 && !promised_) {
      result_.vertices = number(words[2], 1, units_max, "number of vertices");
      promised_ = number(words[3], 0, SIZE_MAX, "number of edges");
    } else if (words[0] == "e" && (words.size() == 3 || words.size() == 4) && promised_) {
      const auto vertex = [&](std::string_view word) {
        return static_cast<std::uint32_t>(number(word, 1, result_.vertices, "vertex") - 1);
      };
      result_.edges.push_back({vertex(words[1]), vertex(words[2])});
    } else {
      refuse(fmt::format("expected '{}', but found {}",
                         promised_ ? "e FROM TO" : "p edge VERTICES EDGES",
                         excerpt(lines_.line())));
    }
  }

  std::size_t number(std::string_view word, std::size_t least, std::size_t most,
                     std::string_view what) const {
    std::size_t value = 0;
    const auto read = std::from_chars(word.data(), word.data() + word.size(), value);
    if (read.ec != std::errc() || read.ptr != word.data() + word.size() || value < least ||
        value > most) {
      refuse(fmt::format("{} is no {}; those run from {} to {}", excerpt(word), what, least,
                         with_commas(most)));
    }
    return value;
  }

  [[noreturn]] void refuse(std::string_view why) const {
    throw input_error(fmt::format("{}:{}: {}", name_, lines_.number(), why));
  }

  line_reader lines_;
  std::string name_;
  const file_dialect* dialect_;
  graph result_{.first_number = 1};
  std::optional<std::size_t> promised_;
};

graph read_listed(edge_file file) {
  edge_ends ends{"vertices"};
  survey_edges(file, ends, ends);
  std::vector<pattern::edge> edges = number_edges(file, ends, ends);
  graph result{ends.used, std::move(edges), ends.names.all(), file.first_number,
               std::move(file.notes)};
  std::vector<bool> is_reached(result.vertices);
  for (const pattern::edge each : result.edges) {
    is_reached[each.source] = is_reached[each.target] = true;
  }
  if (const auto lone = std::count(is_reached.begin(), is_reached.end(), false);
      lone > 0 && file.sources.declared_count == 0) {
    result.notes.push_back(fmt::format(
        "an edge list numbers its vertices from 0, which leaves {} of them without an edge",
        with_commas(lone)));
  }
  return result;
}

graph read_as_written(const setting& given, edge_keys keys) {
  const table_source source = find_edge_source(given, keys);
  opened_source file = open_source(source);
  if (!file.rows && (is_dimacs(file.text) || file.name.ends_with(".col"))) {
    if (keys.where != nullptr) {
      keys.where->refuse("a DIMACS file has no columns to choose by");
    }
    return dimacs_reader(file, source.dialect).read();
  }
  return read_listed(parse_edges(std::move(file), source.dialect, keys));
}

}  // namespace

graph read_graph(const setting& source, const edge_keys& keys) {
  graph result = read_as_written(source, keys);
  auto& edges = result.edges;
  for (pattern::edge& each : edges) {
    each = {std::min(each.source, each.target), std::max(each.source, each.target)};
  }
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());

  if (const auto loop = std::ranges::find_if(edges, is_loop); loop != edges.end()) {
    const std::string vertex = result.names.empty()
                                   ? std::to_string(loop->source + result.first_number)
                                   : excerpt(result.names[loop->source]);
    result.notes.push_back(
        fmt::format("dropped {}, which no colouring could satisfy; the first is at vertex {}",
                    counted(std::erase_if(edges, is_loop), "self-loop"), vertex));
  }
  return result;
}

}  // namespace ganglion
