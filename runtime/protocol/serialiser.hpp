#pragma once

// Values as bytes, between processes of one version, by cereal. Numbers are copied as they lie, so
// every float arrives with its bits. CAF's own serialiser would change NaN and denormals, and hang
// on infinity.

#include <boost/container/small_vector.hpp>
#include <cereal/archives/binary.hpp>
#include <cereal/types/common.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

/// Names every field of a struct that is more than its bytes. It fails to compile when the struct
/// gains or loses one.
#define GANGLION_FIELDS(type, ...)                     \
  template <class Archive>                             \
  void serialize(Archive& io, ganglion::type& whole) { \
    auto& [__VA_ARGS__] = whole;                       \
    io(__VA_ARGS__);                                   \
  }

namespace cereal {

template <class Archive, class Plain>
requires std::is_aggregate_v<Plain> && std::is_trivially_copyable_v<Plain>
void serialize(Archive& io, Plain& value) {
  io(binary_data(&value, sizeof(value)));
}

/// A list of plain values is copied at once. cereal does that only for numbers.
template <class List>
void save_plain_list(BinaryOutputArchive& io, const List& list) {
  io(list.size(), binary_data(list.data(), list.size() * sizeof(*list.data())));
}

template <class List>
void load_plain_list(BinaryInputArchive& io, List& list) {
  std::size_t size = 0;
  io(size);
  list.resize(size);
  io(binary_data(list.data(), size * sizeof(*list.data())));
}

template <class Plain>
requires std::is_trivially_copyable_v<Plain>
void save(BinaryOutputArchive& io, const std::vector<Plain>& list) {
  save_plain_list(io, list);
}

template <class Plain>
requires std::is_trivially_copyable_v<Plain>
void load(BinaryInputArchive& io, std::vector<Plain>& list) {
  load_plain_list(io, list);
}

}  // namespace cereal
