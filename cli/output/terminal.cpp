#include "output/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ganglion::cli {

void print(const std::string& text) {
  fmt::print("{}", text);
}

void print(const std::vector<fact>& facts, std::FILE* stream) {
  std::fflush(stdout);  // So that both streams keep their order in one file.
  std::size_t width = 18;
  for (const fact& line : facts) {
    width = std::max(width, line.name.size());
  }
  for (const fact& line : facts) {
    fmt::print(stream, "{:{}}  {}\n", line.name, width, line.value);
  }
}

void print_columns(const std::vector<std::vector<std::string>>& rows) {
  const auto first_line = [](std::string_view cell) { return cell.substr(0, cell.find('\n')); };
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      widths[column] = std::max(widths[column], first_line(row[column]).size() + 2);
    }
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += fmt::format("{:{}}", first_line(row[column]), widths[column]);
    }
    fmt::print("{}\n", line.erase(line.find_last_not_of(' ') + 1));
  }
}

void text_printer::on_text(std::string_view line) {
  fmt::print("{}\n", line);
}

void print_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) {
    fmt::print(stderr, "note: {}\n", note);
  }
}

}  // namespace ganglion::cli
