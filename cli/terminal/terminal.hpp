#pragma once

#include <cstdio>
#include <string>
#include <system_error>
#include <vector>

#include <ganglion/observer.hpp>

#include "output/fact.hpp"

namespace ganglion::frontend {

/// It never throws, so that a run whose terminal has gone can still be saved. See `output_fault`.
void print(std::string_view text, std::FILE* stream = stdout);
void flush_output();
/// Why standard output has lost something, if it has. Any thread may ask.
std::error_code output_fault();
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
void print_note(const std::string& note);
void print_notes(const std::vector<std::string>& notes);

}  // namespace ganglion::frontend
