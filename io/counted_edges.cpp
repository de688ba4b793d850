// A list of edges below a line of counts: "VERTICES EDGES", "SOURCES TARGETS EDGES", or one of the
// first two alone.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/numbers.hpp>
#include <ganglion/io/text.hpp>

#include "edge_formats.hpp"

namespace ganglion {
namespace {

constexpr auto any_separator = " \t,;";

/// False at the end.
bool skip_to_row(line_reader& lines, const file_dialect& dialect) {
  while (lines.next()) {
    if (lines.number() > dialect.skip &&
        lines.line().find_first_not_of(any_separator) != std::string_view::npos &&
        !dialect.is_comment(lines.line())) {
      return true;
    }
  }
  return false;
}

/// The least and the greatest of the ends that are numbers.
struct end_range {
  std::size_t least = SIZE_MAX;
  std::array<std::size_t, 2> most{};
};

end_range survey_ends(line_reader lines, const file_dialect& dialect) {
  end_range found;
  while (skip_to_row(lines, dialect)) {
    const auto words = words_of(lines.line(), any_separator);
    for (std::size_t side = 0; side < std::min<std::size_t>(words.size(), 2); ++side) {
      if (const auto number = parse_count(words[side])) {
        found.least = std::min(found.least, *number);
        found.most.at(side) = std::max(found.most.at(side), *number);
      }
    }
  }
  return found;
}

/// Of the next row. What is no count gives 0.
std::vector<std::size_t> read_counts(line_reader& lines, const file_dialect& dialect) {
  std::vector<std::size_t> counts;
  for (const auto word :
       skip_to_row(lines, dialect) ? words_of(lines.line(), any_separator) : words_of("")) {
    counts.push_back(parse_count(word).value_or(0));
  }
  return counts;
}

/// The number of rows that follow, and the width of the first.
using body_size = std::pair<std::size_t, std::size_t>;

body_size measure_body(line_reader lines, const file_dialect& dialect) {
  std::size_t rows = 0;
  std::size_t width = 0;
  for (; skip_to_row(lines, dialect); ++rows) {
    width = rows == 0 ? words_of(lines.line(), any_separator).size() : width;
  }
  return {rows, width};
}

/// The edges of a graph without directions may be listed so.
bool lists_both_ways(line_reader lines, const file_dialect& dialect) {
  std::multiset<std::pair<std::string_view, std::string_view>> forward;
  decltype(forward) backward;
  while (skip_to_row(lines, dialect)) {
    if (const auto words = words_of(lines.line(), any_separator); words.size() >= 2) {
      forward.emplace(words[0], words[1]);
      backward.emplace(words[1], words[0]);
    }
  }
  return forward == backward;
}

}  // namespace

std::optional<counts_line> find_counts(const opened_source& file, const file_dialect& dialect,
                                       std::optional<std::size_t> source_count) {
  line_reader lines(file.text);
  std::vector<std::size_t> counts = read_counts(lines, dialect);
  const bool could_be_counts =
      !counts.empty() && counts.size() <= 3 && std::ranges::count(counts, 0) == 0;
  // Most edge files are known by their first row, and are spared a pass over the rest.
  const auto [rows, next_width] = could_be_counts ? measure_body(lines, dialect) : body_size{};
  const bool is_said = dialect.format == file_format::counted;
  const auto refuse = [&](const std::string& why) {
    if (is_said || counts.size() == 1) {
      throw input_error(fmt::format("{}:{}: {}", file.name, lines.number(), why));
    }
    return std::nullopt;
  };
  if (rows == 0) {
    counts.clear();
    return refuse("expected the numbers of vertices and edges");
  }
  // Within a layer that has a size of its own, the line is an edge if it could be one.
  if (!is_said && counts.size() == next_width &&
      source_count > std::max(counts[0], counts[counts.size() / 2])) {
    return std::nullopt;
  }
  const bool counts_rows =
      counts.back() == rows ||
      (2 * counts.back() == rows && counts.size() > 1 && lists_both_ways(lines, dialect));
  if (counts.size() > 1 && !counts_rows) {
    return refuse(
        fmt::format("this line promises {}, but {} follow; the file may have been cut short",
                    counted(counts.back(), "edge"), with_commas(rows)));
  }
  counts_line found{lines.number(), counts.front(), counts[counts.size() == 3 ? 1 : 0]};
  const end_range ends = survey_ends(lines, dialect);
  const bool fills_last = ends.most[0] == found.sources || ends.most[1] == found.targets;
  if (ends.most[0] > found.sources || ends.most[1] > found.targets ||
      (fills_last && ends.least == 0)) {
    return counts.size() == 1 && counts_rows
               ? std::optional(counts_line{lines.number()})
               : refuse("the edges below have ends beyond the vertices that this line counts");
  }
  found.first_number = fills_last ? 1 : 0;
  if (counts.size() == 1 && counts_rows && !fills_last) {
    return counts_line{lines.number()};
  }
  // Two edges alone, such as "2 1" and "1 2", are far likelier than a count of one.
  return is_said || rows > 1 || counts.size() != next_width ? std::optional(found) : std::nullopt;
}

}  // namespace ganglion
