#include "nil/syntax/lexer.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <ganglion/detail/wording.hpp>

namespace ganglion::nil {

namespace {

constexpr std::array keywords{
    "add",  "all", "and",     "begin", "construct", "delete", "do",   "end",    "exp",  "fi",
    "fun",  "get", "getwt",   "go",    "if",        "input",  "int",  "ival",   "join", "ldconst",
    "load", "nde", "not",     "od",    "or",        "output", "read", "readst", "real", "rep",
    "rmv",  "rnd", "run_net", "save",  "skip",      "stop",   "xor"};
constexpr std::array<std::string_view, 7> long_symbols{"->", "=>", ":=", "<=", ">=", "<>", ".."};

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool starts_name(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}

class lexer {
public:
  lexer(const source& text, offset first, offset end)
      : source_(&text), text_(std::string_view(text.text).substr(0, end)), at_(first) {}

  token next() {
    skip_blanks_and_comments();
    start_ = at_;
    if (at_ == text_.size()) {
      return made(token::kind::end);
    }
    if (starts_name(peek())) {
      return read_word();
    }
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
      return read_number();
    }
    return peek() == '"' || peek() == '\'' ? read_quoted() : read_symbol();
  }

private:
  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  std::string_view rest() const { return text_.substr(at_); }
  token made(token::kind what) const {
    return {what, text_.substr(start_, at_ - start_), static_cast<offset>(start_)};
  }
  [[noreturn]] void refuse(std::string_view why) const {
    source_->refuse(static_cast<offset>(start_), why);
  }

  void skip_blanks_and_comments() {
    for (;;) {
      start_ = at_ = std::min(text_.find_first_not_of(" \t\r\n\f\v", at_), text_.size());
      if (rest().starts_with("\u00A0")) {  // Text that is copied from a page has these.
        at_ += 2;
      } else if (rest().starts_with("//")) {
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      } else if (!rest().starts_with("/*")) {
        return;
      } else if (const std::size_t end = text_.find("*/", at_ + 2); end != std::string_view::npos) {
        at_ = end + 2;
      } else {
        refuse("this comment has no end; add */");
      }
    }
  }

  token read_word() {
    for (; starts_name(peek()) || is_digit(peek()); ++at_) {
    }
    token word = made(token::kind::name);
    if (std::ranges::count(keywords, word.spelling) > 0) {
      word.what = token::kind::keyword;
    }
    return word;
  }

  void skip_digits() {
    for (; is_digit(peek()); ++at_) {
    }
  }

  token read_number() {
    skip_digits();
    const std::size_t end_of_whole = at_;
    if (peek() == '.' && peek(1) != '.') {
      ++at_;
      skip_digits();
    }
    const std::size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
    if ((peek() == 'e' || peek() == 'E') && is_digit(peek(1 + sign))) {
      at_ += 1 + sign;
      skip_digits();
    }
    return at_ == end_of_whole
               ? number_as<std::int32_t>(token::kind::integer,
                                         "an int holds up to 2,147,483,647; write this as a real")
               : number_as<float>(token::kind::real,
                                  "this lies outside the range of a 32-bit real");
  }

  template <class Number>
  token number_as(token::kind what, std::string_view fault) const {
    token read = made(what);
    Number value{};
    if (std::from_chars(read.spelling.begin(), read.spelling.end(), value).ec != std::errc()) {
      refuse(fault);
    }
    read.number = value;
    return read;
  }

  token read_quoted() {
    const char quote = peek();
    const std::size_t end = text_.find_first_of(std::string{quote, '\r', '\n'}, at_ + 1);
    if (end == std::string_view::npos || text_[end] != quote) {
      refuse("this quotation does not end on its line");
    }
    at_ = end + 1;
    token quoted = made(quote == '"' ? token::kind::text : token::kind::character);
    quoted.spelling = quoted.spelling.substr(1, quoted.spelling.size() - 2);
    if (quote == '\'' && quoted.spelling.size() != 1) {
      refuse("single quotes hold one ASCII character; put text in double quotes");
    }
    quoted.number = quote == '\'' ? static_cast<unsigned char>(quoted.spelling.front()) : 0;
    return quoted;
  }

  token read_symbol() {
    if (std::ranges::count(long_symbols, rest().substr(0, 2)) > 0) {
      ++at_;
    } else if (static_cast<unsigned char>(peek()) > 0x7F || peek() == '\0') {
      refuse(
          "outside comments and quotations NIL takes only ASCII; type this again, with straight "
          "quotes, and save the file as UTF-8");
    } else if (std::string_view("()[]{},;:.+-*/<>=").find(peek()) == std::string_view::npos) {
      refuse(excerpt(rest().substr(0, 1)) + " has no meaning in NIL");
    }
    ++at_;
    return made(token::kind::symbol);
  }

  const source* source_;
  std::string_view text_;
  std::size_t at_;
  std::size_t start_ = 0;
};

}  // namespace

std::vector<token> tokenise(const source& text, offset first, offset end) {
  lexer reader(text, first, end);
  std::vector<token> tokens{reader.next()};
  while (tokens.back().what != token::kind::end) {
    tokens.push_back(reader.next());
  }
  return tokens;
}

}  // namespace ganglion::nil
