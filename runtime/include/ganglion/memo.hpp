#pragma once

#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <ganglion/detail/element.hpp>

namespace ganglion {

using memo_entries = std::map<std::string, std::vector<std::byte>, std::less<>>;

/// Carries variables of the host's side into a checkpoint, or out of one. The same calls do both,
/// so one function lists them: `notes("errors", errors_)`.
///
/// Values are stored as their bytes, so prefer numbers to structs, whose layout may change.
class memo {
public:
  /// What `list` names, with their present values.
  template <class List>
  static memo_entries taken_by(const List& list) {
    memo notes;
    list(notes);
    return std::move(notes.written_);
  }

  /// Gives what `list` names their values from `stored`. One that it lacks stays as it is. Throws
  /// `input_error` for one of another size.
  template <class List>
  static void give_back(const memo_entries& stored, const List& list) {
    memo notes;
    notes.stored_ = &stored;
    list(notes);
  }

  template <plain_value T>
  void operator()(std::string_view name, std::vector<T>& values) {
    if (stored_ == nullptr) {
      write(name, std::as_bytes(std::span(values)), element_of<T>());
    } else if (const auto* bytes = find(name, sizeof(T))) {
      values.resize(bytes->size() / sizeof(T));
      std::copy(bytes->begin(), bytes->end(), std::as_writable_bytes(std::span(values)).begin());
    }
  }

  template <plain_value T>
  void operator()(std::string_view name, std::optional<T>& value) {
    using stored_type = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
    auto values = value ? std::vector<stored_type>{*value} : std::vector<stored_type>();
    (*this)(name, values);
    value = values.empty() ? std::nullopt : std::optional<T>(values.front());
  }

  template <plain_value T>
  void operator()(std::string_view name, T& value) {
    std::optional<T> held = value;
    (*this)(name, held);
    value = held.value_or(value);
  }

  void operator()(std::string_view name, std::string& text);
  /// Each is stored as its length, in 64 bits, and its bytes.
  void operator()(std::string_view name, std::vector<std::string>& texts);

private:
  memo() = default;

  void write(std::string_view name, std::span<const std::byte> bytes, element_type element);
  const std::vector<std::byte>* find(std::string_view name, std::size_t element_bytes) const;

  const memo_entries* stored_ = nullptr;
  memo_entries written_;
};

}  // namespace ganglion
