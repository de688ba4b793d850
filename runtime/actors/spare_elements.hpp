#pragma once

#include <caf/mailbox_element.hpp>
#include <memory>
#include <utility>

namespace ganglion {

/// One thread's mailbox elements whose messages have been handled. A step sends as many as the last
/// did, and to allocate one costs more than the rest of its way.
template <class Message>
class spare_elements {
public:
  using element = caf::mailbox_element_vals<Message>;

  spare_elements(const spare_elements&) = delete;
  spare_elements& operator=(const spare_elements&) = delete;

  static spare_elements& of_this_thread() {
    thread_local spare_elements own;
    return own;
  }

  static Message& message_in(caf::mailbox_element& whole) {
    return std::get<0>(static_cast<element&>(whole).data());
  }

  /// Its message is as a default constructor leaves it.
  caf::mailbox_element_ptr take() {
    if (first_ == nullptr) {
      return caf::make_mailbox_element(nullptr, caf::make_message_id(), {}, Message());
    }
    --count_;
    return caf::mailbox_element_ptr(
        std::exchange(first_, static_cast<caf::mailbox_element*>(first_->next)));
  }

  void keep(caf::mailbox_element_ptr spent) {
    if (count_ < bytes_max / sizeof(element)) {
      std::destroy_at(&message_in(*spent));
      ::new (&message_in(*spent)) Message;  // `construct_at` would first clear all its bytes.
      spent->next = first_;
      first_ = spent.release();
      ++count_;
    }
  }

private:
  static constexpr std::size_t bytes_max = std::size_t{1} << 20U;

  spare_elements() = default;
  ~spare_elements() {
    while (first_ != nullptr) {
      take();
    }
  }

  caf::mailbox_element* first_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace ganglion
