#include "nil/syntax/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <ganglion/error.hpp>

namespace ganglion::nil {

namespace {

constexpr std::size_t shown_bytes_each_side = 80;

bool continues_a_letter(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80;
}

std::size_t count_letters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_a_letter);
}

}  // namespace

offset source::start_of_line(offset place) const {
  return place == 0 ? 0 : static_cast<offset>(text.find_last_of("\r\n", place - 1) + 1);
}

offset source::end_of_line(offset place) const {
  return static_cast<offset>(std::min(text.find_first_of("\r\n", place), text.size()));
}

std::size_t source::line_number(offset place) const {
  std::size_t line = first_line;
  for (offset at = 0; at < place; ++at) {
    line += text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n') ? 1 : 0;
  }
  return line;
}

std::string source::message(offset place, std::string_view why) const {
  if (name.empty()) {
    return std::string(why);  // Nobody typed this text, so it would not help to quote it.
  }
  const std::string_view all = text;
  const std::size_t start = start_of_line(place);
  std::size_t first = place - std::min(place - start, shown_bytes_each_side);
  std::size_t end = std::min<std::size_t>(end_of_line(place), place + shown_bytes_each_side);
  for (; first < place && continues_a_letter(text[first]); ++first) {
  }
  for (; end > place && continues_a_letter(text[end]); --end) {
  }
  std::string shown(all.substr(first, end - first));
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  return fmt::format("{}:{}:{}: {}\n  {}\n  {:>{}}", name, line_number(place),
                     count_letters(all.substr(start, place - start)) + 1, why, shown, '^',
                     count_letters(all.substr(first, place - first)) + 1);
}

void source::refuse(offset place, std::string_view why) const {
  throw input_error(message(place, why));
}

void source::fail(offset place, std::string_view why) const {
  throw run_error(message(place, why));
}

}  // namespace ganglion::nil
