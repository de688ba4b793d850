#include "terminal/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

namespace ganglion::frontend {

namespace {

std::atomic<int>& first_fault() {
  static std::atomic<int> number;
  return number;
}

void note_fault(bool has_failed) {
  if (int none = 0; has_failed) {
    first_fault().compare_exchange_strong(none, errno);
  }
}

}  // namespace

void print(std::string_view text, std::FILE* stream) {
  note_fault(std::fwrite(text.data(), 1, text.size(), stream) < text.size() && stream == stdout);
}

void flush_output() {
  note_fault(std::fflush(stdout) != 0 || std::ferror(stdout) != 0);
}

std::error_code output_fault() {
  return {first_fault(), std::generic_category()};
}

void print(const std::vector<fact>& facts, std::FILE* stream) {
  flush_output();  // So that both streams keep their order in one file.
  print(as_lines(facts), stream);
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
    print(line.erase(line.find_last_not_of(' ') + 1) + '\n');
  }
}

void text_printer::on_text(std::string_view line) {
  print(line);
  print("\n");
}

void print_note(const std::string& note) {
  print("note: " + note + '\n', stderr);
}

void print_notes(const std::vector<std::string>& notes) {
  std::ranges::for_each(notes, print_note);
}

}  // namespace ganglion::frontend
