#include <ganglion/detail/wording.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

namespace ganglion {

namespace {

char folded(char letter) {
  if (letter >= 'A' && letter <= 'Z') {
    return static_cast<char>(letter - 'A' + 'a');
  }
  return letter == '-' ? '_' : letter;
}

/// Insertions, deletions, replacements and swaps of neighbours, whatever the letter case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const std::size_t replace = folded(a[i - 1]) == folded(b[j - 1]) ? 0 : 1;
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + replace});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

constexpr std::size_t excerpt_bytes_max = 60;

}  // namespace

std::string suggest(std::string_view unknown, std::span<const std::string> known) {
  constexpr std::size_t listed_max = 24;
  if (known.empty()) {
    return "there is nothing to choose from";
  }
  unknown = unknown.substr(0, excerpt_bytes_max);
  const std::string* nearest = nullptr;
  std::size_t least = unknown.size() / 3 + 1;
  for (const auto& name : known) {
    const auto distance = edit_distance(unknown, name.substr(0, excerpt_bytes_max));
    if (distance < least || (distance == least && nearest == nullptr && distance < name.size())) {
      nearest = &name;
      least = distance;
    }
  }
  if (nearest != nullptr) {
    return fmt::format("did you mean {}?", excerpt(*nearest));
  }
  std::vector<std::string> listed;
  for (const auto& name : known.first(std::min(known.size(), listed_max))) {
    listed.push_back(excerpt(name));
  }
  return fmt::format("choose from {}{}", fmt::join(listed, ", "),
                     known.size() > listed_max ? ", ..." : "");
}

std::string with_commas(std::uint64_t number) {
  return fmt::format("{}", fmt::group_digits(number));
}

std::string counted(std::uint64_t number, std::string_view noun) {
  const char* plural = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : plural);
}

std::string byte_size(double bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < units.size(); ++unit) {
    bytes /= 1000;
  }
  return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 1, units.at(unit));
}

std::string quantity(double amount, std::string_view unit) {
  constexpr std::array prefixes{"", "m", "µ", "n", "p"};
  std::size_t prefix = 0;
  // What rounds to 1 in four digits keeps its prefix.
  for (; amount > 0 && amount < 0.99995 && prefix + 1 < prefixes.size(); ++prefix) {
    amount *= 1000;
  }
  return fmt::format("{:.4g} {}{}", amount, prefixes.at(prefix), unit);
}

std::string excerpt(std::string_view text) {
  std::string shown = "'";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool continues_a_character = (code & 0xC0U) == 0x80;
    if (shown.size() > excerpt_bytes_max + (continues_a_character ? 3 : 0)) {
      return shown + "...'";
    }
    shown += code < 0x20 || code == 0x7F ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
  }
  return shown + "'";
}

std::string as_indented_lines(std::span<const std::string> lines) {
  const std::size_t shown = std::min<std::size_t>(lines.size(), 8);
  std::string text;
  for (const auto& line : lines.first(shown)) {
    text += "\n  " + line;
  }
  return shown < lines.size() ? fmt::format("{}\n  and {} more", text, lines.size() - shown) : text;
}

}  // namespace ganglion
