#pragma once

#include <cstdint>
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
        slot_of(names_[number]) = number;
      }
    }
    std::uint32_t& slot = slot_of(name);
    if (slot == empty) {
      slot = static_cast<std::uint32_t>(names_.size());
      names_.emplace_back(name);
    }
    return slot;
  }

  const std::vector<std::string>& all() const { return names_; }

private:
  static constexpr std::uint32_t empty = UINT32_MAX;

  std::uint32_t& slot_of(std::string_view name) {
    for (std::size_t at = std::hash<std::string_view>()(name);; ++at) {
      if (std::uint32_t& slot = slots_[at & (slots_.size() - 1)];
          slot == empty || names_[slot] == name) {
        return slot;
      }
    }
  }

  std::vector<std::string> names_;
  std::vector<std::uint32_t> slots_;
};

}  // namespace ganglion
