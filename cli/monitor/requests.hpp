#pragma once

#include <optional>

#include "monitor/steering.hpp"
#include "monitor/streams.hpp"

namespace ganglion::frontend {

/// What the monitor looks at in an HTTP request. A header that is absent is empty.
struct monitor_request {
  std::string method;
  std::string target;
  std::string host;
  std::string origin;
  std::string fetch_site;  ///< Sec-Fetch-Site.
};

struct monitor_reply {
  unsigned status = 200;
  std::string body;
  std::string type = "text/plain";
  std::optional<stream_set> streams;  ///< If set, the body is these, for as long as the run lasts.
};

/// Carries a request out, unless a page of another site may have made it.
monitor_reply answer(const monitor_request& asked, steering& run);

}  // namespace ganglion::frontend
