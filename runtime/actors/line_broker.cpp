#include "actors/line_broker.hpp"

#include <openssl/err.h>
#include <sys/socket.h>

#include <openssl/sslerr.h>
#include <caf/io/doorman.hpp>
#include <caf/io/scribe.hpp>

#include <cstring>

namespace ganglion {

namespace {

constexpr std::chrono::milliseconds beat_time{250};
constexpr std::chrono::seconds greeting_time_max{4};
constexpr std::size_t greeting_bytes_max = 4096;
constexpr std::size_t strangers_max = 64;
constexpr std::size_t read_bytes = std::size_t{1} << 16U;

/// CAF closes a connection only once all is written, and a frozen peer reads nothing.
void break_off(caf::io::connection_handle connection) {
  shutdown(static_cast<int>(connection.id()), SHUT_RDWR);
}

/// CAF leaves them in this thread's queue, where they would fail the next read of another line.
std::string take_tls_fault() {
  const unsigned long fault = ERR_peek_last_error();
  ERR_clear_error();
  const char* reason = ERR_reason_error_string(fault);
  return fault != 0 && reason != nullptr &&
                 ERR_GET_REASON(fault) != SSL_R_UNEXPECTED_EOF_WHILE_READING
             ? reason
             : "";
}

}  // namespace

line_broker::line_broker(caf::actor_config& config, const switchboard::settings* given,
                         line_listener* listener)
    : broker(config), given_(given), listener_(listener) {}

caf::behavior line_broker::make_behavior() {
  using signatures = std::set<std::string>;
  set_exit_handler([this](caf::exit_msg&) {
    std::ranges::for_each(connections(), break_off);
    quit();
  });
  // The first two come from CAF's middleman actor, which has made the socket and its TLS session.
  return {[this](caf::connect_atom, caf::io::scribe_ptr& scribe, std::uint16_t) {
            const handle connection = scribe->hdl();
            add_scribe(std::move(scribe));
            add_line(connection);
            put(connection, given_->greeting);
            return caf::make_message(caf::node_id(), caf::strong_actor_ptr(), signatures());
          },
          [this](caf::publish_atom, caf::io::doorman_ptr& doorman, std::uint16_t,
                 const caf::strong_actor_ptr&, const signatures&) {
            door_ = doorman->hdl();
            add_doorman(std::move(doorman));
          },
          [this](const caf::io::new_connection_msg& caller) {
            add_line(caller.handle);
            if (lines_.size() > strangers_max || has_open_line()) {
              end_line(caller.handle, line_end::closed);
            }
          },
          [this](const caf::io::new_data_msg& data) {
            take_bytes(data.handle, {data.buf.data(), data.buf.size()});
          },
          [this](const caf::io::connection_closed_msg& closed) {
            end_line(closed.handle, line_end::closed);
          },
          [this](send_atom, std::uint32_t number, const std::string& message) {
            if (const auto found = handles_.find(line_id{number}); found != handles_.end()) {
              put(found->second, message);
            }
          },
          [this](caf::tick_atom) { beat(); }};
}

void line_broker::add_line(handle connection) {
  const line_id id{lines_made_++};
  lines_[connection] = {id, endpoint{remote_addr(connection), remote_port(connection)}.text()};
  handles_[id] = connection;
  configure_read(connection, caf::io::receive_policy::at_most(read_bytes));
  if (!std::exchange(is_beating_, true)) {
    plan_beat();
  }
}

void line_broker::put(handle connection, std::string_view message) {
  const std::uint64_t length = message.size();
  write(connection, sizeof(length), &length);
  write(connection, message.size(), message.data());
  flush(connection);
}

void line_broker::take_bytes(handle connection, std::string_view bytes) {
  const auto found = lines_.find(connection);
  for (bool goes_on = found != lines_.end(); goes_on && !bytes.empty();) {
    line& from = found->second;
    if (from.is_open) {
      from.silent_beats = 0;
    }
    const std::size_t wanted = from.length.value_or(sizeof(std::uint64_t));
    const std::string_view part = bytes.substr(0, wanted - from.incoming.size());
    from.incoming += part;
    bytes.remove_prefix(part.size());
    if (from.incoming.size() == wanted) {
      goes_on = from.length ? take_message(connection, from) : take_length(connection, from);
    }
  }
}

bool line_broker::take_length(handle connection, line& from) {
  std::uint64_t length = 0;
  std::memcpy(&length, from.incoming.data(), sizeof(length));
  from.incoming.clear();
  if (!from.is_open && (length == 0 || length > greeting_bytes_max)) {
    end_line(connection, line_end::ill_formed);
    return false;
  }
  if (length > 0) {
    from.length = length;
  }
  return true;
}

bool line_broker::take_message(handle connection, line& from) {
  std::string message = std::exchange(from.incoming, {});
  from.length.reset();
  if (!from.is_open) {
    return take_greeting(connection, from, std::move(message));
  }
  try {
    listener_->on_message(from.id, std::move(message));
    return true;
  } catch (const std::exception&) {
    end_line(connection, line_end::ill_formed);
    return false;
  }
}

bool line_broker::take_greeting(handle connection, line& from, std::string greeting) {
  from.greeting = std::move(greeting);
  if (door_) {
    put(connection, given_->greeting);
  }
  if (from.greeting != given_->greeting) {
    end_line(connection, line_end::other_version);
    return false;
  }
  from.is_open = true;
  from.silent_beats = 0;
  if (door_) {
    // No stranger gets near a run. CAF would even take one's failed handshake for the run's own.
    halt(*door_);
    for (const handle& other : connections()) {
      if (other != connection) {
        end_line(other, line_end::closed);
      }
    }
  }
  ERR_clear_error();
  listener_->on_open(from.id, from.address);
  return true;
}

void line_broker::end_line(handle connection, line_end cause) {
  const auto entry = lines_.extract(connection);
  if (entry.empty()) {
    return;
  }
  // A peer of another version is still to hear which ours is.
  if (valid(connection) && cause != line_end::other_version) {
    break_off(connection);
  }
  close(connection);
  const std::string tls_fault = take_tls_fault();
  const line& ended = entry.mapped();
  handles_.erase(ended.id);
  if (door_ && ended.is_open) {
    trigger(*door_);
  }
  listener_->on_end({ended.id, cause, ended.address, ended.greeting, tls_fault});
}

bool line_broker::has_open_line() const {
  return std::ranges::any_of(lines_, [](const auto& entry) { return entry.second.is_open; });
}

// A beat may arrive after the broker has quit. If it named the broker as its sender, the two would
// keep each other alive. CAF's `delayed_anon_send` does name it.
void line_broker::plan_beat() {
  caf::actor_clock& clock = system().clock();
  clock.schedule_message(
      clock.now() + beat_time, caf::strong_actor_ptr(ctrl()),
      caf::make_mailbox_element(nullptr, caf::make_message_id(), {}, caf::tick_atom::value));
}

// Beats are counted, and not seconds, so a process that was itself stopped blames nobody.
void line_broker::beat() {
  std::vector<handle> silent;
  for (auto& [connection, each] : lines_) {
    const auto patience = each.is_open ? given_->silence_max : greeting_time_max;
    if (patience && ++each.silent_beats * beat_time > *patience) {
      silent.push_back(connection);
    } else if (each.is_open) {
      put(connection, "");
    }
  }
  for (const handle& connection : silent) {
    end_line(connection, line_end::silent);
  }
  if (door_ && !has_open_line()) {
    trigger(*door_);  // CAF drops a trigger that comes in the same poll as the halt.
  }
  is_beating_ = !lines_.empty();
  if (is_beating_) {
    plan_beat();
  }
}

}  // namespace ganglion
