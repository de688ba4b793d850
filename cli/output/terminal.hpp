#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include <ganglion/observer.hpp>

namespace ganglion::cli {

/// A line of a summary.
struct fact {
  std::string name;
  std::string value;
};

/// To standard output.
void print(const std::string& text);
/// In two columns.
void print(const std::vector<fact>& facts, std::FILE* stream = stdout);
/// To standard output, in columns. The first row is the heading. A cell keeps to its first line.
void print_columns(const std::vector<std::vector<std::string>>& rows);
/// Prints what a model says, to standard output.
class text_printer final : public observer {
public:
  void on_text(std::string_view line) override;
};

/// To standard error.
void print_notes(const std::vector<std::string>& notes);

}  // namespace ganglion::cli
