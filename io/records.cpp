#include <ganglion/io/records.hpp>

#include <csv.h>

#include <algorithm>
#include <map>

#include <ganglion/io/numbers.hpp>
#include <ganglion/io/text.hpp>

namespace ganglion {

records::records(std::string_view text, char separator, const file_dialect& dialect,
                 std::size_t count_max)
    : separator_(separator) {
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owned(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_blk_size(&parser, std::size_t{1} << 20U);  // Its buffer grows by this much at a time.
  const auto on_cell = [](void* cell, std::size_t size, void* self) {
    static_cast<records*>(self)->add_cell(static_cast<const char*>(cell), size);
  };
  const auto on_end = [](int, void* self) { static_cast<records*>(self)->end_record(); };

  // Line by line, since the parser does not count them.
  std::string line;
  for (line_reader lines(text); count() < count_max && lines.next();) {
    if (lines.number() <= dialect.skip || (record_line_ == 0 && trim(lines.line()).empty())) {
      continue;
    }
    if (record_line_ == 0 && dialect.is_comment(lines.line())) {
      if (comments_.size() < 1000) {
        comments_.push_back({lines.number(), std::string(trim(trim(lines.line()).substr(1)))});
      }
      continue;
    }
    record_line_ = record_line_ == 0 ? lines.number() : record_line_;
    (line = lines.line()) += '\n';
    if (separator == ' ') {
      std::ranges::replace(line, '\t', ' ');
    }
    if (csv_parse(&parser, line.data(), line.size(), on_cell, on_end, this) < line.size()) {
      break;
    }
  }
  if (record_line_ != 0) {
    bad_quote_line_ = record_line_;
  }
  if (separator == '\t') {
    close_up_tabs();
  }
}

void records::add(std::size_t line, std::span<const std::string_view> cells) {
  record_line_ = line;
  for (const std::string_view cell : cells) {
    add_cell(cell.data(), cell.size());
  }
  end_record();
}

std::vector<std::string> records::cells_of(const comment& remark) const {
  const records split(remark.text, separator_, {.comment = ""});
  std::vector<std::string> cells;
  for (std::size_t column = 0; split.count() == 1 && column < split.filled_width(0); ++column) {
    cells.push_back(composed(split.cell(0, column)));
  }
  return cells;
}

void records::add_cell(const char* text, std::size_t size) {
  if (text != nullptr || separator_ != ' ') {
    text_ += trim({text, size});
    cell_starts_.push_back(text_.size());
  }
}

void records::end_record() {
  if (cell_starts_[first_cells_.back()] == text_.size()) {
    cell_starts_.resize(first_cells_.back() + 1);
    empty_lines_.push_back(record_line_);
  } else {
    first_cells_.push_back(cell_starts_.size() - 1);
    lines_.push_back(record_line_);
  }
  record_line_ = 0;
}

// People double tabs to line columns up. That is what happened if the rows differ in length, and
// would not without their empty cells.
void records::close_up_tabs() {
  records closed = *this;
  closed.cell_starts_ = closed.first_cells_ = {0};
  for (std::size_t record = 0; record < count(); ++record) {
    for (std::size_t cell = first_cells_[record]; cell < first_cells_[record + 1]; ++cell) {
      if (cell_starts_[cell + 1] > cell_starts_[cell]) {
        closed.cell_starts_.push_back(cell_starts_[cell + 1]);
      }
    }
    closed.first_cells_.push_back(closed.cell_starts_.size() - 1);
  }
  const std::size_t usual = usual_width();
  const std::size_t usual_closed = closed.usual_width();
  bool mends_a_row = false;
  for (std::size_t record = 0; record < count(); ++record) {
    const bool is_regular = width(record) >= usual && filled_width(record) <= usual;
    const bool would_be = closed.width(record) == usual_closed;
    if (is_regular && !would_be && has_number(record)) {
      return;
    }
    mends_a_row |= !is_regular && would_be && closed.width(record) > 1;
  }
  if (mends_a_row) {
    cell_starts_ = std::move(closed.cell_starts_);
    first_cells_ = std::move(closed.first_cells_);
  }
}

std::string_view records::cell(std::size_t record, std::size_t column) const {
  if (column >= width(record)) {
    return {};
  }
  const std::size_t index = first_cells_[record] + column;
  return std::string_view(text_).substr(cell_starts_[index],
                                        cell_starts_[index + 1] - cell_starts_[index]);
}

std::size_t records::filled_width(std::size_t record) const {
  std::size_t filled = width(record);
  while (cell(record, filled - 1).empty()) {
    --filled;
  }
  return filled;
}

std::size_t records::usual_width() const {
  std::map<std::size_t, std::size_t> cells_by_width;
  for (std::size_t record = 0; record < count(); ++record) {
    // A line of prose above the table must not outweigh it.
    cells_by_width[width(record)] += has_number(record) ? width(record) * count() : 1;
  }
  const auto most = std::ranges::max_element(cells_by_width, {}, [](auto it) { return it.second; });
  return most == cells_by_width.end() ? 0 : most->first;
}

bool records::has_number(std::size_t record) const {
  for (std::size_t column = 0; column < width(record); ++column) {
    if (looks_numeric(cell(record, column))) {
      return true;
    }
  }
  return false;
}

namespace {

struct candidate {
  char mark;
  std::pair<double, double> score;
  std::size_t width;
};

/// How well a separator suits the start of a file: the share of its cells that are numbers in rows
/// of the usual width, and then the share of its rows that have that width.
std::pair<double, double> suitability(const records& sample) {
  const std::size_t usual = sample.usual_width();
  double cells = 0;
  double numbers = 0;
  double regular = 0;
  for (std::size_t record = 0; record < sample.count(); ++record) {
    const bool is_regular = sample.width(record) >= usual && sample.filled_width(record) <= usual;
    regular += is_regular ? 1 : 0;
    if (!sample.has_number(record)) {
      continue;
    }
    for (std::size_t column = 0; column < sample.width(record); ++column) {
      const auto cell = sample.cell(record, column);
      cells += 1;
      numbers += is_regular && (looks_numeric(cell) || is_missing(cell)) ? 1 : 0;
    }
  }
  if (usual < 2) {
    return {-1, 0};
  }
  const double share_regular = regular / static_cast<double>(sample.count());
  return {share_regular * numbers / std::max(cells, 1.0), share_regular};
}

}  // namespace

records split_records(std::string_view text, file_dialect dialect) {
  constexpr std::size_t sample_records = 200;
  // Excel reads and writes a first line such as "sep=;".
  if (line_reader lines(text);
      lines.next() && lines.line().size() == 5 && text.starts_with("sep=")) {
    dialect.separator = dialect.separator.value_or(text[4]);
    dialect.skip = std::max<std::size_t>(dialect.skip, 1);
  }
  if (dialect.separator) {
    return {text, *dialect.separator, dialect};
  }
  std::vector<candidate> candidates;
  // A label may hold blanks and bars.
  for (const char mark : std::string_view(dialect.use == table_use::labels ? "\t;," : "\t;, |")) {
    if (mark != dialect.decimal) {
      const records sample(text, mark, dialect, sample_records);
      candidates.push_back({mark, suitability(sample), sample.usual_width()});
    }
  }
  const auto by_score = [&] {
    return *std::ranges::max_element(candidates, {}, &candidate::score);
  };
  if (const candidate best = by_score(); best.mark == ',' && dialect.is_strict) {
    // Cut at its decimal comma, "a;b;0,5" gives a greater share of numbers than it has.
    std::erase_if(candidates, [&](const candidate& other) {
      return other.score.first <= 0 || other.score.second < best.score.second ||
             other.mark == ',' || (other.mark == ' ' && other.width <= best.width);
    });
    return {text, candidates.empty() ? ',' : by_score().mark, dialect};
  }
  return {text, by_score().mark, dialect};
}

}  // namespace ganglion
