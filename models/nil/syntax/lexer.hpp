#pragma once

#include <vector>

#include "nil/syntax/source.hpp"

namespace ganglion::nil {

struct token {
  enum class kind { name, keyword, symbol, integer, real, character, text, end };

  kind what = kind::end;
  std::string_view spelling;  ///< Of a text, without its quotes.
  offset place = 0;
  double number = 0;

  bool is(std::string_view word) const {
    return (what == kind::keyword || what == kind::symbol) && spelling == word;
  }
};

/// The tokens from `first` up to `end`, and then one of `kind::end`. They point into `text`. Throws
/// `input_error`.
std::vector<token> tokenise(const source& text, offset first, offset end);

}  // namespace ganglion::nil
