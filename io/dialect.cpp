#include <ganglion/io/dialect.hpp>

#include <fmt/format.h>

#include <ganglion/io/text.hpp>

namespace ganglion {
namespace {

void read_mark(parameters& keys, std::string_view name, std::string_view help,
               std::string_view marks, std::optional<char>& chosen) {
  std::vector<std::string> choices;
  std::string type;
  for (const char mark : marks) {
    choices.emplace_back(1, mark);
    type +=
        fmt::format("{}\"{}\"", type.empty() ? "" : ", ", mark == '\t' ? "\\t" : choices.back());
  }
  if (const setting* given = keys.optional(name, help, type)) {
    chosen = marks[given->as_choice(choices)];
  }
}

void read_truth(parameters& keys, std::string_view name, std::string_view help, bool& chosen) {
  if (const setting* given = keys.optional(name, help, "true or false", "true")) {
    chosen = given->as_flag();
  }
}

}  // namespace

// A label such as "#ff0000" may start a row, so in a table a comment needs its blank.
bool file_dialect::is_comment(std::string_view line) const {
  line = trim(line);
  if (!comment && use != table_use::edges) {
    return line.starts_with("# ") || line == "#";
  }
  return line.find_first_of(comment ? std::string_view(*comment) : "#%") == 0;
}

void file_dialect::read(parameters& keys) {
  encoding = keys.text("encoding", "of text files", encoding);
  read_mark(keys, "separator", "between cells, if it is not found right", ",;\t |", separator);
  read_mark(keys, "decimal", "the decimal mark, if it is not found right", ".,", decimal);
  read_mark(keys, "thousands", "the mark between thousands", ",.'", thousands);
  if (const setting* given = keys.optional("header", "whether there is one", "true or false")) {
    header = given->as_flag();
  }
  skip = keys.count("skip", "lines to pass over at the top", {.fallback = skip, .min = 0});
  if (const setting* given =
          keys.optional("comment", "the characters that start one", "text", "# and a blank")) {
    comment = given->as_text();
  }
  const auto named =
      keys.choice<file_format>("format", "of text files, if it is not found right",
                               {"auto", "delimited", "fann", "arff", "lrn", "matrix-market",
                                "counted", "adjacency", "networkx"});
  format = keys.has("format") ? named : format;
  if (format > file_format::matrix_market && use != table_use::edges) {
    keys.refuse("format", "this is for edge files");
  }
  read_truth(keys, "row_numbers", "passes over a column such as id", finds_row_numbers);
  read_truth(keys, "strict", "false takes a doubtful file as version 0.1 did", is_strict);
  if (decimal && decimal == thousands) {
    keys.refuse("thousands", "it is the same as decimal; change one of them");
  }
}

bool has_path(const setting& given) {
  return given.is_table() && given.find("path") != nullptr;
}

table_source find_source(const setting& given, file_dialect dialect,
                         const std::function<void(parameters&)>& read_more) {
  if (dialect.keys_place.empty() || given.is_table()) {
    dialect.keys_place = fmt::format(R"(in {} = {{ path = "...", ... }})", given.name());
  }
  if (!given.is_table()) {
    return {&given, std::move(dialect)};
  }
  parameters keys(given);
  const setting* path = keys.required("path", "the file", "its name in quotes");
  dialect.read(keys);
  if (read_more) {
    read_more(keys);
  }
  keys.finish();
  return {path, std::move(dialect)};
}

}  // namespace ganglion
