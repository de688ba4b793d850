#include "input/sweep_plan.hpp"

#include <fmt/format.h>

#include <charconv>
#include <set>

#include <ganglion/detail/wording.hpp>

#include "input/overrides.hpp"

namespace ganglion::frontend {

namespace {

/// Cuts at the commas that stand outside all brackets and quotes.
std::vector<std::string> split_values(std::string_view text) {
  std::vector<std::string> values(1);
  int depth = 0;
  char quote = 0;
  bool is_escaped = false;
  for (const char letter : text) {
    if (quote != 0) {
      quote = letter == quote && !is_escaped ? '\0' : quote;
      is_escaped = quote == '"' && letter == '\\' && !is_escaped;
    } else if (letter == ',' && depth == 0) {
      values.emplace_back();
      continue;
    } else if ((letter == '"' || letter == '\'') && (depth > 0 || values.back().empty())) {
      quote = letter;
    } else if (letter == '[' || letter == '{') {
      ++depth;
    } else if ((letter == ']' || letter == '}') && depth > 0) {
      --depth;
    }
    if (letter != ' ' || !values.back().empty()) {
      values.back() += letter;
    }
  }
  for (std::string& value : values) {
    value.erase(value.find_last_not_of(' ') + 1);
  }
  return values;
}

/// The ends of a text such as "1..5".
std::optional<std::pair<std::int64_t, std::int64_t>> as_range(const setting& value) {
  const std::string_view text = value.is_text() ? std::string_view(value.as_text()) : "";
  const auto read = [](std::string_view digits, std::int64_t& number) {
    const auto end = std::from_chars(digits.begin(), digits.end(), number);
    return end.ec == std::errc() && end.ptr == digits.end();
  };
  const std::size_t dots = text.find("..");
  std::pair<std::int64_t, std::int64_t> ends;
  if (dots == std::string_view::npos || !read(text.substr(0, dots), ends.first) ||
      !read(text.substr(dots + 2), ends.second)) {
    return std::nullopt;
  }
  return ends;
}

/// `value` as an override of `key`. It keeps its line, for messages.
setting aimed_at(const std::string& key, setting value, setting_origin origin) {
  origin.key = key;
  value.set_origin(std::move(origin));
  return value;
}

[[noreturn]] void refuse_size(const setting& blamed) {
  blamed.refuse(fmt::format("a sweep may have up to {} points", with_commas(sweep_points_max)));
}

void add_values(sweep_axis& axis, const setting& value) {
  const auto add_one = [&](const setting& one) {
    if (axis.choices.size() == sweep_points_max) {
      refuse_size(value);
    }
    // An array would fill the table.
    axis.choices.push_back(
        {one.is_array() && setting(one).as_array().value_count() > 100
             ? setting(fmt::format("{}: {}", axis.choices.size() + 1, one.describe()))
             : one,
         {aimed_at(axis.name, one, value.origin())}});
  };
  const auto range = as_range(value);
  if (!range) {
    return add_one(value);
  }
  if (range->first > range->second) {
    value.refuse("this range is empty; write its lower end first");
  }
  for (std::int64_t number = range->first; number < range->second; ++number) {
    add_one(number);
  }
  add_one(range->second);
}

/// A case changes only the keys that it names, and keeps the rest of their tables.
void add_leaves(std::vector<setting>& overrides, const setting& table, const std::string& prefix) {
  for (const setting& entry : table.as_table()) {
    if (entry.is_table() && !entry.as_table().empty()) {
      add_leaves(overrides, entry, prefix + entry.name() + ".");
    } else {
      overrides.push_back(aimed_at(prefix + entry.name(), entry, entry.origin()));
    }
  }
}

std::set<std::string> keys_of(const sweep_axis& axis) {
  std::set<std::string> keys;
  for (const sweep_axis::choice& each : axis.choices) {
    for (const setting& value : each.overrides) {
      keys.insert(value.origin().key);
    }
  }
  return keys;
}

sweep_axis read_axis(const setting& table) {
  parameters keys(table);
  if (keys.has("cases")) {
    sweep_axis axis{keys.text("name", "what to call the cases")};
    const setting& cases = keys.table("cases", "the keys of each, under its name");
    keys.finish();
    for (const setting& each : cases.as_table()) {
      axis.choices.push_back({each.name()});
      add_leaves(axis.choices.back().overrides, each, "");
    }
    return axis;
  }
  sweep_axis axis{keys.text("key", "what to vary")};
  const setting* values = keys.required("values", "or else give a name and cases", "a list");
  keys.optional("cases", "", "");
  keys.finish();
  for (const setting& value : values->as_list()) {
    add_values(axis, value);
  }
  return axis;
}

}  // namespace

sweep_plan::sweep_plan(const file_request& file, const std::vector<std::string>& varied,
                       registry& types, const std::vector<setting>& listed)
    : types_(&types), base_(read_whole_file(file, types)) {
  if (const setting* table = base_.find("sweep")) {
    read_table(*table, file, varied.empty() && listed.empty());
    base_.erase("sweep");
  }
  for (const std::string& text : varied) {
    const assignment parts = split_assignment(text, "--vary", file);
    const setting whole = aimed_at(parts.origin.key, parts.value, parts.origin);
    sweep_axis axis{parts.origin.key};
    for (const std::string& value : split_values(parts.value)) {
      if (value.empty()) {
        whole.refuse("a value is empty; write KEY=A,B");
      }
      add_values(axis, parse_value(value, parts.origin));
    }
    add(std::move(axis), whole);
  }
  for (const setting& values : listed) {
    sweep_axis axis{values.origin().key};
    for (const setting& value : values.as_list()) {
      add_values(axis, value);
    }
    add(std::move(axis), values);
  }
  if (axes_.empty()) {
    throw input_error(file.file + ": nothing is varied; add an option such as --vary seed=1..5");
  }
}

void sweep_plan::read_table(const setting& table, const file_request& file, bool takes_axes) {
  parameters keys(table);
  const setting* shown = keys.optional("show", "the figures for the table and plots", "a list");
  const setting* axes = keys.optional("vary", "what to vary", "[[sweep.vary]] tables");
  keys.finish();
  const std::vector<setting> none;
  for (const setting& name : shown != nullptr ? shown->as_list() : none) {
    shown_.push_back(name.as_text());
  }
  for (const setting& axis : axes != nullptr && takes_axes ? axes->as_list() : none) {
    sweep_axis read = read_axis(axis);
    const auto pins_it = [&](const std::string& text) { return text.starts_with(read.name + "="); };
    if (std::ranges::none_of(file.overrides, pins_it) &&
        std::ranges::none_of(
            file.changes, [&](const setting& value) { return value.origin().key == read.name; })) {
      add(std::move(read), axis);
    }
  }
}

void sweep_plan::add(sweep_axis axis, const setting& blamed) {
  if (axis.choices.empty()) {
    blamed.refuse("there is no value; give at least one");
  }
  if (std::ranges::count(axes_, axis.name, &sweep_axis::name) > 0) {
    blamed.refuse(excerpt(axis.name) + " is varied twice; give all its values at once");
  }
  for (const sweep_axis& earlier : axes_) {
    for (const std::string& lost : keys_of(earlier)) {
      for (const std::string& key : keys_of(axis)) {
        if (lost == key || lost.starts_with(key + ".")) {
          blamed.refuse(fmt::format(
              "this would overwrite {}, which is varied too; vary it once, or after this",
              excerpt(lost)));
        }
      }
    }
  }
  if ((point_count_ *= axis.choices.size()) > sweep_points_max) {
    refuse_size(blamed);
  }
  axes_.push_back(std::move(axis));
}

std::size_t sweep_plan::choice_at(std::size_t point, std::size_t axis) const {
  for (std::size_t later = axis + 1; later < axes_.size(); ++later) {
    point /= axes_[later].choices.size();
  }
  return point % axes_[axis].choices.size();
}

setting sweep_plan::settings_at(std::size_t point) const {
  std::vector<setting> overrides;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    std::ranges::copy(axes_[axis].choices[choice_at(point, axis)].overrides,
                      std::back_inserter(overrides));
  }
  setting settings = base_;
  apply_overrides(settings, overrides, *types_);
  // Setting a topology again drops the sizes that other axes have just given for others.
  std::erase_if(overrides,
                [](const setting& each) { return each.origin().key != "machine.topology"; });
  apply_overrides(settings, overrides, *types_);
  return settings;
}

setting sweep_plan::all_settings() const {
  std::vector<setting> all{base_};
  for (const sweep_axis& axis : axes_) {
    for (const sweep_axis::choice& each : axis.choices) {
      std::ranges::copy(each.overrides, std::back_inserter(all));
    }
  }
  return setting::list(std::move(all));
}

}  // namespace ganglion::frontend
