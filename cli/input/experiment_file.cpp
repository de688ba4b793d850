#include "input/experiment_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>
#include <boost/algorithm/string/predicate.hpp>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>
#include <ganglion/plugin.hpp>

#include "input/overrides.hpp"

namespace ganglion::cli {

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
    } else if (letter == '.' && ++dots > depth_max) {
      const auto line =
          static_cast<toml::source_index>(std::ranges::count(toml.substr(0, at), '\n') + 1);
      throw toml::parse_error(
          fmt::format("this key is nested more than {} deep", depth_max).c_str(),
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
setting convert(const toml::node& node, setting_origin origin, bool has_lines, std::size_t depth) {
  origin.line = has_lines && depth > 0 ? node.source().begin.line : 0;
  setting result;
  if (depth > depth_max) {
    result.set_origin(origin);
    result.refuse(fmt::format("this is nested more than {} deep", depth_max));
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
      result.set(entry.first, convert(*entry.second, inner, has_lines, depth + 1));
    }
  } else if (const auto* array = node.as_array()) {
    std::vector<setting> items;
    for (const toml::node& item : *array) {
      items.push_back(convert(item, origin, has_lines, depth + 1));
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

std::shared_ptr<const setting_source> source_named(const std::string& name,
                                                   const file_request& request) {
  return std::make_shared<setting_source>(
      setting_source{name, std::filesystem::path(request.file).parent_path()});
}

/// A NIL program stands for an experiment that has only its name.
setting wrap_program(const std::shared_ptr<const setting_source>& source) {
  read_small_file(source->name);  // So that a missing one is not blamed on a key.
  setting experiment;
  experiment.set_origin({source});
  setting& model = experiment.set("model", {});
  model.set_origin({source});
  model.set("kind", "nil");
  model.set("program", std::filesystem::path(source->name).filename().string())
      .set_origin({source});
  return experiment;
}

setting parse_file(const std::shared_ptr<const setting_source>& source) {
  if (boost::iends_with(source->name, ".nil")) {
    return wrap_program(source);
  }
  try {
    return convert(parse_toml(read_small_file(source->name)), {source}, true, 0);
  } catch (const toml::parse_error& error) {
    throw input_error(fmt::format("{}:{}:{}: this is not TOML: {}{}", source->name,
                                  error.source().begin.line, error.source().begin.column,
                                  error.description(), remedy_for(error.description())));
  }
}

}  // namespace

setting parse_value(const std::string& text, const setting_origin& origin) {
  setting word(text);
  word.set_origin(origin);
  try {
    const toml::table parsed = parse_toml("value = " + text);
    const toml::node& value = *parsed.get("value");
    const bool is_word = value.is_date() || value.is_time() || value.is_date_time();
    return is_word || parsed.size() > 1 ? word : convert(value, origin, false, 1);
  } catch (const toml::parse_error& error) {
    if (text.find_first_of("[{\"'") == 0) {
      word.refuse(fmt::format("{} is no TOML value: {}", excerpt(text), error.description()));
    }
    return word;
  }
}

assignment split_assignment(const std::string& text, const std::string& option,
                            const file_request& request) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw input_error(fmt::format("{}: {} has no '='; write KEY=VALUE", option, excerpt(text)));
  }
  return {{source_named(option, request), 0, text.substr(0, equals)}, text.substr(equals + 1)};
}

std::vector<setting> parse_overrides(const file_request& request) {
  std::vector<setting> overrides;
  for (const std::string& text : request.overrides) {
    const assignment parts = split_assignment(text, "--set", request);
    overrides.push_back(parse_value(parts.value, parts.origin));
  }
  return overrides;
}

namespace {

/// `take_plugins` comes before the overrides that may name a plug-in's topology.
setting read_with(const file_request& request, const registry& types,
                  const std::function<void(const setting&)>& take_plugins) {
  setting settings = parse_file(source_named(request.file, request));
  std::vector<setting> overrides = parse_overrides(request);
  const auto others = std::stable_partition(overrides.begin(), overrides.end(), [](auto& value) {
    return value.origin().key.starts_with("plugins");
  });
  apply_overrides(settings, {overrides.begin(), others}, types);
  take_plugins(settings);
  apply_overrides(settings, {others, overrides.end()}, types);
  return settings;
}

}  // namespace

setting read_whole_file(const file_request& request, registry& types) {
  return read_with(request, types, [&](const setting& settings) { load_plugins(types, settings); });
}

setting read_untrusted_experiment(const file_request& request, const registry& types,
                                  const std::function<void(const std::string& note)>& on_note) {
  setting settings = read_with(request, types, [&](const setting& written) {
    for (const setting& each : list_plugins(written)) {
      if (std::ranges::none_of(types.plugins,
                               [&](const auto& loaded) { return each.leads_to(loaded.file); })) {
        on_note(
            fmt::format("{}: {} was not loaded, since that would run its code; if you trust it, "
                        "give it with --plugin",
                        each.place(), excerpt(each.as_text())));
      }
    }
  });
  settings.erase("sweep");
  return settings;
}

setting read_experiment(const file_request& request, registry& types) {
  setting settings = read_whole_file(request, types);
  settings.erase("sweep");
  return settings;
}

}  // namespace ganglion::cli
