#include "nil/syntax/token_reader.hpp"

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

namespace ganglion::nil {

token_reader::level::level(token_reader& reader) : reader_(&reader) {
  if (reader.depth_ == nesting_max) {
    reader.refuse(reader.last(),
                  fmt::format("this is nested more than {} deep", with_commas(nesting_max)));
  }
  ++reader.depth_;
}

token_reader::token_reader(std::shared_ptr<const source> text, offset first, offset end)
    : source_(std::move(text)), tokens_(tokenise(*source_, first, end)) {}

const token& token_reader::take() {
  const token& taken = peek();
  next_ += is_at_end() ? 0 : 1;
  return taken;
}

bool token_reader::accept(std::string_view word) {
  const bool is_next = peek().is(word);
  next_ += is_next ? 1 : 0;
  return is_next;
}

void token_reader::expect(std::string_view word) {
  if (!accept(word)) {
    expected(excerpt(word));
  }
}

const token& token_reader::take_name(std::string_view wanted) {
  if (peek().what != token::kind::name) {
    expected(wanted);
  }
  return take();
}

std::size_t token_reader::take_count(std::string_view wanted) {
  if (peek().what != token::kind::integer || peek().number < 1) {
    expected(fmt::format("{}, a whole number from 1", wanted));
  }
  return static_cast<std::size_t>(take().number);
}

void token_reader::expected(std::string_view wanted) const {
  const token& found = peek();
  const std::string description =
      is_at_end()
          ? "the end"
          : (found.what == token::kind::keyword ? "the keyword " : "") + excerpt(found.spelling);
  // What a line lacks at its end is shown there, and not where the next one starts.
  const bool is_missed_earlier =
      next_ > 0 &&
      (is_at_end() || (wanted == "';'" && source_->end_of_line(last().place) < found.place));
  refuse(is_missed_earlier ? last() : found,
         fmt::format("expected {}{}, but found {}", wanted, is_missed_earlier ? " after this" : "",
                     description));
}

}  // namespace ganglion::nil
