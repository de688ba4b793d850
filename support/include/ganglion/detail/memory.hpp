#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace ganglion {

/// The bytes that this process may use: physical memory, or less if a limit is set.
double memory_bytes_max();

/// Throws `input_error` if `what` cannot fit. Sizes are doubles, so products cannot overflow.
void require_memory(double bytes, std::string_view what, std::string_view remedy);

namespace detail {
void* allocate_aligned(std::size_t bytes);
void free_aligned(void* memory, std::size_t bytes);
}  // namespace detail

/// Starts each array on a cache line, and asks for huge pages for large ones.
template <class T>
struct aligned_allocator {
  using value_type = T;

  aligned_allocator() = default;
  template <class Other>
  explicit aligned_allocator(const aligned_allocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(detail::allocate_aligned(count * sizeof(T)));
  }
  void deallocate(T* memory, std::size_t count) { detail::free_aligned(memory, count * sizeof(T)); }
  bool operator==(const aligned_allocator&) const = default;
};

template <class T>
using aligned_vector = std::vector<T, aligned_allocator<T>>;

}  // namespace ganglion
