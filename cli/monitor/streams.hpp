#pragma once

#include <array>
#include <bitset>
#include <deque>
#include <memory>
#include <string>

namespace ganglion::frontend {

/// What a client may ask to hear.
enum class stream { frame, text, curve, fire, hop, report };
inline constexpr std::array stream_names{"frame", "text", "curve", "fire", "hop", "report"};
using stream_set = std::bitset<stream_names.size()>;

inline bool holds(stream_set streams, stream kind) {
  return streams.test(static_cast<std::size_t>(kind));
}

/// Lines of JSON on their way to clients.
struct bulletin {
  std::shared_ptr<const std::string> lines;
  bool is_frame = false;
  std::uint64_t events = 0;       ///< Among the lines.
  std::uint64_t events_lost = 0;  ///< That there was no room for, before these.
};

/// What one client has yet to be sent. It never grows past a bound: a new frame takes the place of
/// one that waits, and events that find no room are dropped. The client is told of both.
class backlog {
public:
  void add(const bulletin& news);
  /// What to write next. Null if there is nothing.
  std::shared_ptr<const std::string> take();

private:
  static constexpr std::size_t event_bytes_max = std::size_t{4} << 20U;

  std::deque<bulletin> waiting_;
  std::size_t event_bytes_ = 0;
  std::uint64_t frames_lost_ = 0;
  std::uint64_t events_lost_ = 0;
};

}  // namespace ganglion::frontend
