#pragma once

#include <string>
#include <string_view>

namespace ganglion {

/// In quotes. Bytes that are no UTF-8 become U+FFFD.
std::string json_text(std::string_view text);
/// `null` unless it is finite.
std::string json_number(double number);

}  // namespace ganglion
