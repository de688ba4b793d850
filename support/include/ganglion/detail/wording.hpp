#pragma once

// Pieces of the messages that users read.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace ganglion {

/// The remedy for an unknown name: "did you mean 'x'?" if one is near, else the whole choice.
std::string suggest(std::string_view unknown, std::span<const std::string> known);

/// 1234567 as "1,234,567".
std::string with_commas(std::uint64_t number);

/// "1 row" or "2,000 rows".
std::string counted(std::uint64_t number, std::string_view noun);

/// "12 B" or "3.4 GB".
std::string byte_size(double bytes);

/// "12.5 µs" or "300 J".
std::string quantity(double amount, std::string_view unit);

/// A user's text in quotes, cut short and with control characters escaped.
std::string excerpt(std::string_view text);

/// The first few of `lines`, each on a new, indented line, and then how many more there are.
std::string as_indented_lines(std::span<const std::string> lines);

}  // namespace ganglion
