#include "monitor/streams.hpp"

#include <fmt/format.h>

#include <utility>

namespace ganglion::frontend {

void backlog::add(const bulletin& news) {
  events_lost_ += news.events_lost;
  if (news.is_frame) {
    frames_lost_ += std::erase_if(waiting_, [](const bulletin& old) { return old.is_frame; });
  } else if (news.events > 0 && event_bytes_ + news.lines->size() > event_bytes_max) {
    events_lost_ += news.events;
    return;
  } else {
    event_bytes_ += news.lines->size();
  }
  waiting_.push_back(news);
}

std::shared_ptr<const std::string> backlog::take() {
  if (frames_lost_ + events_lost_ > 0) {
    return std::make_shared<const std::string>(
        fmt::format(R"({{"event": "lost", "frames": {}, "events": {}}})"
                    "\n",
                    std::exchange(frames_lost_, 0), std::exchange(events_lost_, 0)));
  }
  if (waiting_.empty()) {
    return nullptr;
  }
  const bulletin next = waiting_.front();
  waiting_.pop_front();
  event_bytes_ -= next.is_frame ? 0 : next.lines->size();
  return next.lines;
}

}  // namespace ganglion::frontend
