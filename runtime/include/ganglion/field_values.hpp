#pragma once

#include <string>
#include <vector>

#include <ganglion/detail/element.hpp>
#include <ganglion/error.hpp>

namespace ganglion {

/// A field was read as values of another type.
class field_type_error : public input_error {
public:
  using input_error::input_error;
};

/// One field of all of a layer's units, in id order. A unit's row has a value for each lane, or
/// for each connection, or just one. The row of a member that has been removed is empty.
struct field_values {
  element_type element;
  std::vector<std::size_t> row_starts{0};  ///< In values, with the end as the last.
  std::vector<std::byte> bytes;
  std::string origin;  ///< The layer and field that it was gathered from, for messages.

  /// Throws `input_error` if the field is of another type.
  template <plain_value T>
  std::span<const T> as() const {
    require(element_of<T>());
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  /// `values` as rows of `row_length` each.
  template <plain_value T>
  static field_values of(const std::vector<T>& values, std::size_t row_length = 1) {
    return of(element_of<T>(), std::as_bytes(std::span(values)), row_length);
  }

private:
  static field_values of(element_type element, std::span<const std::byte> bytes,
                         std::size_t row_length);
  void require(element_type wanted) const;
};

}  // namespace ganglion
