#include "output/sweep_table.hpp"

#include <fmt/format.h>

#include <cmath>

#include <ganglion/detail/wording.hpp>
#include <ganglion/version.hpp>

#include "output/result.hpp"
#include "output/settings.hpp"

namespace ganglion::frontend {

namespace {

std::string plain_text(const json& value) {
  if (value.is_null()) {
    return "";
  }
  const std::string text = as_text(value);
  return value.is_string() ? value.get<std::string>() : text.substr(0, text.size() - 1);
}

named_table::cell as_table_cell(const json& value) {
  if (value.is_number_integer()) {
    return value.get<std::int64_t>();
  }
  return value.is_number() ? named_table::cell(value.get<double>()) : plain_text(value);
}

void keep_shared(json& shared, const json& other) {
  if (shared.is_object() && other.is_object()) {
    for (const auto& entry : shared.items()) {
      keep_shared(entry.value(), other.value(entry.key(), json()));
    }
  } else if (shared.is_array() && other.is_array() && shared.size() == other.size()) {
    for (std::size_t index = 0; index < shared.size(); ++index) {
      keep_shared(shared[index], other[index]);
    }
  } else if (shared != other) {
    shared = "(varies)";
  }
}

}  // namespace

std::string label_text(const setting& value) {
  return plain_text(setting_json(value));
}

void sweep_table::add_result(json result) {
  result = brief_result(std::move(result));
  for (const auto& entry : result.items()) {
    if (entry.key() != "experiment") {
      add_keys(entry.value(), entry.key());
    }
  }
  points_.push_back({std::move(result)});
}

void sweep_table::add_failure(std::string error) {
  points_.push_back({nullptr, std::move(error)});
}

void sweep_table::add_keys(const json& value, const std::string& key) {
  if (value.is_object()) {
    for (const auto& entry : value.items()) {
      add_keys(entry.value(), key.empty() ? entry.key() : key + "." + entry.key());
    }
  } else if (!value.is_array() && std::ranges::count(keys_, key) == 0 &&
             std::ranges::count(plan_->axes(), key, &sweep_axis::name) == 0) {
    keys_.push_back(key);
  }
}

json sweep_table::figure(std::size_t point, const std::string& key) const {
  const json* value = &points_[point].result;
  for (std::size_t first = 0; first <= key.size();) {
    const std::size_t end = std::min(key.find('.', first), key.size());
    const auto found = value->find(key.substr(first, end - first));
    if (found == value->end()) {
      return nullptr;
    }
    value = &*found;
    first = end + 1;
  }
  return *value;
}

std::vector<std::string> sweep_table::shown() const {
  const auto is_known = [&](const std::string& key) { return std::ranges::count(keys_, key) > 0; };
  std::vector<std::string> keys;
  std::ranges::copy_if(wanted_, std::back_inserter(keys), is_known);
  if (keys.empty()) {
    std::ranges::copy_if(keys_, std::back_inserter(keys),
                         [](const std::string& key) { return key.starts_with("results."); });
    const std::vector<std::string> usual{"shortfall", "traffic.hops", "traffic.simulated_seconds",
                                         "digest"};
    std::ranges::copy_if(usual, std::back_inserter(keys), is_known);
  }
  return keys;
}

std::vector<std::string> sweep_table::notes() const {
  std::vector<std::string> notes;
  for (const std::string& key : wanted_) {
    if (!keys_.empty() && std::ranges::count(keys_, key) == 0 &&
        std::ranges::count(plan_->axes(), key, &sweep_axis::name) == 0) {
      const auto longer = std::ranges::find_if(
          keys_, [&](const std::string& known) { return known.ends_with("." + key); });
      notes.push_back(fmt::format("no point has a figure {} to show; {}", excerpt(key),
                                  suggest(longer != keys_.end() ? *longer : key, keys_)));
    }
  }
  return notes;
}

std::vector<std::vector<std::string>> sweep_table::as_cells() const {
  const std::vector<std::string> keys = shown();
  const bool has_errors =
      std::ranges::any_of(points_, [](const outcome& point) { return !point.error.empty(); });
  std::vector<std::vector<std::string>> rows(size() + 1);
  for (std::size_t axis = 0; axis < plan_->axes().size(); ++axis) {
    rows.front().push_back(plan_->axes()[axis].name);
    for (std::size_t point = 0; point < size(); ++point) {
      rows[point + 1].push_back(label_text(plan_->label_at(point, axis)));
    }
  }
  for (const std::string& key : keys) {
    const bool is_plain = key.starts_with("results.") || key.starts_with("traffic.");
    rows.front().push_back(is_plain ? key.substr(key.find('.') + 1) : key);
    for (std::size_t point = 0; point < size(); ++point) {
      const json value = figure(point, key);
      rows[point + 1].push_back(value.is_number_float() ? fmt::format("{:.4g}", value.get<double>())
                                                        : plain_text(value));
    }
  }
  for (std::size_t row = 0; has_errors && row < rows.size(); ++row) {
    rows[row].push_back(row == 0 ? "error" : points_[row - 1].error);
  }
  return rows;
}

named_table sweep_table::in_full() const {
  named_table table{"sweep"};
  std::ranges::transform(plan_->axes(), std::back_inserter(table.columns), &sweep_axis::name);
  std::ranges::copy(keys_, std::back_inserter(table.columns));
  table.columns.emplace_back("error");
  for (std::size_t point = 0; point < size(); ++point) {
    auto& row = table.rows.emplace_back();
    for (std::size_t axis = 0; axis < plan_->axes().size(); ++axis) {
      row.push_back(as_table_cell(setting_json(plan_->label_at(point, axis))));
    }
    for (const std::string& key : keys_) {
      row.push_back(as_table_cell(figure(point, key)));
    }
    row.emplace_back(points_[point].error);
  }
  return table;
}

json sweep_table::shared_settings() const {
  std::optional<json> shared;
  for (std::size_t point = 0; point < size(); ++point) {
    if (const json own = figure(point, "experiment"); !own.is_null()) {
      keep_shared(shared ? *shared : shared.emplace(own), own);
    }
  }
  return shared.value_or(json::object());
}

json sweep_table::as_json() const {
  json points = json::array();
  for (std::size_t point = 0; point < size(); ++point) {
    json entry;
    for (std::size_t axis = 0; axis < plan_->axes().size(); ++axis) {
      entry["values"][plan_->axes()[axis].name] = setting_json(plan_->label_at(point, axis));
    }
    if (points_[point].error.empty()) {
      entry["result"] = points_[point].result;
    } else {
      entry["error"] = points_[point].error;
    }
    points.push_back(std::move(entry));
  }
  return {{"version", GANGLION_VERSION},
          {"planned", plan_->point_count()},
          {"points", std::move(points)}};
}

}  // namespace ganglion::frontend
