#include "output/settings.hpp"

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

namespace ganglion::frontend {
namespace {

/// Tables, such as `[[layer]]`, are no bulk.
std::size_t count_values(const setting& value) {
  if (!value.is_list() || (value.is_array() && value.names_file())) {
    return value.is_table() ? 0 : 1;
  }
  std::size_t count = 0;
  for (const setting& item : value.as_list()) {
    count += count_values(item);
  }
  return count;
}

json convert(const setting& value, std::size_t values_max) {
  if (value.is_table()) {
    json table = json::object();
    for (const setting& entry : value.as_table()) {
      table[entry.name()] = convert(entry, values_max);
    }
    return table;
  }
  if (value.is_array() && value.names_file()) {
    return fmt::format("({})", value.describe());
  }
  if (const std::size_t count = count_values(value); count > values_max) {
    return fmt::format("(a list of {})", counted(count, "value"));
  }
  if (value.is_list()) {
    json list = json::array();
    for (const setting& item : value.as_list()) {
      list.push_back(convert(item, values_max));
    }
    return list;
  }
  if (value.is_number() && !std::isfinite(value.as_any_real())) {
    return fmt::format("{}", value.as_any_real());
  }
  if (value.is_number()) {
    return value.is_integer() ? json(value.as_integer()) : json(value.as_any_real());
  }
  return value.is_text() ? json(value.as_text()) : json(value.as_flag());
}

void add_lines(std::vector<fact>& lines, const json& value, const std::string& key) {
  const bool holds_tables = value.is_array() && !value.empty() && value.front().is_object();
  if (!value.is_object() && !holds_tables) {
    lines.push_back({key, as_text(value)});
    lines.back().value.pop_back();
    return;
  }
  std::size_t number = 0;
  for (const auto& entry : value.items()) {
    add_lines(
        lines, entry.value(),
        key + (key.empty() ? "" : ".") + (holds_tables ? std::to_string(++number) : entry.key()));
  }
}

}  // namespace

json setting_json(const setting& value) {
  return convert(value, SIZE_MAX);
}

json brief_json(const setting& value) {
  return convert(value, 100);
}

std::vector<fact> list_settings(const json& settings) {
  constexpr std::size_t lines_max = 500;
  std::vector<fact> lines;
  add_lines(lines, settings, "");
  if (const std::size_t count = lines.size(); count > lines_max) {
    lines.resize(lines_max);
    lines.push_back({"and", with_commas(count - lines_max) + " more, which the JSON result has"});
  }
  return lines;
}

}  // namespace ganglion::frontend
