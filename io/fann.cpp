// FANN: a line with the numbers of rows, inputs and outputs; then each row's inputs and outputs,
// usually on a line each, and perhaps wrapped.

#include <fmt/format.h>

#include <cmath>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>
#include <ganglion/io/formats.hpp>
#include <ganglion/io/numbers.hpp>
#include <ganglion/io/text.hpp>

namespace ganglion {

namespace {

/// The words of the next line that has any. Empty at the end.
std::vector<std::string_view> next_words(line_reader& lines) {
  std::vector<std::string_view> words;
  while (words.empty() && lines.next()) {
    words = words_of(lines.line());
  }
  return words;
}

struct fann_header {
  std::size_t rows;
  std::size_t inputs;
  std::size_t outputs;

  std::size_t width() const { return inputs + outputs; }
};

std::optional<fann_header> read_header(line_reader& lines) {
  std::vector<std::size_t> counts;
  for (const auto word : next_words(lines)) {
    if (word.size() > 9 || word.find_first_not_of("0123456789") != std::string_view::npos) {
      return std::nullopt;
    }
    counts.push_back(static_cast<std::size_t>(*parse_number(word)));
  }
  if (counts.size() != 3 || counts[0] == 0 || counts[1] == 0 || counts[2] == 0) {
    return std::nullopt;
  }
  return fann_header{counts[0], counts[1], counts[2]};
}

/// A table of three whole numbers a row starts the same way, so the lines below must agree.
bool body_agrees(const fann_header& header, line_reader lines) {
  const std::size_t first = next_words(lines).size();
  const std::size_t second = next_words(lines).size();
  if (first != 3 || (second != 3 && second != 0) || (header.inputs == 3 && header.outputs == 3)) {
    return first == header.width() || (first == header.inputs && first + second <= header.width());
  }
  std::size_t words = first + second;
  for (auto more = next_words(lines); !more.empty(); more = next_words(lines)) {
    words += more.size();
  }
  return header.width() == 3 && words == header.rows * header.width();
}

/// Whether the count of values is right, and each row's inputs and outputs end with a line.
bool is_wrapped(const fann_header& header, line_reader lines) {
  std::size_t words = 0;
  std::size_t row_ends = 0;
  for (auto more = next_words(lines); !more.empty(); more = next_words(lines)) {
    words += more.size();
    row_ends += words % header.width() == 0 ? 1 : 0;
  }
  return words == header.rows * header.width() && row_ends == header.rows;
}

}  // namespace

std::unique_ptr<table> try_read_fann(const std::string& name, std::string_view text,
                                     const file_dialect& dialect) {
  line_reader lines(text);
  const auto header = read_header(lines);
  const bool is_said = dialect.format == file_format::fann;
  if (!header && is_said) {
    throw input_error(name + ": a FANN file starts with its numbers of rows, inputs and outputs");
  }
  const bool may_wrap = is_said || (header && dialect.is_strict && is_wrapped(*header, lines));
  if (!header || (!may_wrap && !body_agrees(*header, lines))) {
    return nullptr;
  }
  std::vector<std::string> notes;
  if (line_reader body = lines;
      !is_said && next_words(body).size() == 3 && next_words(body).size() == 3) {
    notes.push_back(fmt::format(
        R"({}: read as a FANN file; if it is a plain table, set format = "delimited" {})", name,
        dialect.keys_place));
  }
  const auto refuse = [&](std::string_view why) {
    throw input_error(fmt::format("{}:{}: {}", name, lines.number(), why));
  };
  std::vector<float> values;
  std::vector<std::size_t> row_lines;
  for (auto words = next_words(lines); !words.empty(); words = next_words(lines)) {
    const std::size_t column = values.size() % header->width();
    row_lines.resize((values.size() + words.size() - 1) / header->width() + 1, lines.number());
    if (const std::size_t end = column + words.size();
        !may_wrap && end != header->inputs && end != header->width()) {
      refuse(fmt::format("this line has {}, but the FANN header says {} and then {}",
                         counted(words.size(), "value"), counted(header->inputs, "input"),
                         counted(header->outputs, "output")));
    }
    for (const auto word : words) {
      const auto value = parse_number(word);
      if (!value && !is_missing(word)) {
        refuse(excerpt(word) + " is not a number; mend it");
      }
      values.push_back(static_cast<float>(value.value_or(NAN)));
    }
  }
  if (values.size() != header->rows * header->width()) {
    refuse(
        fmt::format("the FANN header promises {}, but the file {} {}; mend its first line, or "
                    "if it is a plain table, set format = \"delimited\" {}",
                    counted(header->rows, "row"),
                    values.size() < header->rows * header->width() ? "is truncated after" : "has",
                    values.size() / header->width(), dialect.keys_place));
  }
  return make_array_table({.name = name,
                           .rows = header->rows,
                           .cols = header->width(),
                           .target_cols = header->outputs,
                           .notes = std::move(notes)},
                          std::move(values), std::move(row_lines));
}

}  // namespace ganglion
