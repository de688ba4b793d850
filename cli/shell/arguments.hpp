#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ganglion::frontend {

/// The words of a command, taken one by one. Quotes keep blanks within a word. Whatever does not
/// fit is an `input_error`.
class arguments {
public:
  explicit arguments(const std::string& line);

  std::size_t left() const { return words_.size() - next_; }
  /// Empty at the end.
  std::string peek() const { return left() > 0 ? words_[next_] : ""; }
  bool accept(std::string_view word);
  /// `wanted` says what it would be, such as "a layer".
  std::string word(std::string_view wanted);
  float real(std::string_view wanted);
  std::uint64_t count(std::string_view wanted);
  std::optional<std::uint64_t> count_if_any(std::string_view wanted) {
    return left() > 0 ? std::optional(count(wanted)) : std::nullopt;
  }
  /// Call it before acting, so that a command with a stray word does nothing.
  void finish() const;

private:
  std::vector<std::string> words_;
  std::size_t next_ = 0;
};

/// Throws `input_error` unless all of `text` is a whole number.
std::uint64_t read_count(std::string_view text, std::string_view wanted);

}  // namespace ganglion::frontend
