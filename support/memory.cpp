#include <ganglion/detail/memory.hpp>

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#include <ganglion/detail/cgroup.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>

namespace ganglion {

namespace {

constexpr std::size_t cache_line_bytes = 64;
constexpr std::size_t page_bytes = 4096;
/// An array of this size gets its pages in one call, which is quicker than a fault for each.
constexpr std::size_t populated_bytes_min = std::size_t{1} << 18U;
constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;

std::size_t alignment_for(std::size_t bytes) {
  if (bytes >= huge_page_bytes) {
    return huge_page_bytes;
  }
  return bytes >= populated_bytes_min ? page_bytes : cache_line_bytes;
}

double find_memory_limit() {
  double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
  return std::min(bytes, read_cgroup_limits().memory_bytes.value_or(bytes));
}

}  // namespace

double memory_bytes_max() {
  static const double bytes = find_memory_limit();
  return bytes;
}

void require_memory(double bytes, std::string_view what, std::string_view remedy) {
  if (bytes > memory_bytes_max()) {
    throw input_error(fmt::format("{} needs about {} of memory, but this computer has {}; {}", what,
                                  byte_size(bytes), byte_size(memory_bytes_max()), remedy));
  }
}

void* detail::allocate_aligned(std::size_t bytes) {
  const std::size_t alignment = alignment_for(bytes);
  // An array that fills most of its last huge page gets all of it.
  const std::size_t whole_bytes = std::max(bytes, (bytes + alignment / 2) / alignment * alignment);
  void* memory = ::operator new (whole_bytes, std::align_val_t{alignment});
  if (bytes >= huge_page_bytes) {
    madvise(memory, whole_bytes, MADV_HUGEPAGE);  // Only advice, so a refusal does no harm.
  } else if (bytes >= populated_bytes_min) {
#ifdef MADV_POPULATE_WRITE  // Since glibc 2.35.
    madvise(memory, bytes, MADV_POPULATE_WRITE);
#endif
  }
  return memory;
}

void detail::free_aligned(void* memory, std::size_t bytes) {
  ::operator delete (memory, std::align_val_t{alignment_for(bytes)});
}

}  // namespace ganglion
