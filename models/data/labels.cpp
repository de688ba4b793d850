#include "data/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/numbers.hpp>
#include <ganglion/io/text.hpp>

namespace ganglion {

raw_labels raw_labels::select(std::span<const std::size_t> rows) const {
  raw_labels chosen{.number_cols = number_cols, .stray = stray, .is_exact = is_exact};
  for (const std::size_t row : texts.empty() ? rows.first(0) : rows) {
    chosen.texts.push_back(texts[row]);
    std::ranges::copy(std::span(numbers).subspan(row * number_cols, number_cols),
                      std::back_inserter(chosen.numbers));
  }
  return chosen;
}

namespace {

/// Names the first word in a column that is otherwise mostly measurements.
std::string find_stray(const table& file, std::size_t column, std::size_t first_row) {
  constexpr std::size_t numbered_classes_max = 20;
  std::vector<std::size_t> words;
  std::set<std::string> numbers;
  bool has_fraction = false;
  for (std::size_t row = first_row; row < file.shape().rows; ++row) {
    const std::string text = file.text(row, column);
    if (looks_numeric(text)) {
      has_fraction |= could_have_fraction(text);
      numbers.insert(text);
    } else if (!is_missing(text)) {
      words.push_back(row);
    }
  }
  const bool are_measured = has_fraction || numbers.size() > numbered_classes_max;
  if (words.empty() || words.size() >= numbers.size() || !are_measured) {
    return "";
  }
  return fmt::format("{}: {}: {}", file.place(words.front()), file.column_label(column),
                     excerpt(file.text(words.front(), column)));
}

raw_labels read_one_column(const table& file, std::size_t column, std::size_t first_row) {
  raw_labels labels;
  if (const auto numbers = file.try_numbers(column)) {
    labels = {{}, 1, {numbers->begin() + static_cast<std::ptrdiff_t>(first_row), numbers->end()}};
  } else {
    labels.stray = find_stray(file, column, first_row);
  }
  labels.is_exact = file.shape().is_exact;
  for (std::size_t row = first_row; row < file.shape().rows; ++row) {
    const std::string text = file.text(row, column);
    const bool is_absent = labels.number_cols > 0 ? is_missing(text) : is_missing_word(text);
    labels.texts.push_back(is_absent ? "" : composed(text));
  }
  return labels;
}

std::optional<std::vector<double>> try_truths(const table& file, std::size_t column) {
  std::vector<double> numbers;
  for (std::size_t row = 0; row < file.shape().rows; ++row) {
    const std::string text = file.text(row, column);
    if (std::isnan(numbers.emplace_back(parse_truth(text).value_or(NAN))) && !is_missing(text)) {
      return std::nullopt;
    }
  }
  return numbers;
}

raw_labels read_targets(const table& file, std::span<const std::size_t> columns) {
  raw_labels labels{{}, columns.size(), std::vector<double>(file.shape().rows * columns.size())};
  for (std::size_t index = 0; index < columns.size(); ++index) {
    auto numbers = file.try_numbers(columns[index]);
    numbers = numbers ? std::move(numbers) : try_truths(file, columns[index]);
    if (!numbers) {
      file.refuse(file.column_label(columns[index]) +
                  " holds text, but several labels for a row must all be numbers");
    }
    for (std::size_t row = 0; row < numbers->size(); ++row) {
      labels.numbers[row * columns.size() + index] = (*numbers)[row];
    }
  }
  const auto& names = file.shape().column_names;
  for (std::size_t row = 0; row < file.shape().rows; ++row) {
    const auto values = std::span(labels.numbers).subspan(row * columns.size(), columns.size());
    const std::size_t largest = std::ranges::max_element(values) - values.begin();
    const bool is_named = !names.empty() && !names[columns[largest]].empty();
    labels.texts.push_back(is_named ? names[columns[largest]] : std::to_string(largest));
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) {
      labels.texts.back().clear();
    }
  }
  return labels;
}

/// What makes two labels one class, and orders the classes.
using class_key = std::pair<double, std::string_view>;

class_key key_of(const raw_labels& labels, std::size_t row, bool by_number) {
  if (!by_number) {
    return {0, labels.texts[row]};
  }
  const auto values =
      std::span(labels.numbers).subspan(row * labels.number_cols, labels.number_cols);
  const auto largest = std::ranges::max_element(values);
  if (values.size() > 1) {
    return {static_cast<double>(largest - values.begin()), ""};
  }
  // From 2^53 on, only their digits tell neighbouring whole numbers apart.
  return {*largest, labels.is_exact && std::fabs(*largest) >= 0x1p53
                        ? std::string_view(labels.texts[row])
                        : ""};
}

void note_doubtful_classes(dataset& data) {
  for (const std::string& name : data.class_names) {
    if (is_missing(name)) {
      data.notes.push_back(fmt::format(
          "the label {} counts as a class; leave the cell empty where a label is missing",
          excerpt(name)));
    }
  }
}

}  // namespace

raw_labels read_labels(const table& file, std::span<const std::size_t> columns,
                       std::size_t first_row) {
  if (columns.empty()) {
    return {};
  }
  return columns.size() == 1 ? read_one_column(file, columns.front(), first_row)
                             : read_targets(file, columns);
}

void rename_classes(dataset& data, const setting& names) {
  const auto& list = names.as_list();
  for (std::string& name : data.class_names) {
    const double number = parse_number(name).value_or(-1);
    if (number < 0 || number >= static_cast<double>(list.size()) || number != std::floor(number)) {
      names.refuse(fmt::format(
          "there is no name for the label {}; the first name is for 0, the next for 1, and so on",
          excerpt(name)));
    }
    name = list[static_cast<std::size_t>(number)].as_text();
  }
}

void number_labels(dataset& data, const raw_labels& train, const raw_labels& test) {
  const bool by_number = train.number_cols > 0 && (test.texts.empty() || test.number_cols > 0);
  struct class_entry {
    std::string_view name;
    std::uint32_t position = 0;
  };
  std::map<class_key, class_entry> classes;
  for (const raw_labels* labels : {&train, &test}) {
    for (std::size_t row = 0; row < labels->texts.size(); ++row) {
      // "1" and "1.0" are one class, with the shorter name.
      auto& name = classes[key_of(*labels, row, by_number)].name;
      name = name.empty() || labels->texts[row].size() < name.size() ? labels->texts[row] : name;
    }
  }
  for (auto& [key, entry] : classes) {
    entry.position = static_cast<std::uint32_t>(data.class_names.size());
    data.class_names.emplace_back(entry.name);
  }
  const auto apply = [&](const raw_labels& labels, examples& part) {
    for (std::size_t row = 0; row < labels.texts.size(); ++row) {
      part.classes.push_back(classes[key_of(labels, row, by_number)].position);
    }
    if (by_number) {
      part.targets = {labels.texts.size(), labels.number_cols};
      for (const double value : labels.numbers) {
        part.targets.values.push_back(static_cast<float>(value));
      }
    }
  };
  apply(train, data.train);
  if (data.separate_test) {
    apply(test, *data.separate_test);
  }
  if (!by_number) {
    if (const auto twins = find_lookalikes(data.class_names)) {
      data.notes.push_back(fmt::format("the labels {} count as different classes", *twins));
    }
    note_doubtful_classes(data);
    data.stray_label = train.stray.empty() ? test.stray : train.stray;
  }
}

void judge_labels(dataset& data, bool are_named) {
  constexpr std::size_t few = 20;
  const auto all_targets = [&](auto test) {
    return std::ranges::all_of(data.train.targets.values, test) &&
           std::ranges::all_of(data.test().targets.values, test);
  };
  const matrix& targets = data.train.targets;
  data.has_amounts = !all_targets([](float value) { return value == std::floor(value); });
  if (targets.cols == 0 || data.has_amounts) {
    return;
  }
  if (targets.cols > 1) {
    for (std::size_t row = 0; row < targets.rows; ++row) {
      data.has_amounts |= std::ranges::count(targets.row(row), 1) != 1;
    }
    data.has_amounts |= !all_targets([](float value) { return std::fabs(value) <= 1; });
    return;
  }
  const std::size_t kinds = data.class_names.size();
  if (kinds <= 2 || are_named) {
    return;
  }
  std::vector<std::size_t> counts(kinds);
  for (const std::uint32_t each : data.train.classes) {
    ++counts[each];
  }
  const auto [rarest, commonest] = std::ranges::minmax(counts);
  const auto are_codes_up_to = [&](std::size_t last) {
    return all_targets(
        [&](float value) { return value >= -1 && value <= static_cast<float>(last); });
  };
  // Few values are classes if they recur or are small. Many are if they are numbered through, and
  // about equally common, as those of an alphabet are and ages are not.
  data.has_amounts = kinds <= few ? 2 * kinds > targets.rows && !are_codes_up_to(few)
                                  : !are_codes_up_to(kinds) || rarest < 2 || commonest > 4 * rarest;
  data.label_doubt = fmt::format(
      R"(the labels are {} different whole numbers, and were taken for {}; if they are {}, set label_kind = "{}" in [data])",
      with_commas(kinds), data.has_amounts ? "amounts" : "classes",
      data.has_amounts ? "classes" : "amounts", data.has_amounts ? "classes" : "amounts");
}

}  // namespace ganglion
