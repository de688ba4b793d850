#include "shell/arguments.hpp"

#include <fmt/format.h>
#include <boost/tokenizer.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>

namespace ganglion::frontend {

namespace {

template <class Number>
Number read_number(std::string_view text, std::string_view wanted) {
  Number value{};
  const auto read =
      std::from_chars(text.begin() + (text.starts_with('+') ? 1 : 0), text.end(), value);
  if (read.ec != std::errc() || read.ptr != text.end() ||
      !std::isfinite(static_cast<double>(value))) {
    throw input_error(fmt::format("expected {}, but found {}", wanted, excerpt(text)));
  }
  return value;
}

}  // namespace

std::uint64_t read_count(std::string_view text, std::string_view wanted) {
  const auto count = read_number<std::int64_t>(text, wanted);
  if (count < 0) {
    throw input_error(fmt::format("expected {}, but found {}", wanted, count));
  }
  return count;
}

arguments::arguments(const std::string& line) {
  using splitter = boost::escaped_list_separator<char>;
  for (const std::string& word : boost::tokenizer<splitter>(line, splitter("", " \t", "\""))) {
    if (word.empty()) {
      continue;
    }
    // A list of units may have blanks after its commas.
    if (!words_.empty() &&
        std::ranges::count(words_.back(), '[') > std::ranges::count(words_.back(), ']')) {
      words_.back() += ' ' + word;
    } else {
      words_.push_back(word);
    }
  }
}

bool arguments::accept(std::string_view word) {
  const bool is_next = left() > 0 && words_[next_] == word;
  next_ += is_next ? 1 : 0;
  return is_next;
}

std::string arguments::word(std::string_view wanted) {
  if (left() == 0) {
    throw input_error(fmt::format("this needs {}; `help` shows how", wanted));
  }
  return words_[next_++];
}

float arguments::real(std::string_view wanted) {
  return read_number<float>(word(wanted), wanted);
}

std::uint64_t arguments::count(std::string_view wanted) {
  return read_count(word(wanted), wanted);
}

void arguments::finish() const {
  if (left() > 0) {
    throw input_error(excerpt(peek()) + " is one word too many; `help` shows how");
  }
}

}  // namespace ganglion::frontend
