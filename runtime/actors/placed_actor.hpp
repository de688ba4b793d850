#pragma once

#include <caf/actor.hpp>
#include <caf/actor_system.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/make_actor.hpp>
#include <caf/monitorable_actor.hpp>
#include <caf/resumable.hpp>

#include "actors/engine.hpp"
#include "actors/scheduler.hpp"

namespace ganglion {

/// What a run's actors need in order to find each other. It is set before any of them runs.
struct actor_directory {
  const partitioned_model* model = nullptr;
  scheduler* threads = nullptr;
  remote_nodes* others = nullptr;
  std::vector<node_id> pes;  ///< Of this process.
  std::size_t busy_pes = 0;  ///< Of those, up to the last one that has units.
  caf::actor host;
  std::vector<caf::actor> nodes;  ///< Null for one that has failed, or is in another process.
};

/// A message that its sender fills in where it lies.
template <class Message>
class draft_message {
public:
  /// `sender` is the caller's thread, or null if that runs no actors.
  explicit draft_message(home_thread* sender)
      : sender_(sender),
        element_(sender != nullptr ? sender->spares().take<Message>() : make_element<Message>()) {}

  Message& operator*() const { return message_in<Message>(*element_); }
  Message* operator->() const { return &**this; }
  void send(const caf::actor& receiver) { receiver->enqueue(std::move(element_), sender_); }

private:
  home_thread* sender_;
  caf::mailbox_element_ptr element_;
};

template <class Message>
void send_message(const caf::actor& receiver, Message message, home_thread* sender) {
  draft_message<Message> draft(sender);
  *draft = std::move(message);
  draft.send(receiver);
}

/// A CAF actor that always runs on one thread, and that says who it was if it fails. The directory,
/// or an actor in it, keeps it alive. An edit may drop it, but only when no mail is on its way.
///
/// Whenever one of CAF's event-based actors wakes, it takes a lock that all threads share, reads
/// the clock, and finds its handler by the names of types. That takes several times as long as a
/// unit's turn. This one has a plain queue for a mailbox, since only its own thread touches that.
class placed_actor : public caf::monitorable_actor, public caf::resumable {
public:
  placed_actor(caf::actor_config& config, home_thread* home);
  placed_actor(const placed_actor&) = delete;
  placed_actor& operator=(const placed_actor&) = delete;
  ~placed_actor() override;

  using monitorable_actor::enqueue;
  void enqueue(caf::mailbox_element_ptr message, caf::execution_unit* sender) final;
  resume_result resume(caf::execution_unit* thread, std::size_t messages_max) final;
  void intrusive_ptr_add_ref_impl() final { intrusive_ptr_add_ref(ctrl()); }
  void intrusive_ptr_release_impl() final { intrusive_ptr_release(ctrl()); }

  home_thread* home() const { return home_; }
  /// This actor will hear if the other fails.
  void monitor(const caf::actor& other);

  template <class Message>
  void tell(const caf::actor& receiver, Message message) {
    send_message(receiver, std::move(message), home_);
  }

protected:
  /// Calls `self.on(message)` if the element holds one of `Messages`, and then takes the element.
  template <class... Messages, class Self>
  static void dispatch(Self& self, caf::mailbox_element_ptr& element) {
    // This library makes them all, so a type has one address. To compare names would be slow.
    const caf::mailbox_element& held = *element;
    const std::type_info* const type = &typeid(held);
    const auto try_as = [&]<class Message>(std::type_identity<Message>) {
      if (type != &typeid(caf::mailbox_element_vals<Message>)) {
        return false;
      }
      self.on(message_in<Message>(*element));
      self.home()->spares().template keep<Message>(std::move(element));
      return true;
    };
    (try_as(std::type_identity<Messages>()) || ...);
  }

  /// Leaves the element if it has no handler for it.
  virtual void handle(caf::mailbox_element_ptr& element) = 0;
  /// Called when it has handled all the mail that it found on waking.
  virtual void after_mail() {}
  /// Of an actor that it monitors. By default it fails too, for the same reason.
  virtual void hear_of_failure(std::string description) { fail(std::move(description)); }
  virtual std::string identity() const = 0;

private:
  caf::mailbox_element_ptr take_oldest();
  void handle_mail(std::size_t messages_max);
  void handle_foreign(caf::mailbox_element& element);
  void fail(std::string description);

  home_thread* home_;
  caf::mailbox_element* oldest_ = nullptr;
  caf::mailbox_element* newest_ = nullptr;
  std::size_t waiting_ = 0;
  bool is_scheduled_ = false;
  bool has_failed_ = false;
};

/// For one who sends to many actors, which lie far apart in memory.
inline void prefetch_mailbox(const caf::actor& receiver) {
  const auto* const start =
      reinterpret_cast<const char*>(caf::actor_cast<caf::actor_control_block*>(receiver));
  for (std::size_t offset = 0; offset < sizeof(caf::actor_control_block) + sizeof(placed_actor);
       offset += 64) {
    __builtin_prefetch(start + offset, 1);
  }
}

/// It first runs when it gets a message, and CAF need not wait for it when it shuts down.
template <class Actor, class... Arguments>
caf::actor spawn_placed(caf::actor_system& system, Arguments&&... arguments) {
  caf::actor_config config;
  return caf::make_actor<Actor, caf::actor>(system.next_actor_id(), system.node(), &system, config,
                                            std::forward<Arguments>(arguments)...);
}

}  // namespace ganglion
