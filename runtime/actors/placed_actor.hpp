#pragma once

#include <caf/actor_system.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/event_based_actor.hpp>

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

/// Actors run when they first get a message, and CAF need not wait for them when it shuts down.
constexpr caf::spawn_options spawn_quietly = caf::lazy_init + caf::hidden;

/// The error with which an actor ends.
inline caf::error failure(std::string description) {
  return caf::make_error(caf::sec::runtime_error, std::move(description));
}

inline std::string describe(const caf::error& reason) {
  const bool has_text = reason && reason.context().match_elements<std::string>();
  return has_text ? reason.context().get_as<std::string>(0)
                  : "an actor ended: " + to_string(reason);
}

/// An actor that always runs on one thread, and that says who it was if it fails. The directory, or
/// an actor in it, keeps it alive for the whole run.
class placed_actor : public caf::event_based_actor {
public:
  placed_actor(caf::actor_config& config, home_thread* home)
      : event_based_actor(config), home_(home) {
    home->count_spawn();
    set_exception_handler([this](std::exception_ptr& thrown) {
      try {
        std::rethrow_exception(thrown);
      } catch (const std::exception& error) {
        return failure(identity() + " failed: " + error.what());
      } catch (...) {
        return failure(identity() + " failed: it threw something that is no std::exception");
      }
    });
    set_default_handler(
        [this](caf::scheduled_actor*, caf::message_view&) -> caf::result<caf::message> {
          quit(failure(identity() + " got a message that it has no handler for"));
          return caf::message();
        });
  }

  using event_based_actor::enqueue;
  void enqueue(caf::mailbox_element_ptr message, caf::execution_unit* sender) override {
    sender == home_ ? event_based_actor::enqueue(std::move(message), home_)
                    : home_->post(*this, std::move(message));
  }

  /// Sends without naming itself, which spares each message the count of references to it.
  template <class Message>
  void tell(const caf::actor& receiver, Message message) {
    receiver->eq_impl(caf::make_message_id(), nullptr, context(), std::move(message));
  }

protected:
  virtual std::string identity() const = 0;

private:
  home_thread* home_;
};

}  // namespace ganglion
