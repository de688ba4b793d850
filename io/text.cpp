#include <ganglion/io/text.hpp>

#include <fmt/format.h>
#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <memory>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>

namespace ganglion {

namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

std::string mapped(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                 static_cast<utf8proc_ssize_t>(text.size()), &result,
                                 static_cast<utf8proc_option_t>(options | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, void (*)(void*)> owned(result, std::free);
  return size < 0 ? std::string(text) : std::string(reinterpret_cast<const char*>(result), size);
}

}  // namespace

std::string decode(std::string bytes, const file_dialect& dialect, std::string_view file) {
  const std::string& encoding = dialect.encoding;
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw input_error(fmt::format("{}: the encoding {} is not known; `iconv -l` lists them", file,
                                  excerpt(encoding)));
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string text;
  text.reserve(bytes.size());
  // With no input, iconv gives the letter that it has held back in case an accent follows.
  const auto convert = [&](char** next, std::size_t* left) {
    std::array<char, 16384> chunk{};
    char* end = chunk.data();
    std::size_t room = chunk.size();
    const bool failed = iconv(opened, next, left, &end, &room) == SIZE_MAX && errno != E2BIG;
    text.append(chunk.data(), end);
    return !failed;
  };
  char* next = bytes.data();
  for (std::size_t left = bytes.size(); left > 0;) {
    if (!convert(&next, &left)) {
      line_reader lines(text += '?');
      while (lines.next()) {
      }
      throw input_error(fmt::format(
          "{}:{}: this is not {} text; save it as UTF-8{}", file, lines.number(), encoding,
          dialect.keys_place.empty()
              ? ""
              : R"(, or set its encoding, such as encoding = "windows-1252" or "UTF-16", )" +
                    dialect.keys_place));
    }
  }
  if (dialect.is_strict) {
    convert(nullptr, nullptr);
  }
  constexpr std::string_view byte_order_mark = "\uFEFF";
  text.erase(0, text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  return text;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00A0";
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t' || letter == 0; };
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(no_break_space))) {
    text.remove_prefix(is_blank(text.front()) ? 1 : no_break_space.size());
  }
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : no_break_space.size());
  }
  return text;
}

std::vector<std::string_view> words_of(std::string_view line, std::string_view marks) {
  std::vector<std::string_view> words;
  for (line = trim(line); !line.empty();) {
    const std::size_t end = std::min(line.find_first_of(marks), line.size());
    if (const std::string_view word = trim(line.substr(0, end)); !word.empty()) {
      words.push_back(word);
    }
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  return words;
}

std::string composed(std::string_view text) {
  return is_ascii(text) ? std::string(text) : mapped(text, 0);
}

std::string name_key(std::string_view name) {
  std::string key =
      is_ascii(name) ? std::string(name) : mapped(name, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
  std::ranges::transform(key, key.begin(), ascii_lower);
  std::erase_if(key, [](char letter) {
    return std::string_view(" \t\n_-.()[]").find(letter) != std::string_view::npos;
  });
  return key;
}

bool names_milliseconds(std::string_view name, std::initializer_list<std::string_view> stems) {
  const std::string key = name_key(name);
  // The key of "time_s" or "time (s)" is that of "times".
  const std::size_t last = name.find_last_of("sS");
  const bool is_in_seconds = last != std::string_view::npos && last > 0 && key.ends_with('s') &&
                             (name_key(name.substr(last - 1, 1)).empty() ||
                              (name[last] == 'S' && ascii_lower(name[last - 1]) == name[last - 1] &&
                               !key.ends_with("ms")));
  return !is_in_seconds && std::ranges::any_of(stems, [&](std::string_view stem) {
    constexpr std::array<std::string_view, 6> endings{"", "s", "ms", "sms", "inms", "sinms"};
    return key.starts_with(stem) && std::ranges::count(endings, key.substr(stem.size())) > 0;
  });
}

std::optional<std::string> find_lookalikes(std::span<const std::string> names) {
  // Sorting hashes is several times as fast as a table of a large net's names.
  std::vector<std::pair<std::size_t, const std::string*>> hashes;
  for (const std::string& name : names) {
    hashes.emplace_back(std::hash<std::string>()(name_key(name)), &name);
  }
  std::ranges::sort(hashes);
  const auto twin = std::ranges::adjacent_find(hashes, [](const auto& a, const auto& b) {
    return a.first == b.first && name_key(*a.second) == name_key(*b.second);
  });
  if (twin == hashes.end()) {
    return std::nullopt;
  }
  return fmt::format("{} and {}", excerpt(*twin[0].second), excerpt(*twin[1].second));
}

bool line_reader::next() {
  if (rest_.empty()) {
    return false;
  }
  const auto* end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
  line_ = rest_.substr(0, end - rest_.begin());
  rest_.remove_prefix(line_.size());
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
  ++number_;
  return true;
}

}  // namespace ganglion
