#include <ganglion/io/toml.hpp>

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <map>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>

namespace ganglion {

namespace {

/// Where the string or comment that starts at `first` ends.
std::size_t end_of_text(std::string_view toml, std::size_t first) {
  const char mark = toml[first];
  const std::string triple(3, mark);
  const bool is_long = mark != '#' && toml.substr(first).starts_with(triple);
  for (std::size_t at = first + (is_long ? 3 : 1); at < toml.size(); ++at) {
    if (mark == '"' && toml[at] == '\\') {
      ++at;
    } else if (is_long && toml.substr(at).starts_with(triple)) {
      return std::min(toml.find_first_not_of(mark, at), toml.size()) - 1;
    } else if (!is_long && (toml[at] == '\n' || (toml[at] == mark && mark != '#'))) {
      return toml[at] == '\n' ? at - 1 : at;
    }
  }
  return toml.size();
}

/// toml++ limits how deep values nest, but recurses without limit on the parts of a dotted key.
toml::table parse_toml(std::string_view toml) {
  std::size_t dots = 0;
  for (std::size_t at = 0; at < toml.size(); ++at) {
    const char letter = toml[at];
    if (letter == '"' || letter == '\'' || letter == '#') {
      at = end_of_text(toml, at);
    } else if (letter == '=' || letter == ',' || letter == '\n') {
      dots = 0;
    } else if (letter == '.' && ++dots > toml_depth_max) {
      const auto line =
          static_cast<toml::source_index>(std::ranges::count(toml.substr(0, at), '\n') + 1);
      throw toml::parse_error(
          fmt::format("this key is nested more than {} deep", toml_depth_max).c_str(),
          toml::source_position{line, 1});
    }
  }
  return toml::parse(toml);
}

setting convert_scalar(const toml::node& node, const setting_origin& origin) {
  return node.visit([&]<class Node>(const Node& value) -> setting {
    if constexpr (toml::is_number<Node> || toml::is_boolean<Node> || toml::is_string<Node>) {
      return value.get();
    } else {
      setting date;
      date.set_origin(origin);
      date.refuse("no key takes a date or a time; put it in quotes");
    }
  });
}

/// With `has_lines`, each value notes the line that it stands on.
setting convert_node(const toml::node& node, setting_origin origin, bool has_lines,
                     std::size_t depth) {
  origin.line = has_lines && depth > 0 ? node.source().begin.line : 0;
  setting result;
  if (depth > toml_depth_max) {
    result.set_origin(origin);
    result.refuse(fmt::format("this is nested more than {} deep", toml_depth_max));
  }
  if (const auto* table = node.as_table()) {
    // In the file's order, so that the first fault is the one reported.
    std::map<toml::source_position, std::pair<std::string, const toml::node*>> entries;
    for (const auto& [key, value] : *table) {
      entries[key.source().begin] = {std::string(key.str()), &value};
    }
    for (const auto& [position, entry] : entries) {
      setting_origin inner = origin;
      inner.key += (inner.key.empty() ? "" : ".") + entry.first;
      result.set(entry.first, convert_node(*entry.second, inner, has_lines, depth + 1));
    }
  } else if (const auto* array = node.as_array()) {
    std::vector<setting> items;
    for (const toml::node& item : *array) {
      items.push_back(convert_node(item, origin, has_lines, depth + 1));
    }
    result = setting::list(std::move(items));
  } else {
    result = convert_scalar(node, origin);
  }
  result.set_origin(std::move(origin));
  return result;
}

/// For what editors and Windows do to a file. toml++ gives its faults only as text.
std::string_view remedy_for(std::string_view fault) {
  const auto says = [&](std::string_view part) {
    return fault.find(part) != std::string_view::npos;
  };
  if (says("utf-8")) {
    return "; save it as UTF-8";
  }
  if (says("escape sequence") || says("unicode scalar")) {
    return "; write / in a path, or put it in 'single quotes'";
  }
  return says("could not determine value type") ? "; text needs \"straight quotes\"" : "";
}

}  // namespace

setting read_toml(std::string_view text, const std::shared_ptr<const setting_source>& source) {
  try {
    return convert_node(parse_toml(text), {source}, true, 0);
  } catch (const toml::parse_error& error) {
    throw input_error(fmt::format("{}:{}:{}: this is not TOML: {}{}", source->name,
                                  error.source().begin.line, error.source().begin.column,
                                  error.description(), remedy_for(error.description())));
  }
}

setting parse_value(const std::string& text, const setting_origin& origin) {
  setting word(text);
  word.set_origin(origin);
  try {
    const toml::table parsed = parse_toml("value = " + text);
    const toml::node& value = *parsed.get("value");
    const bool is_word = value.is_date() || value.is_time() || value.is_date_time();
    return is_word || parsed.size() > 1 ? word : convert_node(value, origin, false, 1);
  } catch (const toml::parse_error& error) {
    if (text.find_first_of("[{\"'") == 0) {
      word.refuse(fmt::format("{} is no TOML value: {}", excerpt(text), error.description()));
    }
    return word;
  }
}

}  // namespace ganglion
