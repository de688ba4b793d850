#pragma once

#include <memory>

#include "nil/syntax/lexer.hpp"

namespace ganglion::nil {

constexpr std::size_t nesting_max = 1000;

/// Takes a source's tokens one by one. Whatever does not fit is an `input_error` at its place.
class token_reader {
public:
  /// Counts one level of nesting for as long as it lives.
  class level {
  public:
    explicit level(token_reader& reader);
    level(const level&) = delete;
    level& operator=(const level&) = delete;
    ~level() { --reader_->depth_; }

  private:
    token_reader* reader_;
  };

  explicit token_reader(std::shared_ptr<const source> text, offset first = 0,
                        offset end = UINT32_MAX);

  const std::shared_ptr<const source>& text() const { return source_; }
  const token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  const token& last() const { return tokens_[next_ - 1]; }
  bool is_at_end() const { return peek().what == token::kind::end; }
  const token& take();

  /// Takes this symbol or keyword, if it comes next.
  bool accept(std::string_view word);
  void expect(std::string_view word);
  /// `wanted` says what it would name, such as "a link".
  const token& take_name(std::string_view wanted);
  /// A whole number from 1.
  std::size_t take_count(std::string_view wanted);

  [[noreturn]] void expected(std::string_view wanted) const;
  [[noreturn]] void refuse(const token& at, std::string_view why) const {
    source_->refuse(at.place, why);
  }

private:
  std::shared_ptr<const source> source_;
  std::vector<token> tokens_;
  std::size_t next_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace ganglion::nil
