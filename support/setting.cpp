#include <ganglion/setting.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <mutex>

#include <ganglion/detail/memory.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>
#include <ganglion/random.hpp>

namespace ganglion {

namespace {

/// The items along one axis, from the value at `next` on.
std::vector<setting> spell_out(const number_array& source, std::size_t axis, std::size_t& next,
                               const setting_origin& origin) {
  std::vector<setting> items(source.shape[axis]);
  for (setting& item : items) {
    if (axis + 1 < source.shape.size()) {
      item = setting::list(spell_out(source, axis + 1, next, origin));
    } else if (const auto* integers = std::get_if<std::vector<std::int64_t>>(&source.values)) {
      item = (*integers)[next++];
    } else {
      const double value = source.at(next++);
      item = source.is_whole ? setting(std::llround(value)) : value;
    }
    item.set_origin(origin);
  }
  return items;
}

}  // namespace

/// Its items are made only if a key takes it for a list.
struct setting::held_array {
  number_array values;
  std::once_flag is_spelt_out;
  std::vector<setting> items;
};

std::string describe(const integer_rule& rule) {
  const integer_rule open;
  if (rule.max != open.max) {
    return fmt::format("a whole number from {} to {}", rule.min, with_commas(rule.max));
  }
  return rule.min == open.min ? "a whole number" : fmt::format("a whole number from {}", rule.min);
}

std::string describe(const real_rule& rule) {
  std::vector<std::string> bounds;
  for (const auto& [word, bound] : {std::pair{"at least", rule.min},
                                    std::pair{"above", rule.above},
                                    std::pair{"at most", rule.max},
                                    {"below", rule.below}}) {
    if (bound) {
      bounds.push_back(fmt::format(" {} {}", word, *bound));
    }
  }
  return fmt::format("a number{}", fmt::join(bounds, " and"));
}

std::string read_small_file(const std::string& file) {
  constexpr std::size_t file_bytes_max = std::size_t{64} << 20U;
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  std::array<char, 65536> chunk{};
  while (text.size() <= file_bytes_max && stream.read(chunk.data(), chunk.size()).gcount() > 0) {
    text.append(chunk.data(), stream.gcount());
  }
  if (text.size() > file_bytes_max) {
    throw input_error(
        file + ": an experiment or a program may hold 64 MiB; put its data in files of their own");
  }
  if (!stream.eof()) {
    throw input_error(
        fmt::format("{}: cannot read it: {}", file, std::generic_category().message(errno)));
  }
  return text;
}

setting setting::list(std::vector<setting> items) {
  setting result;
  result.value_ = list_tag{};
  result.children_ = std::move(items);
  return result;
}

setting setting::table(std::initializer_list<std::pair<std::string, setting>> entries) {
  setting result;
  for (const auto& [name, value] : entries) {
    result.set(name, value);
  }
  return result;
}

setting setting::array(number_array values) {
  if (!values.is_sound()) {
    throw input_error("the values of an array do not fit its shape");
  }
  setting result;
  result.value_.emplace<shared_array>(std::make_shared<held_array>())->values = std::move(values);
  return result;
}

setting setting::held_file(std::string_view label, std::string bytes) {
  setting result(
      fmt::format("({}, {:016x})", label, hash_bytes(std::as_bytes(std::span(bytes)), 0)));
  result.carry_file(std::make_shared<const std::string>(std::move(bytes)));
  return result;
}

bool setting::as_flag() const {
  if (!std::holds_alternative<bool>(value_)) {
    expected("true or false");
  }
  return std::get<bool>(value_);
}

std::int64_t setting::as_integer(const integer_rule& rule) const {
  const auto* value = std::get_if<std::int64_t>(&value_);
  if (value == nullptr || *value < rule.min || *value > rule.max) {
    expected(ganglion::describe(rule));
  }
  return *value;
}

double setting::as_real(const real_rule& rule) const {
  if (!is_number()) {
    expected(ganglion::describe(rule));
  }
  const double value = is_integer() ? static_cast<double>(as_integer()) : std::get<double>(value_);
  if (std::isfinite(value) && std::isinf(static_cast<float>(value))) {
    expected("a number that fits a 32-bit float");
  }
  // Open bounds are compared as floats, since rounding to one could land on the bound.
  const auto rounded = static_cast<float>(value);
  if (!std::isfinite(value) || (rule.min && value < *rule.min) || (rule.max && value > *rule.max) ||
      (rule.above && rounded <= *rule.above) || (rule.below && rounded >= *rule.below)) {
    expected(ganglion::describe(rule));
  }
  return value;
}

double setting::as_any_real() const {
  const auto* real = std::get_if<double>(&value_);
  return real != nullptr ? *real : as_real();
}

const std::string& setting::as_text() const {
  if (!is_text()) {
    expected("text in quotes");
  }
  return std::get<std::string>(value_);
}

std::size_t setting::as_choice(const std::vector<std::string>& choices) const {
  if (!is_text()) {
    expected(fmt::format("one of \"{}\"", fmt::join(choices, "\", \"")));
  }
  const auto found = std::ranges::find(choices, as_text());
  if (found == choices.end()) {
    refuse(fmt::format("{} is not known; {}", excerpt(as_text()), suggest(as_text(), choices)));
  }
  return found - choices.begin();
}

std::filesystem::path setting::as_path() const {
  if (origin_.source && origin_.source->is_foreign) {
    refuse("no file is opened for a setting that comes from there");
  }
  return (origin_.source ? origin_.source->folder : "") / as_text();
}

std::filesystem::path setting::as_file() const {
  if (!is_text()) {
    expected("a file's name in quotes");
  }
  if (std::ranges::any_of(as_text(), [](unsigned char letter) { return letter < ' '; })) {
    refuse(excerpt(as_text()) +
           " holds a control character, which a backslash makes; write / in a path");
  }
  auto path = as_path();
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) {
    refuse(fmt::format("cannot open '{}': {}{}", path.string(), error.message(),
                       as_text().starts_with('/') || origin_.key.empty()
                           ? ""
                           : " (paths start at the experiment file)"));
  }
  if (is_directory(status)) {
    refuse(fmt::format("'{}' is a folder; name a file", path.string()));
  }
  note_use_as_file();
  return path;
}

void setting::note_use_as_file() const {
  if (!names_file_) {
    names_file_ = true;  // Only once, since several threads may ask later.
  }
}

const number_array& setting::as_array() const {
  if (!is_array()) {
    expected("an array");
  }
  note_use_as_file();
  return std::get<shared_array>(value_)->values;
}

bool setting::leads_to(const std::filesystem::path& file) const {
  std::error_code either_is_absent;
  return is_text() ? equivalent(as_path(), file, either_is_absent)
                   : std::ranges::any_of(children_,
                                         [&](const setting& part) { return part.leads_to(file); });
}

const std::string& setting::file_contents() const {
  if (!contents_) {
    contents_ = std::make_shared<const std::string>(read_small_file(as_file()));
  }
  note_use_as_file();
  return *contents_;
}

const std::vector<setting>& setting::as_list() const {
  if (!is_list()) {
    expected("a list");
  }
  if (!is_array()) {
    return children_;
  }
  held_array& held = *std::get<shared_array>(value_);
  if (held.values.is_sparse) {
    expected("a list");
  }
  std::call_once(held.is_spelt_out, [&] {
    double items = 1;
    for (const std::size_t length : held.values.shape) {
      items *= static_cast<double>(std::max<std::size_t>(length, 1));
    }
    require_memory(2 * items * sizeof(setting), place(), "give a shorter list");
    std::size_t next = 0;
    held.items = spell_out(held.values, 0, next, origin_);
  });
  return held.items;
}

setting& setting::child(std::size_t position) {
  if (is_array()) {
    children_ = as_list();
    value_ = list_tag{};
  }
  return children_.at(position);
}

const std::vector<setting>& setting::as_table() const {
  if (!is_table()) {
    expected("a table");
  }
  return children_;
}

const setting* setting::find(std::string_view name) const {
  const auto found = std::ranges::find(as_table(), name, &setting::name_);
  return found == children_.end() ? nullptr : &*found;
}

setting& setting::set(std::string name, setting value) {
  const auto* old = find(name);
  if (value.origin_.key.empty()) {
    value.origin_.key = name;
  }
  value.name_ = std::move(name);
  auto& slot = old == nullptr ? children_.emplace_back() : children_[old - children_.data()];
  return slot = std::move(value);
}

void setting::erase(std::string_view name) {
  std::erase_if(children_, [&](const setting& entry) { return entry.name_ == name; });
}

std::string setting::place() const {
  std::string text = origin_.source ? origin_.source->name : "";
  if (origin_.line > 0) {
    text += fmt::format(":{}", origin_.line);
  }
  return text + (text.empty() || origin_.key.empty() ? "" : ": ") + origin_.key;
}

void setting::refuse(std::string_view why) const {
  const auto where = place();
  throw input_error(fmt::format("{}{}{}", where, where.empty() ? "" : ": ", why));
}

std::string setting::describe() const {
  std::string found = "a table";
  if (const auto* held = std::get_if<shared_array>(&value_)) {
    found = (*held)->values.describe();
  } else if (is_list()) {
    found = "a list of " + counted(children_.size(), "item");
  } else if (is_text()) {
    found = "the text " + excerpt(as_text());
  } else if (const auto* whole = std::get_if<std::int64_t>(&value_)) {
    found = std::to_string(*whole);
  } else if (const auto* real = std::get_if<double>(&value_)) {
    found = fmt::format("{}", *real);
    found += found.find_first_of(".en") == std::string::npos ? ".0" : "";
  } else if (const auto* flag = std::get_if<bool>(&value_)) {
    found = *flag ? "true" : "false";
  }
  return found;
}

void setting::expected(std::string_view wanted) const {
  refuse(fmt::format("expected {}, but found {}", wanted, describe()));
}

}  // namespace ganglion
