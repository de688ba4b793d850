#pragma once

// Values as bytes, by cereal: for messages between processes, and for the state of the simulated
// clock in a checkpoint.

#include <cereal/cereal.hpp>

#include <istream>

/// Names every field of a struct that is more than its bytes. It fails to compile when the struct
/// gains or loses one.
#define GANGLION_FIELDS(type, ...)                     \
  template <class Archive>                             \
  void serialize(Archive& io, ganglion::type& whole) { \
    auto& [__VA_ARGS__] = whole;                       \
    io(__VA_ARGS__);                                   \
  }

namespace cereal {

/// Knows the length of its message, so that a corrupt count cannot ask for memory beyond that.
template <class Archive>
class bounded_input final : public Archive {
public:
  bounded_input(std::istream& bytes, std::size_t length) : Archive(bytes), length_(length) {}

  std::size_t length() const { return length_; }

private:
  std::size_t length_;
};

/// For an archive's `epilogue`, which cereal calls with each count that it has read.
template <class Archive>
void require_within_message(const Archive& io, const SizeTag<size_type&>& count) {
  if (count.size > dynamic_cast<const bounded_input<Archive>&>(io).length()) {
    throw Exception("a list is longer than its message");
  }
}

}  // namespace cereal
