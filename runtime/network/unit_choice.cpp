#include <ganglion/detail/unit_choice.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/text.hpp>

namespace ganglion {

namespace {

/// A name in 'quotes' may hold the mark.
std::vector<std::string_view> split_outside_quotes(std::string_view text, char mark) {
  std::vector<std::string_view> parts;
  for (;;) {
    text = trim(text);
    const std::size_t quote_end = text.starts_with('\'') ? text.find('\'', 1) : 0;
    const std::size_t end = text.find(mark, quote_end == std::string_view::npos ? 0 : quote_end);
    parts.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) {
      return parts;
    }
    text.remove_prefix(end + 1);
  }
}

/// As in Python: "3", "2:5", ":-1" or "::2".
axis_range read_range(std::string_view text, std::size_t length) {
  const auto parts = split_outside_quotes(text, ':');
  const auto number = [&](std::size_t part, std::size_t fallback) {
    if (part >= parts.size() || (parts[part].empty() && parts.size() > 1)) {
      return fallback;
    }
    std::int32_t value = 0;
    const char* const end = std::to_address(parts[part].end());
    const auto read = std::from_chars(std::to_address(parts[part].begin()), end, value);
    const std::int64_t counted = value < 0 && part < 2 ? value + std::int64_t(length) : value;
    if (parts.size() > 3 || read.ec != std::errc() || read.ptr != end || counted < 0) {
      throw input_error(fmt::format("{} is no range within 0:{}; write one such as 2, 0:4 or ::2",
                                    excerpt(text), length));
    }
    return static_cast<std::size_t>(counted);
  };
  const std::size_t first = number(0, 0);
  return {first, parts.size() == 1 ? first + 1 : number(1, length), number(2, 1)};
}

/// For each item, the member of that name, if there is one.
std::vector<std::optional<std::uint32_t>> find_names(const layer& whole,
                                                     std::span<const std::string_view> items) {
  const auto name_in = [](std::string_view item) {
    const bool is_quoted = item.size() > 1 && item.starts_with('\'') && item.ends_with('\'');
    return composed(is_quoted ? item.substr(1, item.size() - 2) : item);
  };
  std::unordered_multimap<std::string, std::size_t> wanted;
  for (std::size_t index = 0; whole.names && index < items.size(); ++index) {
    wanted.emplace(name_in(items[index]), index);
  }
  std::vector<std::optional<std::uint32_t>> found(items.size());
  for (std::uint32_t member = 0; whole.names && member < whole.names->size(); ++member) {
    for (auto [each, end] = wanted.equal_range((*whole.names)[member]); each != end; ++each) {
      found[each->second] = member;
    }
  }
  for (std::size_t index = 0; whole.names && index < items.size(); ++index) {
    if (!found[index] && chooses_by_name(items[index])) {
      const std::string name = name_in(items[index]);
      throw input_error(fmt::format("layer {} has no unit named {}; {}", excerpt(whole.name),
                                    excerpt(name), suggest(name, *whole.names)));
    }
  }
  return found;
}

/// Names of layers and of fields may both hold dots, so the longest name of a layer wins.
layer_id layer_at_start(std::string_view text, const network& net) {
  for (std::size_t end = text.size(); end != 0 && end != std::string_view::npos;
       end = text.rfind('.', end - 1)) {
    if (std::ranges::count(net.layers(), text.substr(0, end), &layer::name) > 0) {
      return net.layer_named(text.substr(0, end));
    }
  }
  return net.layer_named(text.substr(0, text.find('.')));
}

}  // namespace

bool chooses_by_name(std::string_view text) {
  return text.find_first_not_of("0123456789-:, \t") != std::string_view::npos;
}

slice choose_units(const layer& whole, std::string_view text, lone_range meaning) {
  const auto items = split_outside_quotes(text, ',');
  const auto named = find_names(whole, items);
  const auto among_members = [&](std::string_view item) {
    return slice::whole(whole.size).part({0, 1}, read_range(item, whole.size));
  };
  if (std::ranges::count(named, std::optional<std::uint32_t>()) == std::ssize(items)) {
    const slice all = whole.shape();
    if (whole.cols != 0 && items.size() == 2) {
      return all.part(read_range(items[0], all.rows), read_range(items[1], all.cols));
    }
    if (items.size() == 1) {
      return whole.cols != 0 && meaning == lone_range::rows
                 ? all.part(read_range(items[0], all.rows), {0, all.cols})
                 : among_members(items[0]);
    }
  }
  std::vector<std::uint32_t> members;
  for (std::size_t index = 0; index < items.size(); ++index) {
    const slice some = named[index] ? slice{*named[index], 1, 1} : among_members(items[index]);
    // More than the layer has must hold one twice.
    for (std::size_t at = 0; at < some.size() && members.size() <= whole.size; ++at) {
      members.push_back(some.member_at(at));
    }
  }
  const slice chosen = slice::of(std::move(members));
  if (const auto twice = chosen.repeated_member()) {
    throw input_error(fmt::format("unit {} is listed twice", excerpt(label_of(whole, *twice))));
  }
  return chosen;
}

std::string label_of(const layer& whole, std::uint32_t member) {
  return whole.names && member < whole.names->size() ? (*whole.names)[member]
                                                     : std::to_string(member);
}

field_choice choose_field(const network& net, std::string_view text) {
  // The layers of a NIL program may have brackets in their names, and so may a unit in quotes.
  const bool has_units =
      text.ends_with(']') && std::ranges::count(net.layers(), text, &layer::name) == 0;
  const std::string_view path =
      text.substr(0, has_units ? text.rfind('[', text.find('\'', text.find('['))) : text.size());
  field_choice chosen{layer_at_start(path, net)};
  const layer& whole = net.at(chosen.layer);
  chosen.field = path.substr(std::min(whole.name.size() + 1, path.size()));
  if (path.size() < text.size()) {
    chosen.units = choose_units(whole, text.substr(path.size() + 1, text.size() - path.size() - 2),
                                lone_range::members);
  }
  return chosen;
}

}  // namespace ganglion
