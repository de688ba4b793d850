#pragma once

#include <map>

#include <ganglion/setting.hpp>

namespace ganglion {

struct parameter_info {
  std::string name;
  std::string type;
  std::string fallback;  ///< Empty if there is none.
  std::string help;
  bool required = false;
};

/// Reads a table of settings. Reading a key is also its only declaration: validation, the hint for
/// a typo and `ganglion list` all come from the reads that a type makes.
///
/// A missing key gives a harmless stand-in, and `finish` reports it. So a misspelt key is reported
/// as such, and reading an empty table lists a type's parameters.
class parameters {
public:
  /// `table` must outlive this reader.
  explicit parameters(const setting& table);
  explicit parameters(setting&&) = delete;

  std::int64_t integer(std::string_view name, std::string_view help, const integer_rule& rule);
  /// As `integer`. Requires rule.min >= 0.
  std::size_t count(std::string_view name, std::string_view help, const integer_rule& rule);
  float real(std::string_view name, std::string_view help, const real_rule& rule);
  /// False unless given.
  bool flag(std::string_view name, std::string_view help);
  /// Required, unless there is a fallback.
  std::string text(std::string_view name, std::string_view help,
                   const std::optional<std::string>& fallback = {});

  /// One of `names`, the first unless given. `Enum` lists its values in the same order.
  template <class Enum>
  Enum choice(std::string_view name, std::string_view help, const std::vector<std::string>& names) {
    return static_cast<Enum>(choose(name, help, names));
  }

  /// A key of any other shape, or null if it is absent. The caller reads the value.
  const setting* optional(std::string_view name, std::string_view help, std::string type,
                          std::string fallback = {});
  const setting* required(std::string_view name, std::string_view help, std::string type);
  /// A nested table, empty if it is absent. It lives as long as this reader.
  const setting& table(std::string_view name, std::string_view help);

  /// The reader of a table within this one's. Asking twice gives the same one.
  parameters& within(const setting& table);

  /// Says what stands for a key if it is absent, where its declared default is only words. With no
  /// `value`, nothing does: the key has no bearing on this table.
  void assume(std::string_view name, std::optional<setting> value = {});
  /// The table with its defaults filled in, and those of the tables that were read `within` it.
  setting in_force() const;

  bool has(std::string_view name) const { return table_->find(name) != nullptr; }
  /// Throws `input_error` at the key, or at the table if the key is absent.
  [[noreturn]] void refuse(std::string_view name, std::string_view why) const;
  /// Throws `input_error` for a key that nobody read, and then for one that is missing.
  void finish() const;

  /// A table of the given keys among `declared()`, from position `first` on: those that a type has
  /// read from a table which it shares with others.
  setting given_since(std::size_t first) const;

  const setting& source() const { return *table_; }
  const std::vector<parameter_info>& declared() const { return declared_; }

private:
  const setting* declare(parameter_info info);
  std::size_t choose(std::string_view name, std::string_view help,
                     const std::vector<std::string>& names);
  /// An empty table that stands where `name` would.
  setting absent(std::string_view name) const;

  setting filled_in(const setting& value) const;

  const setting* table_;
  std::vector<parameter_info> declared_;
  std::map<std::string, setting, std::less<>> absent_tables_;
  std::map<std::string, std::optional<setting>, std::less<>> assumed_;
  std::map<const setting*, std::unique_ptr<parameters>> within_;
};

}  // namespace ganglion
