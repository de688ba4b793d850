#include <ganglion/parameters.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include <ganglion/detail/wording.hpp>

namespace ganglion {

namespace {

template <class Rule>
parameter_info number_info(std::string_view name, std::string_view help, const Rule& rule) {
  return {std::string(name), describe(rule), rule.fallback ? fmt::format("{}", *rule.fallback) : "",
          std::string(help), !rule.fallback};
}

std::string in_quotes(const std::string& text) {
  return '"' + text + '"';
}

/// A declared default, if it is a value as a user would write it, and not a description.
std::optional<setting> as_literal(std::string_view text) {
  if (text == "true" || text == "false") {
    return text == "true";
  }
  if (text.starts_with('"') && text.find('"', 1) == text.size() - 1) {
    return std::string(text.substr(1, text.size() - 2));
  }
  const auto is_read_as = [&](auto& number) {
    return !text.empty() && std::from_chars(text.begin(), text.end(), number).ptr == text.end();
  };
  if (std::int64_t whole = 0; is_read_as(whole)) {
    return whole;
  }
  if (double real = 0; is_read_as(real)) {
    return real;
  }
  return std::nullopt;
}

}  // namespace

parameters::parameters(const setting& table) : table_(&table) {
  table.as_table();
}

const setting* parameters::declare(parameter_info info) {
  const auto* value = table_->find(info.name);
  if (std::ranges::count(declared_, info.name, &parameter_info::name) == 0) {
    declared_.push_back(std::move(info));
  }
  return value;
}

std::int64_t parameters::integer(std::string_view name, std::string_view help,
                                 const integer_rule& rule) {
  const auto* value = declare(number_info(name, help, rule));
  return value != nullptr ? value->as_integer(rule)
                          : rule.fallback.value_or(std::clamp<std::int64_t>(1, rule.min, rule.max));
}

std::size_t parameters::count(std::string_view name, std::string_view help,
                              const integer_rule& rule) {
  return static_cast<std::size_t>(integer(name, help, rule));
}

float parameters::real(std::string_view name, std::string_view help, const real_rule& rule) {
  const auto* value = declare(number_info(name, help, rule));
  return static_cast<float>(value != nullptr ? value->as_real(rule) : rule.fallback.value_or(1));
}

bool parameters::flag(std::string_view name, std::string_view help) {
  const auto* value = optional(name, help, "true or false", "false");
  return value != nullptr && value->as_flag();
}

std::string parameters::text(std::string_view name, std::string_view help,
                             const std::optional<std::string>& fallback) {
  const auto* value =
      fallback ? optional(name, help, "text", in_quotes(*fallback)) : required(name, help, "text");
  return value != nullptr ? value->as_text() : fallback.value_or("");
}

std::size_t parameters::choose(std::string_view name, std::string_view help,
                               const std::vector<std::string>& names) {
  const auto* value =
      optional(name, help, fmt::format("\"{}\"", fmt::join(names, "\", \"")), in_quotes(names[0]));
  return value != nullptr ? value->as_choice(names) : 0;
}

const setting* parameters::optional(std::string_view name, std::string_view help, std::string type,
                                    std::string fallback) {
  return declare({std::string(name), std::move(type), std::move(fallback), std::string(help)});
}

const setting* parameters::required(std::string_view name, std::string_view help,
                                    std::string type) {
  return declare({std::string(name), std::move(type), "", std::string(help), true});
}

const setting& parameters::table(std::string_view name, std::string_view help) {
  if (const auto* value = optional(name, help, "a table")) {
    value->as_table();
    return *value;
  }
  return absent_tables_.emplace(name, absent(name)).first->second;
}

setting parameters::absent(std::string_view name) const {
  auto origin = table_->origin();
  origin.key += fmt::format("{}{}", origin.key.empty() ? "" : ".", name);
  setting result;
  result.set_origin(std::move(origin));
  return result;
}

void parameters::refuse(std::string_view name, std::string_view why) const {
  if (const auto* value = table_->find(name)) {
    value->refuse(why);
  }
  absent(name).refuse(why);
}

setting parameters::given_since(std::size_t first) const {
  setting given;
  for (const parameter_info& key : std::span(declared_).subspan(first)) {
    if (const setting* value = table_->find(key.name)) {
      given.set(key.name, *value);
    }
  }
  return given;
}

void parameters::finish() const {
  std::vector<std::string> names;
  names.reserve(declared_.size());
  for (const auto& info : declared_) {
    names.push_back(info.name);
  }
  for (const auto& entry : table_->as_table()) {
    if (std::ranges::count(names, entry.name()) == 0) {
      entry.refuse("unknown key; " + (names.empty() ? "remove it" : suggest(entry.name(), names)));
    }
  }
  for (const auto& info : declared_) {
    if (info.required && !has(info.name)) {
      refuse(info.name, fmt::format("this key is missing; give {} ({})", info.type, info.help));
    }
  }
}

parameters& parameters::within(const setting& table) {
  auto& reader = within_[&table];
  if (!reader) {
    reader = std::make_unique<parameters>(table);
  }
  return *reader;
}

void parameters::assume(std::string_view name, std::optional<setting> value) {
  assumed_[std::string(name)] = std::move(value);
}

setting parameters::filled_in(const setting& value) const {
  if (const auto reader = within_.find(&value); reader != within_.end()) {
    return reader->second->in_force();
  }
  if (!value.is_list() || value.is_array()) {
    return value;
  }
  std::vector<setting> items;
  for (const setting& item : value.as_list()) {
    items.push_back(filled_in(item));
  }
  return setting::list(std::move(items));
}

setting parameters::in_force() const {
  setting all;
  for (const parameter_info& key : declared_) {
    const auto table = absent_tables_.find(key.name);
    const auto assumed = assumed_.find(key.name);
    if (const setting* given = table_->find(key.name)) {
      all.set(key.name, filled_in(*given));
    } else if (table != absent_tables_.end()) {
      if (setting defaults = filled_in(table->second); !defaults.as_table().empty()) {
        all.set(key.name, std::move(defaults));
      }
    } else if (auto value =
                   assumed != assumed_.end() ? assumed->second : as_literal(key.fallback)) {
      all.set(key.name, std::move(*value));
    }
  }
  return all;
}

}  // namespace ganglion
