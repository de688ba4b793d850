#pragma once

#include <caf/io/broker.hpp>

#include <map>

#include "actors/switchboard.hpp"

namespace ganglion {

/// The actor behind a `switchboard`. On the wire a message is its length, in 64 bits, and its
/// bytes. An empty one is a heartbeat, and the first is the greeting.
class line_broker final : public caf::io::broker {
public:
  using send_atom = caf::atom_constant<caf::atom("send")>;

  line_broker(caf::actor_config& config, const switchboard::settings* given,
              line_listener* listener);

  caf::behavior make_behavior() override;

private:
  using handle = caf::io::connection_handle;

  struct line {
    line_id id;
    std::string address;
    std::string greeting;
    bool is_open = false;
    std::size_t silent_beats = 0;
    std::string incoming;                 ///< Of a length, or of a message.
    std::optional<std::uint64_t> length;  ///< Once it has come.
  };

  void add_line(handle connection);
  void put(handle connection, std::string_view message);
  void take_bytes(handle connection, std::string_view bytes);
  /// Each of these returns false if the line has ended.
  bool take_length(handle connection, line& from);
  bool take_message(handle connection, line& from);
  bool take_greeting(handle connection, line& from, std::string greeting);
  void end_line(handle connection, line_end cause);
  void plan_beat();
  void beat();
  bool has_open_line() const;

  const switchboard::settings* given_;
  line_listener* listener_;
  std::map<handle, line> lines_;
  std::map<line_id, handle> handles_;
  std::uint32_t lines_made_ = 0;
  std::optional<caf::io::accept_handle> door_;
  bool is_beating_ = false;
};

}  // namespace ganglion
