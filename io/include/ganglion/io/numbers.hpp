#pragma once

// Numbers as people write them. The locale never takes part.

#include <optional>
#include <string_view>

namespace ganglion {

struct number_style {
  char decimal = '.';
  std::optional<char> thousands;  ///< ' ' stands for no-break spaces too.
};

/// The value, if the whole of `text` is a number. It may be infinite, but is never NaN.
std::optional<double> parse_number(std::string_view text, const number_style& style = {});

/// Whether `text` is a number in some style.
bool looks_numeric(std::string_view text);

/// 1 for "true" and 0 for "false", in any letter case.
std::optional<double> parse_truth(std::string_view text);

/// Of digits alone, and no more than 18.
std::optional<std::size_t> parse_count(std::string_view text);

/// Whether `text` holds a point or a comma. Either may be a number's decimal mark.
bool could_have_fraction(std::string_view text);

/// An empty cell, a mark such as "?" or "NA", or a spreadsheet's error value.
bool is_missing(std::string_view text);

/// The same among words, where "NA", "none" and "-" may well be names.
bool is_missing_word(std::string_view text);

/// Whether the `mark` in a number could as well separate thousands, as in "1,234".
bool could_be_thousands(std::string_view text, char mark);

}  // namespace ganglion
