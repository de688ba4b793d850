#pragma once

#include <atomic>
#include <caf/mailbox_element.hpp>
#include <memory>
#include <vector>

namespace ganglion {

/// The message of an element that is known to hold one of this type.
template <class Message>
Message& message_in(caf::mailbox_element& whole) {
  return std::get<0>(static_cast<caf::mailbox_element_vals<Message>&>(whole).data());
}

template <class Message>
caf::mailbox_element_ptr make_element() {
  return caf::make_mailbox_element(nullptr, caf::make_message_id(), {}, Message());
}

/// One thread's mailbox elements whose messages have been handled. A step sends as many as the last
/// did, and to allocate one costs more than the rest of its way.
class spare_elements {
public:
  /// Its message is as a default constructor leaves it.
  template <class Message>
  caf::mailbox_element_ptr take() {
    auto& spares = pile_of<Message>();
    if (spares.empty()) {
      return make_element<Message>();
    }
    caf::mailbox_element_ptr taken = std::move(spares.back());
    spares.pop_back();
    return taken;
  }

  template <class Message>
  void keep(caf::mailbox_element_ptr spent) {
    auto& spares = pile_of<Message>();
    if (spares.size() < pile_bytes_max / sizeof(caf::mailbox_element_vals<Message>)) {
      Message* const message = &message_in<Message>(*spent);
      std::destroy_at(message);
      ::new (message) Message;  // `construct_at` would first clear all its bytes.
      spares.push_back(std::move(spent));
    }
  }

private:
  static constexpr std::size_t pile_bytes_max = std::size_t{1} << 20U;

  template <class Message>
  std::vector<caf::mailbox_element_ptr>& pile_of() {
    static const std::size_t index = type_count_++;
    if (index >= piles_.size()) {
      piles_.resize(index + 1);
    }
    return piles_[index];
  }

  static inline std::atomic<std::size_t> type_count_ = 0;
  std::vector<std::vector<caf::mailbox_element_ptr>> piles_;  ///< By type of message.
};

}  // namespace ganglion
