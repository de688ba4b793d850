// A banner, comments that start with %, a line of sizes, and the entries. A coordinate file gives
// each one's row and column, from 1. An array gives all the values, column by column.

#include "matrix_market.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include <ganglion/detail/memory.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/io/formats.hpp>
#include <ganglion/io/numbers.hpp>
#include <ganglion/io/text.hpp>

namespace ganglion {
namespace {

class market_reader {
public:
  market_reader(const std::string& name, std::string_view text) : lines_(text), result_{name} {}

  sparse_matrix read() && {
    read_banner();
    const auto sizes = next_words();
    if (sizes.size() != (is_array_ ? 2 : 3)) {
      refuse(fmt::format("expected the numbers of {}",
                         is_array_ ? "rows and columns" : "rows, columns and entries"));
    }
    const std::size_t rows = result_.rows = number(sizes[0], 1, INT32_MAX);
    result_.cols =
        number(sizes[1], result_.is_mirrored ? rows : 1, result_.is_mirrored ? rows : INT32_MAX);
    const std::size_t stored =
        result_.is_mirrored ? rows * (rows + 1) / 2 - first_row(0) * rows : rows * result_.cols;
    const std::size_t promised = is_array_ ? stored : number(sizes[2], 0, SIZE_MAX);
    next_.row = first_row(0);
    std::size_t count = 0;
    for (auto words = next_words(); !words.empty(); words = next_words()) {
      if (++count > promised) {
        refuse(fmt::format("the line of sizes promises only {} entries", with_commas(promised)));
      }
      read_entry(words);
    }
    if (count < promised) {
      refuse(fmt::format("the file ends after {} of {} entries; it may have been cut short",
                         with_commas(count), with_commas(promised)));
    }
    return std::move(result_);
  }

private:
  [[noreturn]] void refuse(std::string_view why) const {
    throw input_error(fmt::format("{}:{}: {}", result_.name, lines_.number(), why));
  }

  std::vector<std::string_view> next_words() {
    while (lines_.next()) {
      if (auto words = words_of(lines_.line()); !words.empty() && !words[0].starts_with('%')) {
        return words;
      }
    }
    return {};
  }

  void read_banner() {
    while (lines_.next() && trim(lines_.line()).empty()) {
    }
    const auto words = words_of(lines_.line());
    const auto says = [&](std::size_t at, std::string_view word) {
      return at < words.size() && boost::iequals(words[at], word);
    };
    is_array_ = says(2, "array");
    is_skew_ = says(4, "skew-symmetric");
    result_.has_values = !says(3, "pattern");
    result_.is_mirrored = is_skew_ || says(4, "symmetric");
    if (!says(1, "matrix") || (!is_array_ && !says(2, "coordinate")) || says(3, "complex") ||
        (is_array_ && !result_.has_values) || (!result_.is_mirrored && !says(4, "general"))) {
      refuse(
          "expected the banner of a real matrix, such as '%%MatrixMarket matrix coordinate real "
          "general'");
    }
  }

  std::size_t number(std::string_view word, std::size_t least, std::size_t most) const {
    const auto count = parse_count(word);
    if (!count || *count < least || *count > most) {
      refuse(fmt::format("expected a whole number from {} to {}, but found {}", least,
                         with_commas(most), excerpt(word)));
    }
    return *count;
  }

  /// Of a column of an array.
  std::uint32_t first_row(std::uint32_t col) const {
    return result_.is_mirrored ? col + (is_skew_ ? 1 : 0) : 0;
  }

  void read_entry(const std::vector<std::string_view>& words) {
    if (const std::size_t due = (is_array_ ? 0 : 2) + (result_.has_values ? 1 : 0);
        words.size() != due) {
      refuse(fmt::format("this line has {}, but an entry has {}", counted(words.size(), "value"),
                         due));
    }
    sparse_matrix::entry read = next_;
    if (!is_array_) {
      read.row = static_cast<std::uint32_t>(number(words[0], 1, result_.rows) - 1);
      read.col = static_cast<std::uint32_t>(number(words[1], 1, result_.cols) - 1);
    } else if (++next_.row == result_.rows) {
      next_.row = first_row(++next_.col);
    }
    read.value =
        result_.has_values ? static_cast<float>(parse_number(words.back()).value_or(NAN)) : 1;
    if (!std::isfinite(read.value)) {
      refuse(excerpt(words.back()) + " is no number that fits a 32-bit float; mend it");
    }
    if (!is_array_ || read.value != 0) {
      result_.entries.push_back(read);
      if (result_.is_mirrored && read.row != read.col) {
        result_.entries.push_back({read.col, read.row, is_skew_ ? -read.value : read.value});
      }
    }
  }

  line_reader lines_;
  sparse_matrix result_;
  bool is_array_ = false;
  bool is_skew_ = false;
  sparse_matrix::entry next_{};  ///< Of an array.
};

}  // namespace

bool looks_like_matrix_market(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return boost::istarts_with(text, "%%MatrixMarket") || boost::istarts_with(text, "%MatrixMarket");
}

sparse_matrix read_matrix_market(const std::string& name, std::string_view text) {
  return market_reader(name, text).read();
}

std::unique_ptr<table> as_dense(const sparse_matrix& source) {
  require_memory(2.0 * sizeof(float) * static_cast<double>(source.rows * source.cols), source.name,
                 R"(read it with pattern = "edges")");
  std::vector<float> values(source.rows * source.cols);
  for (const sparse_matrix::entry& each : source.entries) {
    values[each.row * source.cols + each.col] += each.value;
  }
  return make_array_table({source.name, source.rows, source.cols}, std::move(values));
}

}  // namespace ganglion
