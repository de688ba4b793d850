#pragma once

#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <variant>

#include <ganglion/error.hpp>

// Values as bytes, between processes of one version. Numbers are copied as they lie, so every float
// arrives with its bits. CAF's own serialiser would change NaN and denormals, and hang on infinity.
//
// `transfer(io, value)` both writes and reads, so each type is described once.

namespace ganglion::codec {

class writer {
public:
  static constexpr bool is_reading = false;

  explicit writer(std::string& bytes) : bytes_(&bytes) {}
  void copy(const void* data, std::size_t size) {
    bytes_->append(static_cast<const char*>(data), size);
  }
  std::size_t count(std::size_t size) {
    copy(&size, sizeof(size));
    return size;
  }

private:
  std::string* bytes_;
};

class reader {
public:
  static constexpr bool is_reading = true;

  explicit reader(std::string_view bytes) : rest_(bytes) {}

  void copy(void* data, std::size_t size) {
    require(size <= rest_.size());
    rest_.remove_prefix(rest_.copy(static_cast<char*>(data), size));
  }

  /// Each item takes a byte at least, so a wrong count cannot ask for much memory.
  std::size_t count(std::size_t size) {
    copy(&size, sizeof(size));
    require(size <= rest_.size());
    return size;
  }

  std::string_view rest() const { return rest_; }

  static void require(bool is_sound) {
    if (!is_sound) {
      throw run_error("a message from another process is ill-formed");
    }
  }

private:
  std::string_view rest_;
};

/// Specialise it for each type that is more than its bytes.
template <class T>
struct rule {
  static_assert(std::is_trivially_copyable_v<T>);
  static constexpr bool is_plain = true;
  static void apply(auto& io, T& value) { io.copy(&value, sizeof(T)); }
};

template <class... Values>
void transfer(auto& io, Values&... values) {
  (rule<std::remove_const_t<Values>>::apply(io, const_cast<std::remove_const_t<Values>&>(values)),
   ...);
}

/// Names every field of a struct. It fails to compile when the struct gains or loses one.
#define GANGLION_FIELDS(type, ...)             \
  template <>                                  \
  struct rule<type> {                          \
    static void apply(auto& io, type& whole) { \
      auto& [__VA_ARGS__] = whole;             \
      transfer(io, __VA_ARGS__);               \
    }                                          \
  }

template <class List>
requires requires(List list) {
  list.resize(list.size());
  list.data();
}
struct rule<List> {
  static void apply(auto& io, List& list) {
    using item = typename List::value_type;
    if (const std::size_t size = io.count(list.size()); io.is_reading) {
      list.resize(size);
    }
    if constexpr (requires { rule<item>::is_plain; }) {
      io.copy(list.data(), list.size() * sizeof(item));
    } else {
      for (item& each : list) {
        transfer(io, each);
      }
    }
  }
};

template <class First, class Second>
struct rule<std::pair<First, Second>> {
  static void apply(auto& io, std::pair<First, Second>& pair) {
    transfer(io, pair.first, pair.second);
  }
};

template <class Tree, class Item>
struct tree_rule {
  static void apply(auto& io, Tree& tree) {
    std::vector<Item> items(tree.begin(), tree.end());
    transfer(io, items);
    if (io.is_reading) {
      tree = Tree(items.begin(), items.end());
    }
  }
};

template <class Key, class Value>
struct rule<std::map<Key, Value>> : tree_rule<std::map<Key, Value>, std::pair<Key, Value>> {};

template <class Key>
struct rule<std::set<Key>> : tree_rule<std::set<Key>, Key> {};

template <class T>
struct rule<std::optional<T>> {
  static void apply(auto& io, std::optional<T>& value) {
    std::uint8_t is_set = value ? 1 : 0;
    transfer(io, is_set);
    if (is_set != 0) {
      transfer(io, io.is_reading ? value.emplace() : *value);
    }
  }
};

template <class T>
struct rule<std::shared_ptr<T>> {
  static void apply(auto& io, std::shared_ptr<T>& pointer) {
    std::uint8_t is_set = pointer ? 1 : 0;
    transfer(io, is_set);
    if (is_set != 0 && io.is_reading) {
      pointer = std::make_shared<std::remove_const_t<T>>();
    }
    if (is_set != 0) {
      transfer(io, *pointer);
    }
  }
};

template <class... Kinds>
struct rule<std::variant<Kinds...>> {
  static void apply(auto& io, std::variant<Kinds...>& value) {
    auto index = static_cast<std::uint8_t>(value.index());
    transfer(io, index);
    if (io.is_reading) {
      std::size_t next = 0;
      reader::require(((next++ == index && (value.template emplace<Kinds>(), true)) || ...));
    }
    std::visit([&](auto& held) { transfer(io, held); }, value);
  }
};

}  // namespace ganglion::codec
