#include <ganglion/io/categories.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <ganglion/detail/memory.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/io/numbers.hpp>
#include <ganglion/io/text.hpp>

namespace ganglion {
namespace {

/// More than this are likelier names or dates.
constexpr std::size_t found_categories_max = 100;

/// pandas writes 2 as 2.0 once its column has a gap.
std::string category_of(std::string_view text) {
  return composed(text.ends_with(".0") && looks_numeric(text) ? text.substr(0, text.size() - 2)
                                                              : text);
}

/// Such as "$5" or "10%".
bool is_amount(std::string text) {
  std::erase_if(text, [](char mark) { return mark == '$' || mark == '%'; });
  return looks_numeric(text);
}

/// `first_input` is the column's first in the first row.
void encode(const table& file, std::size_t column, std::span<const std::string> categories,
            std::span<float> inputs, std::size_t first_input, std::vector<std::string>& notes) {
  const std::size_t width = inputs.size() / file.shape().rows;
  bool has_noted = false;
  for (std::size_t row = 0; row < file.shape().rows; ++row) {
    const auto own = inputs.subspan(row * width + first_input, categories.size());
    const std::string text = category_of(file.text(row, column));
    if (const auto found = std::ranges::lower_bound(categories, text);
        found != categories.end() && *found == text) {
      own[found - categories.begin()] = 1;
    } else if (is_missing(text)) {
      std::ranges::fill(own, NAN);
    } else if (!std::exchange(has_noted, true)) {
      notes.push_back(
          fmt::format("{}: {}: {} is in no training row, so it counts as none of the categories",
                      file.place(row), file.column_label(column), excerpt(text)));
    }
  }
}

}  // namespace

std::vector<std::string> find_categories(const table& file, std::size_t column, bool is_declared,
                                         std::vector<std::string>& notes) {
  std::set<std::string> found;
  std::size_t filled = 0;
  bool has_word = false;
  for (std::size_t row = 0; row < file.shape().rows; ++row) {
    const std::string text = file.text(row, column);
    if (!is_declared && (is_amount(text) || found.size() > found_categories_max)) {
      return {};
    }
    if (!is_missing_word(text)) {
      found.insert(category_of(text));
      ++filled;
      has_word |= !is_missing(text) && !parse_truth(text);
    }
  }
  if (!is_declared &&
      (!has_word || found.size() == filled || (found.size() > 10 && 2 * found.size() > filled))) {
    return {};
  }
  if (!is_declared) {
    notes.push_back(fmt::format(
        "{}: {} holds {}, and gives an input for each; if it is no input, name it "
        "as the label in [data], or add it to ignore",
        file.shape().name, file.column_label(column),
        found.size() == 1 ? "one category" : fmt::format("{} categories", found.size())));
  }
  std::vector<std::string> categories(found.begin(), found.end());
  if (const auto twins = find_lookalikes(categories)) {
    notes.push_back(fmt::format("{}: {}: {} count as different categories", file.shape().name,
                                file.column_label(column), *twins));
  }
  return categories;
}

std::vector<float> take_inputs(table& file, const column_roles& roles,
                               std::vector<std::string>& notes) {
  std::vector<std::size_t> numeric;
  for (std::size_t index = 0; index < roles.inputs.size(); ++index) {
    if (roles.categories[index].empty()) {
      numeric.push_back(roles.inputs[index]);
    }
  }
  if (numeric.size() == roles.inputs.size()) {
    return file.take_numbers(numeric);
  }
  const std::size_t rows = file.shape().rows;
  const std::size_t width = roles.input_columns().size();
  require_memory(2.0 * sizeof(float) * static_cast<double>(rows * width), file.shape().name,
                 "use fewer categories");
  std::vector<float> inputs(rows * width);
  const std::vector<float> numbers =
      file.take_numbers(numeric);  // Only all its columns use a table up.
  for (std::size_t index = 0, input = 0, number = 0; index < roles.inputs.size(); ++index) {
    if (const auto& categories = roles.categories[index]; !categories.empty()) {
      encode(file, roles.inputs[index], categories, inputs, input, notes);
      input += categories.size();
      continue;
    }
    for (std::size_t row = 0; row < rows; ++row) {
      inputs[row * width + input] = numbers[row * numeric.size() + number];
    }
    ++input;
    ++number;
  }
  return inputs;
}

}  // namespace ganglion
