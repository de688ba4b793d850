#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <ganglion/error.hpp>
#include <ganglion/number_array.hpp>

namespace ganglion {

/// Where settings were written.
struct setting_source {
  std::string name;              ///< A file, or an option of the command line.
  std::filesystem::path folder;  ///< What relative paths start from.
  bool is_foreign = false;       ///< From a peer or a checkpoint. Such settings open no path.
};

struct setting_origin {
  std::shared_ptr<const setting_source> source;
  std::uint32_t line = 0;  ///< From 1; 0 if there is none.
  std::string key;         ///< Dotted, such as "model.rows".
};

/// What a whole number may be. Without a fallback its key is required.
struct integer_rule {
  std::optional<std::int64_t> fallback;
  std::int64_t min = std::numeric_limits<std::int64_t>::min();
  std::int64_t max = std::numeric_limits<std::int64_t>::max();
};

/// What a real number may be. It always fits a float. Without a fallback its key is required.
struct real_rule {
  std::optional<double> fallback;
  std::optional<double> min;
  std::optional<double> above;
  std::optional<double> max;
  std::optional<double> below;
};

std::string describe(const integer_rule& rule);
std::string describe(const real_rule& rule);

/// A file of settings or code. Throws `input_error` if it cannot be read, or is over 64 MiB.
std::string read_small_file(const std::string& file);

/// A value from an experiment, which knows where it was written. Each `as_` function throws
/// `input_error`, naming that place, if the value is of another type or out of range.
class setting {
public:
  /// An empty table.
  setting() = default;
  // NOLINTBEGIN(google-explicit-constructor): tables are written as {{"rows", 5}, {"wrap", true}}
  setting(bool value) : value_(value) {}
  template <std::integral Integer>
  setting(Integer value) : value_(static_cast<std::int64_t>(value)) {}
  setting(double value) : value_(value) {}
  setting(std::string value) : value_(std::move(value)) {}
  setting(const char* value) : value_(std::string(value)) {}
  // NOLINTEND(google-explicit-constructor)

  static setting list(std::vector<setting> items);
  static setting table(std::initializer_list<std::pair<std::string, setting>> entries);
  /// It stands wherever a list or a table's file does. Copies share the numbers.
  static setting array(number_array values);
  /// Stands for a text file of these bytes. `label` says what they are.
  static setting held_file(std::string_view label, std::string bytes);

  bool is_table() const { return std::holds_alternative<table_tag>(value_); }
  bool is_list() const { return std::holds_alternative<list_tag>(value_) || is_array(); }
  bool is_array() const { return std::holds_alternative<shared_array>(value_); }
  bool is_text() const { return std::holds_alternative<std::string>(value_); }
  bool is_flag() const { return std::holds_alternative<bool>(value_); }
  bool is_integer() const { return std::holds_alternative<std::int64_t>(value_); }
  bool is_number() const { return is_integer() || std::holds_alternative<double>(value_); }

  bool as_flag() const;
  std::int64_t as_integer(const integer_rule& rule = {}) const;
  double as_real(const real_rule& rule = {}) const;
  /// Also one that is infinite, or too large for a float.
  double as_any_real() const;
  const std::string& as_text() const;
  /// The position of this text among `choices`.
  std::size_t as_choice(const std::vector<std::string>& choices) const;
  /// This text as a path that starts at the experiment file. Nothing need be there.
  std::filesystem::path as_path() const;
  /// The path of a file that exists.
  std::filesystem::path as_file() const;
  /// From then on it counts as a file, whose contents a checkpoint does not hold.
  const number_array& as_array() const;
  /// Whether it has been asked for one of those two.
  bool names_file() const { return names_file_; }
  /// Whether any text in it, taken as a path, leads to this file.
  bool leads_to(const std::filesystem::path& file) const;
  /// The bytes of that file, up to 64 MiB. The first call reads them, and copies of the setting
  /// then carry them, to workers too. So this is how a unit type gets a file.
  const std::string& file_contents() const;
  /// Null until they are read.
  const std::shared_ptr<const std::string>& carried_file() const { return contents_; }
  void carry_file(std::shared_ptr<const std::string> contents) { contents_ = std::move(contents); }
  const std::vector<setting>& as_list() const;
  const std::vector<setting>& as_table() const;

  /// This value's key within its table.
  const std::string& name() const { return name_; }
  const setting* find(std::string_view name) const;
  /// Adds an entry to a table, or replaces it.
  setting& set(std::string name, setting value);
  void erase(std::string_view name);
  /// An entry of a table or an item of a list, to be changed.
  setting& child(std::size_t position);

  const setting_origin& origin() const { return origin_; }
  void set_origin(setting_origin origin) { origin_ = std::move(origin); }
  /// Such as "5", "the text 'a'" or "a table".
  std::string describe() const;
  /// "file:line: key", or as much of that as is known.
  std::string place() const;
  [[noreturn]] void refuse(std::string_view why) const;
  /// Refuses with "expected WANTED, but found" and this value.
  [[noreturn]] void expected(std::string_view wanted) const;
  /// Calls `action`, and puts this place in front of any `input_error` that it throws.
  template <class Action>
  auto blame(Action action) const {
    try {
      return action();
    } catch (const input_error& error) {
      refuse(error.what());
    }
  }

private:
  struct table_tag {};
  struct list_tag {};
  struct held_array;
  using shared_array = std::shared_ptr<held_array>;

  void note_use_as_file() const;

  std::variant<table_tag, list_tag, bool, std::int64_t, double, std::string, shared_array> value_;
  std::vector<setting> children_;
  std::string name_;
  setting_origin origin_;
  mutable bool names_file_ = false;
  mutable std::shared_ptr<const std::string> contents_;
};

}  // namespace ganglion
