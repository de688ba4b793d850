#include <ganglion/io/edge_file.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/columns.hpp>
#include <ganglion/io/formats.hpp>
#include <ganglion/io/numbers.hpp>
#include <ganglion/io/text.hpp>

#include "edge_formats.hpp"
#include "header.hpp"
#include "matrix_market.hpp"

namespace ganglion {
namespace {

/// Finds the header and the columns of a table of edges, and leaves it with the rows that are
/// wanted.
class edge_table_reader {
public:
  edge_table_reader(edge_file& result, const file_dialect& dialect, const edge_keys& keys,
                    bool is_text)
      : is_text_(is_text),
        result_(&result),
        file_(result.rows.get()),
        dialect_(&dialect),
        keys_(&keys),
        header_(file_->shape().column_names) {}

  void read() {
    std::ranges::copy(file_->shape().notes, std::back_inserter(result_->notes));
    find_header();
    if (keys_->where != nullptr) {
      keep_matching_rows(*keys_->where);
    }
    result_->count = file_->shape().rows;
    read_side(result_->sources, columns_[0]);
    read_side(result_->targets, columns_[1]);
    read_values();
  }

private:
  void read_values() {
    std::vector<std::size_t> columns;
    std::vector<std::vector<float>*> lists;
    if (const auto column = keys_->reads_delays ? find_delays() : std::nullopt) {
      columns.push_back(*column);
      lists.push_back(&result_->delays);
      columns_.erase(std::remove(columns_.begin() + 2, columns_.end(), columns.front()),
                     columns_.end());
    }
    if (const auto column = keys_->reads_weights ? find_weights() : std::nullopt) {
      columns.push_back(*column);
      lists.push_back(&result_->weights);
    }
    const std::vector<float> values =
        columns.empty() ? std::vector<float>() : take_complete_numbers(*file_, columns);
    for (std::size_t index = 0; index < values.size(); ++index) {
      lists[index % lists.size()]->push_back(values[index]);
    }
  }

  std::optional<std::size_t> find_delays() {
    const auto named = std::ranges::find_if(header_, [](const std::string& each) {
      return name_key(each).find("delay") != std::string::npos;
    });
    if (named == header_.end()) {
      if (header_.empty() && columns_.size() > 3) {
        result_->notes.push_back(fmt::format(
            "{}: no column is read as delays, since no header names one delay", result_->name));
      }
      return std::nullopt;
    }
    if (!names_milliseconds(*named, {"delay"})) {
      file_->refuse(
          fmt::format("the column {} may hold delays, but not in a known unit; give them in ms, "
                      "and name it delay",
                      excerpt(*named)));
    }
    return named - header_.begin();
  }

  /// In a table of words alone, titles may stand above it.
  std::size_t find_top_row() const {
    for (std::size_t row = 0; row < file_->shape().rows; ++row) {
      if (std::ranges::count_if(cells_of(row), &std::string::size) >= 2) {
        return row;
      }
    }
    return 0;
  }

  std::vector<std::string> cells_of(std::size_t row) const {
    std::vector<std::string> cells;
    cells.reserve(file_->shape().cols);
    for (std::size_t column = 0; column < file_->shape().cols; ++column) {
      cells.push_back(file_->text(row, column));
    }
    return cells;
  }

  /// The source's and the target's come first. Returns whether `names` says which they are.
  bool order_columns(const std::vector<std::string>& names) {
    columns_ = file_->data_columns();
    const std::array<std::size_t, 2> ends{
        static_cast<std::size_t>(std::ranges::find_if(names, names_source) - names.begin()),
        static_cast<std::size_t>(std::ranges::find_if(names, names_target) - names.begin())};
    const bool are_named = std::ranges::max(ends) < names.size();
    if (are_named) {
      std::erase_if(columns_,
                    [&](std::size_t column) { return std::ranges::count(ends, column) > 0; });
      columns_.insert(columns_.begin(), ends.begin(), ends.end());
    }
    if (columns_.size() < 2) {
      file_->refuse("each row needs a source and a target");
    }
    return are_named;
  }

  /// Between names alone, the top row is a header if neither of its names occurs again.
  bool could_be_header(std::size_t top, bool names_ends) const {
    if (dialect_->header == false || !(is_text_ || names_ends) || file_->shape().rows < top + 2 ||
        file_->try_numbers(columns_[0]) || file_->try_numbers(columns_[1]) ||
        (columns_.size() > 2 && file_->try_numbers(columns_[2]))) {
      return false;
    }
    const std::array first{file_->text(top, columns_[0]), file_->text(top, columns_[1])};
    for (std::size_t row = top + 1;
         !(names_ends && dialect_->is_strict) && row < file_->shape().rows; ++row) {
      if (std::ranges::count(first, file_->text(row, columns_[0])) +
              std::ranges::count(first, file_->text(row, columns_[1])) >
          0) {
        return false;
      }
    }
    return std::ranges::count(first, "") == 0;
  }

  void find_header() {
    if (!header_.empty()) {
      order_columns(header_);
      return;
    }
    const std::size_t top = find_top_row();
    const bool names_ends = order_columns(cells_of(top));
    if (names_ends && dialect_->is_strict && file_->shape().rows == top + 1) {
      file_->refuse("it has a header, but no edges below that");
    }
    if (!could_be_header(top, names_ends)) {
      return;
    }
    header_ = cells_of(top);
    if (!names_ends) {
      result_->notes.push_back(fmt::format(
          "{}: taken for a header, since {} and {} occur nowhere else; if it is an edge, put "
          "\"source\" and \"target\" above it",
          file_->place(top), excerpt(header_[columns_[0]]), excerpt(header_[columns_[1]])));
    }
    std::vector<std::size_t> below(file_->shape().rows - top - 1);
    std::iota(below.begin(), below.end(), top + 1);
    file_->keep_rows(below);
  }

  void keep_matching_rows(const setting& where) {
    for (const setting& condition : where.as_table()) {
      setting name(condition.name());
      name.set_origin(condition.origin());
      const std::size_t column = find_column(*file_, header_, name);
      const std::vector<setting> wanted =
          condition.is_list() ? condition.as_list() : std::vector{condition};
      std::vector<std::size_t> kept;
      for (std::size_t row = 0; row < file_->shape().rows; ++row) {
        const std::string text = file_->text(row, column);
        if (std::ranges::any_of(wanted,
                                [&](const setting& value) { return matches(text, value); })) {
          kept.push_back(row);
        }
      }
      if (kept.empty()) {
        condition.refuse(
            fmt::format("no edge of {} has this; the first has {}", result_->name,
                        excerpt(file_->shape().rows > 0 ? file_->text(0, column) : "")));
      }
      file_->keep_rows(kept);
      conditions_.push_back(column);
    }
  }

  static bool matches(const std::string& text, const setting& value) {
    if (value.is_flag()) {
      return parse_truth(text) == (value.as_flag() ? 1 : 0);
    }
    return value.is_number() ? parse_number(text) == value.as_real()
                             : composed(text) == composed(value.as_text());
  }

  void read_side(edge_side& side, std::size_t column) {
    side.column = column;
    const bool are_names = keys_->names != nullptr && keys_->names->as_flag();
    if (!are_names && side.declared_names.empty()) {
      side.numbers = file_->try_numbers(column);
    }
    side.may_be_names = keys_->names == nullptr && side.declared_count == 0;
    for (std::size_t row = 0; side.numbers && row < side.numbers->size(); ++row) {
      (*side.numbers)[row] -= static_cast<double>(result_->first_number);
    }
  }

  std::optional<std::size_t> find_weights() {
    if (keys_->weight_column != nullptr) {
      return find_column(*file_, header_, *keys_->weight_column);
    }
    const auto named = std::ranges::find(header_, "weight", name_key);
    if (named != header_.end() &&
        (dialect_->is_strict || std::ranges::any_of(header_, names_source))) {
      const std::size_t column = named - header_.begin();
      if (dialect_->is_strict && (column == columns_[0] || column == columns_[1])) {
        file_->refuse("each row needs a source and a target, before its weight");
      }
      return column;
    }
    std::vector<std::size_t> rest(columns_.begin() + 2, columns_.end());
    if (dialect_->is_strict) {
      file_->find_row_numbers();
      std::erase_if(rest, [&](std::size_t column) {
        return std::ranges::count(file_->shape().id_columns, column) +
                       std::ranges::count(conditions_, column) >
                   0 ||
               holds_no_number(column);
      });
    }
    if (rest.size() + 2 < columns_.size() || rest.size() > 1) {
      result_->notes.push_back(fmt::format(
          "{}: {}; weight_column chooses", result_->name,
          rest.empty() ? "no column was taken for weights"
                       : "the weights are those of " + file_->column_label(rest.front())));
    }
    return rest.empty() ? std::nullopt : std::optional(rest.front());
  }

  /// Such as a column of types. One that holds both words and numbers is a faulty one of weights.
  bool holds_no_number(std::size_t column) const {
    for (std::size_t row = 0; row < file_->shape().rows; ++row) {
      const std::string text = file_->text(row, column);
      if (text.find_first_of("0123456789") < 2 || looks_numeric(text) || parse_truth(text)) {
        return false;
      }
    }
    return true;
  }

  bool is_text_;  ///< Rows that are written as a list have no header but one that names the ends.
  edge_file* result_;
  table* file_;
  const file_dialect* dialect_;
  const edge_keys* keys_;
  std::vector<std::string> header_;
  std::vector<std::size_t> columns_;
  std::vector<std::size_t> conditions_;  ///< The columns that `where` names.
};

edge_file edges_of(const sparse_matrix& matrix, const edge_keys& keys) {
  for (const setting* key : {keys.weight_column, keys.where}) {
    if (key != nullptr) {
      key->refuse(matrix.name + " is a matrix, which has no columns to choose by");
    }
  }
  edge_file result{.name = matrix.name,
                   .count = matrix.entries.size(),
                   .sources = {.numbers = std::vector<double>(), .declared_count = matrix.rows},
                   .targets = {.numbers = std::vector<double>(), .declared_count = matrix.cols},
                   .first_number = 1,
                   .has_both_ways = matrix.is_mirrored};
  for (const sparse_matrix::entry& each : matrix.entries) {
    result.sources.numbers->push_back(each.row);
    result.targets.numbers->push_back(each.col);
    if (matrix.has_values && keys.reads_weights) {
      result.weights.push_back(each.value);
    }
  }
  return result;
}

/// Its `rows` are set, and whatever the format declares.
edge_file parse_edge_rows(const opened_source& file, file_dialect dialect, const edge_keys& keys) {
  const auto may_be = [&](file_format format) {
    return dialect.format == format || dialect.format == file_format::automatic;
  };
  if (auto rows = may_be(file_format::networkx) ? try_read_networkx(file, dialect) : nullptr) {
    return {file.name, std::move(rows)};
  }
  edge_file result{file.name};
  if (const auto counts = may_be(file_format::counted) && !dialect.header
                              ? find_counts(file, dialect, keys.source_count)
                              : std::nullopt) {
    dialect.skip = counts->line;
    result.sources.declared_count = counts->sources;
    result.targets.declared_count = counts->targets;
    result.first_number = counts->first_number;
    result.notes.push_back(fmt::format(
        R"({}:{}: taken for counts, with units numbered from {}; if it is an edge, set format = "delimited" {})",
        file.name, counts->line, counts->first_number, dialect.keys_place));
  } else if (!dialect.is_strict && !dialect.separator && !dialect.header && dialect.skip == 0) {
    result.rows = try_read_fann(file.name, file.text, dialect);
  }
  if (!result.rows) {
    records cells = split_records(file.text, dialect);
    if (auto matrix = may_be(file_format::adjacency) && result.notes.empty()
                          ? try_read_adjacency(file.name, cells, dialect)
                          : std::nullopt) {
      return std::move(*matrix);
    }
    result.rows = read_delimited(file.name, std::move(cells), dialect);
  }
  return result;
}

void scale_weights(edge_file& edges, const setting& scale) {
  const double factor = scale.as_real();
  edges.weights.resize(edges.count, 1);
  for (float& weight : edges.weights) {
    weight = static_cast<float>(weight * factor);
    if (std::isinf(weight)) {
      scale.refuse("this makes some weights too large for a 32-bit float");
    }
  }
}

}  // namespace

void edge_keys::read(parameters& keys) {
  const auto read_key = [&](const setting*& key, const char* name, const char* help,
                            const char* type) {
    const setting* given = keys.optional(name, help, type);
    key = given != nullptr ? given : key;
  };
  read_key(where, "where", "for edges: only rows with these values",
           R"(a table such as { type = "chemical" })");
  read_key(names, "names", "for edges: whether ends that are numbers are names", "true or false");
  if (reads_weights) {
    read_key(weight_column, "weight_column", "for edges: where the weights are",
             "a column's name or number");
    read_key(scale, "scale", "for edges: multiplies the file's weights", "a number");
  }
}

table_source find_edge_source(const setting& given, edge_keys& keys) {
  return find_source(given, {.use = table_use::edges}, [&](parameters& own) { keys.read(own); });
}

edge_file parse_edges(opened_source file, const file_dialect& dialect, const edge_keys& keys) {
  edge_file result;
  const bool is_text = !file.rows;
  if (file.rows) {
    result = {file.rows->shape().name, std::move(file.rows)};
  } else if (file.sparse != nullptr) {
    result = edges_of(entries_of(*file.sparse), keys);
  } else if (dialect.format == file_format::matrix_market ||
             (dialect.format == file_format::automatic && looks_like_matrix_market(file.text))) {
    result = edges_of(read_matrix_market(file.name, file.text), keys);
  } else {
    result = parse_edge_rows(file, dialect, keys);
  }
  if (result.rows) {
    edge_table_reader(result, dialect, keys, is_text).read();
  }
  if (keys.scale != nullptr) {
    scale_weights(result, *keys.scale);
  }
  return result;
}

}  // namespace ganglion
