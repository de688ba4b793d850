#include <ganglion/io/columns.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/categories.hpp>
#include <ganglion/io/text.hpp>

namespace ganglion {

namespace {

/// Finds columns by name: exactly if it can, and else whatever the letter case and spacing.
class name_index {
public:
  explicit name_index(const table& file) : name_index(file, file.shape().column_names) {}

  name_index(const table& file, const std::vector<std::string>& names)
      : file_(&file), names_(&names) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      exact_[names[column]].push_back(column);
      loose_[name_key(names[column])].push_back(column);
    }
    std::map<std::string, std::set<std::size_t>> aliases;
    for (const auto& [alias, column] : file.shape().aliases) {
      aliases[name_key(alias)].insert(column);
    }
    for (const auto& [key, columns] : aliases) {
      loose_.try_emplace(key, columns.begin(), columns.end());
    }
  }

  std::optional<std::size_t> find(const std::string& name) const {
    auto found = exact_.find(composed(name));
    if (found == exact_.end() && (found = loose_.find(name_key(name))) == loose_.end()) {
      return std::nullopt;
    }
    const auto& columns = found->second;
    if (columns.size() > 1) {
      file_->refuse(fmt::format("{} could be column {} or {}; rename one, or use numbers",
                                excerpt(name), columns[0] + 1, columns[1] + 1));
    }
    return columns.front();
  }

  const std::vector<std::string>& all() const { return *names_; }

private:
  const table* file_;
  const std::vector<std::string>* names_;
  std::map<std::string, std::vector<std::size_t>> exact_;
  std::map<std::string, std::vector<std::size_t>> loose_;
};

std::size_t find_column(const table& file, const name_index& names, const setting& choice) {
  const auto& shape = file.shape();
  if (!choice.is_text()) {
    if (!choice.is_integer() || choice.as_integer() < 1 ||
        static_cast<std::size_t>(choice.as_integer()) > shape.cols) {
      choice.expected(fmt::format("a column of {}: its name, or a number from 1 to {}", shape.name,
                                  shape.cols));
    }
    return choice.as_integer() - 1;
  }
  if (const auto column = names.find(choice.as_text())) {
    return *column;
  }
  if (shape.rows == 1 && names.all().empty()) {
    file.refuse("it has only one line; add rows below the header");
  }
  choice.refuse(fmt::format(
      "{} has no column {}; {}", shape.name, excerpt(choice.as_text()),
      names.all().empty()
          ? "no header was found in it, so give the column's number, or set header = true"
          : suggest(choice.as_text(), names.all())));
}

std::vector<std::size_t> find_columns(const table& file, const name_index& names,
                                      const setting* choice) {
  if (choice == nullptr) {
    return {};
  }
  if (!choice->is_list()) {
    return {find_column(file, names, *choice)};
  }
  std::vector<std::size_t> columns;
  std::set<std::size_t> seen;
  for (const setting& item : choice->as_list()) {
    if (!seen.insert(columns.emplace_back(find_column(file, names, item))).second) {
      item.refuse(file.column_label(columns.back()) + " is listed twice; remove one");
    }
  }
  return columns;
}

std::vector<std::size_t> format_targets(const table& file) {
  std::vector<std::size_t> columns(file.shape().target_cols);
  std::iota(columns.begin(), columns.end(), file.shape().cols - columns.size());
  return columns;
}

column_roles match_by_name(const table& file, const table::layout& first,
                           const column_roles& roles) {
  const name_index names(file);
  column_roles matched{.categories = roles.categories};
  for (const std::size_t column : roles.inputs) {
    const auto found = names.find(first.column_names[column]);
    if (!found) {
      file.refuse(fmt::format("it has no column {}, which {} has; {}",
                              excerpt(first.column_names[column]), first.name,
                              suggest(first.column_names[column], file.shape().column_names)));
    }
    matched.inputs.push_back(*found);
  }
  for (const std::size_t column : roles.labels) {
    if (const auto found = names.find(first.column_names[column])) {
      matched.labels.push_back(*found);
    }
  }
  matched.labels.resize(matched.labels.size() == roles.labels.size() ? roles.labels.size() : 0);
  return matched;
}

}  // namespace

std::vector<std::size_t> column_roles::input_columns() const {
  std::vector<std::size_t> columns;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    columns.insert(columns.end(), std::max<std::size_t>(categories[index].size(), 1),
                   inputs[index]);
  }
  return columns;
}

column_roles column_roles::part(std::size_t first, std::size_t end) const {
  column_roles chosen;
  for (std::size_t index = 0, input = 0; index < inputs.size(); ++index) {
    const std::size_t start =
        std::exchange(input, input + std::max<std::size_t>(categories[index].size(), 1));
    if (start >= first && input <= end) {
      chosen.inputs.push_back(inputs[index]);
      chosen.categories.push_back(categories[index]);
    }
  }
  return chosen;
}

std::size_t find_column(const table& file, const std::vector<std::string>& names,
                        const setting& choice) {
  return find_column(file, name_index(file, names), choice);
}

column_roles choose_columns(const table& file, const column_keys& keys,
                            std::vector<std::string>& notes) {
  const name_index names(file);
  column_roles roles;
  roles.labels =
      keys.label != nullptr ? find_columns(file, names, keys.label) : format_targets(file);
  roles.inputs =
      keys.columns != nullptr ? find_columns(file, names, keys.columns) : file.data_columns();
  std::set<std::size_t> unwanted(roles.labels.begin(), roles.labels.end());
  for (const std::size_t column : find_columns(file, names, keys.ignore)) {
    unwanted.insert(column);
  }
  std::erase_if(roles.inputs, [&](std::size_t column) { return unwanted.contains(column); });
  if (roles.inputs.empty()) {
    file.refuse("no column is left as an input; check label, columns, ignore and separator");
  }
  for (const std::size_t column : file.shape().id_columns) {
    if (keys.columns == nullptr && !unwanted.contains(column)) {
      notes.push_back(
          fmt::format("{}: {} only numbers the rows, and is no input; row_numbers = false in "
                      "[data] would keep it",
                      file.shape().name, file.column_label(column)));
    }
  }
  const std::vector<std::size_t> declared = keys.categories != nullptr
                                                ? find_columns(file, names, keys.categories)
                                                : file.shape().nominal_columns;
  for (const std::size_t column : roles.inputs) {
    roles.categories.push_back(
        find_categories(file, column, std::ranges::count(declared, column) > 0, notes));
  }
  return roles;
}

column_roles match_columns(const table& file, const table::layout& first, column_roles roles,
                           std::vector<std::string>& notes) {
  const auto& shape = file.shape();
  if (!shape.column_names.empty() && !first.column_names.empty() &&
      shape.column_names != first.column_names) {
    return match_by_name(file, first, roles);
  }
  if (shape.cols == first.cols &&
      (shape.target_cols == first.target_cols || shape.target_cols * first.target_cols == 0)) {
    return roles;
  }
  const std::vector<std::size_t> labels = std::exchange(roles.labels, {});
  if (shape.target_cols == 0 && file.data_columns().size() == roles.inputs.size() &&
      std::ranges::is_sorted(roles.inputs)) {
    roles.inputs = file.data_columns();
    return roles;
  }
  if (shape.target_cols == 0 && shape.cols + labels.size() == first.cols) {
    for (std::size_t& column : roles.inputs) {
      column -= std::ranges::count_if(labels, [&](std::size_t label) { return label < column; });
    }
    if (shape.cols == roles.inputs.size() + labels.size()) {
      notes.push_back(fmt::format("{}: taken to have the columns of {} but for the labels",
                                  shape.name, first.name));
    }
    return roles;
  }
  file.refuse(fmt::format("its {} do not match the {} of {}; give both the same columns",
                          counted(shape.cols, "column"), first.cols, first.name));
}

}  // namespace ganglion
