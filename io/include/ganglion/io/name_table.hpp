#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ganglion {

/// Numbers names as they first appear. It is open-addressed, since a node for each would make a
/// file of names several times as slow to read as one of numbers.
class name_table {
public:
  std::uint32_t number_of(std::string_view name) {
    if (2 * names_.size() >= slots_.size()) {
      slots_.assign(std::max<std::size_t>(2 * slots_.size(), 16), empty);
      for (std::uint32_t number = 0; number < names_.size(); ++number) {
        slots_[slot_of(names_[number])] = number;
      }
    }
    std::uint32_t& slot = slots_[slot_of(name)];
    if (slot == empty) {
      slot = static_cast<std::uint32_t>(names_.size());
      names_.emplace_back(name);
    }
    return slot;
  }

  std::optional<std::uint32_t> find(std::string_view name) const {
    const std::uint32_t number = slots_.empty() ? empty : slots_[slot_of(name)];
    return number != empty ? std::optional(number) : std::nullopt;
  }

  const std::vector<std::string>& all() const { return names_; }

private:
  static constexpr std::uint32_t empty = UINT32_MAX;

  std::size_t slot_of(std::string_view name) const {
    for (std::size_t at = std::hash<std::string_view>()(name);; ++at) {
      if (const std::size_t slot = at & (slots_.size() - 1);
          slots_[slot] == empty || names_[slots_[slot]] == name) {
        return slot;
      }
    }
  }

  std::vector<std::string> names_;
  std::vector<std::uint32_t> slots_;
};

}  // namespace ganglion
