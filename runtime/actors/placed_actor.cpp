#include "actors/placed_actor.hpp"

#include <caf/default_attachable.hpp>
#include <caf/sec.hpp>
#include <caf/system_messages.hpp>

namespace ganglion {

placed_actor::placed_actor(caf::actor_config& config, home_thread* home)
    : monitorable_actor(config), home_(home) {
  home->count_spawn();
}

placed_actor::~placed_actor() {
  while (waiting_ > 0) {
    take_oldest();
  }
}

void placed_actor::monitor(const caf::actor& other) {
  other->attach(caf::default_attachable::make_monitor(other.address(), address()));
}

void placed_actor::enqueue(caf::mailbox_element_ptr message, caf::execution_unit* sender) {
  if (sender != home_) {
    return home_->post(*this, std::move(message));
  }
  if (has_failed_) {
    return;
  }
  caf::mailbox_element* const added = message.release();
  if (waiting_++ == 0) {
    oldest_ = added;
  } else {
    newest_->next = added;
  }
  newest_ = added;
  if (!std::exchange(is_scheduled_, true)) {
    intrusive_ptr_add_ref_impl();
    home_->exec_later(this);
  }
}

caf::mailbox_element_ptr placed_actor::take_oldest() {
  caf::mailbox_element_ptr taken(oldest_);
  oldest_ = --waiting_ > 0 ? static_cast<caf::mailbox_element*>(oldest_->next) : nullptr;
  return taken;
}

caf::resumable::resume_result placed_actor::resume(caf::execution_unit* /*thread*/,
                                                   std::size_t messages_max) {
  try {
    handle_mail(messages_max);
  } catch (const std::exception& error) {
    fail(identity() + " failed: " + error.what());
  } catch (...) {
    fail(identity() + " failed: it threw something that is no std::exception");
  }
  is_scheduled_ = waiting_ > 0 && !has_failed_;
  return is_scheduled_ ? resume_later : awaiting_message;
}

// What it sends to itself waits for its next turn, so the thread's other actors get theirs.
void placed_actor::handle_mail(std::size_t messages_max) {
  const std::size_t found = waiting_;
  for (std::size_t left = std::min(found, messages_max); left > 0 && !has_failed_; --left) {
    caf::mailbox_element_ptr element = take_oldest();
    handle(element);
    if (element) {
      handle_foreign(*element);
    }
  }
  if (found <= messages_max && !has_failed_) {
    after_mail();
  }
}

void placed_actor::handle_foreign(caf::mailbox_element& element) {
  if (!element.content().match_elements<caf::down_msg>()) {
    return fail(identity() + " got a message that it has no handler for");
  }
  const caf::error& reason = element.content().get_as<caf::down_msg>(0).reason;
  hear_of_failure(reason.context().get_as<std::string>(0));
}

void placed_actor::fail(std::string description) {
  has_failed_ = true;
  cleanup(caf::make_error(caf::sec::runtime_error, std::move(description)), home_);
}

}  // namespace ganglion
