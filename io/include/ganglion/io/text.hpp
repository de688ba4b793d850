#pragma once

#include <span>
#include <string>
#include <string_view>

#include <ganglion/io/dialect.hpp>

namespace ganglion {

/// UTF-8 without a byte-order mark. Throws `input_error`, with the line, if `bytes` are not in
/// the dialect's encoding.
std::string decode(std::string bytes, const file_dialect& dialect, std::string_view file);

/// The parts of a line between any of the `marks`. None is empty.
std::vector<std::string_view> words_of(std::string_view line, std::string_view marks = " \t");

/// Without blanks, no-break spaces and NULs at either end.
std::string_view trim(std::string_view text);

/// Unlike `std::tolower`, the same in every locale.
constexpr char ascii_lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// In Unicode's composed form, so that text which looks the same is the same.
std::string composed(std::string_view text);

/// Equal for names that differ only in letter case, width, spacing or punctuation.
std::string name_key(std::string_view name);

/// Whether a column's name is one of the `stems` or its plural, with "ms" or with no unit.
bool names_milliseconds(std::string_view name, std::initializer_list<std::string_view> stems);

/// Such as "'Oak' and 'oak'", for two of these different names that have one key.
std::optional<std::string> find_lookalikes(std::span<const std::string> names);

/// Splits text at LF, CRLF or CR.
class line_reader {
public:
  explicit line_reader(std::string_view text) : rest_(text) {}

  /// Returns false at the end.
  bool next();
  std::string_view line() const { return line_; }
  /// From 1.
  std::size_t number() const { return number_; }

private:
  std::string_view rest_;
  std::string_view line_;
  std::size_t number_ = 0;
};

}  // namespace ganglion
