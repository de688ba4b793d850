#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <type_traits>
#include <typeinfo>

namespace ganglion {

/// What a field may hold and a packet may carry: it is copied as bytes, and starts as zeros.
template <class T>
concept plain_value = std::is_trivially_copyable_v<T> && alignof(T) <= alignof(std::max_align_t);

/// A plain value's type, at run time.
struct element_type {
  std::size_t size = 0;
  const std::type_info* identity = &typeid(void);
  /// Clears what equal values may differ in: padding, and the sign and payload of a NaN.
  void (*make_canonical)(std::span<std::byte> values) = nullptr;

  bool operator==(const element_type& other) const { return *identity == *other.identity; }
};

template <plain_value T>
element_type element_of() {
  return {
      sizeof(T), &typeid(T), [](std::span<std::byte> bytes) {
        for (T& value : std::span(reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T))) {
          if constexpr (std::is_floating_point_v<T>) {
            value = std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value;
          } else {
#if __has_builtin(__builtin_clear_padding)
            __builtin_clear_padding(&value);
#endif
          }
        }
      }};
}

}  // namespace ganglion
