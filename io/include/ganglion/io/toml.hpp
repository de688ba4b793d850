#pragma once

#include <ganglion/setting.hpp>

namespace ganglion {

/// How deep tables and lists may nest.
constexpr std::size_t toml_depth_max = 32;

/// Throws `input_error`, with the place, if the text is not TOML.
setting read_toml(std::string_view text, const std::shared_ptr<const setting_source>& source);
/// A TOML value, where a bare word is a string.
setting parse_value(const std::string& text, const setting_origin& origin);

}  // namespace ganglion
