#include <ganglion/memo.hpp>

#include <fmt/format.h>

#include <bit>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>

namespace ganglion {

namespace {

[[noreturn]] void refuse_entry(std::string_view name) {
  throw input_error(fmt::format("its {} is not of the type that the model keeps", excerpt(name)));
}

}  // namespace

void memo::write(std::string_view name, std::span<const std::byte> bytes, element_type element) {
  const auto [entry, is_new] = written_.try_emplace(std::string(name), bytes.begin(), bytes.end());
  if (!is_new) {
    throw run_error(fmt::format("the model keeps two values as {}; rename one", excerpt(name)));
  }
  element.make_canonical(entry->second);
}

const std::vector<std::byte>* memo::find(std::string_view name, std::size_t element_bytes) const {
  const auto found = stored_->find(name);
  if (found != stored_->end() && found->second.size() % element_bytes != 0) {
    refuse_entry(name);
  }
  return found != stored_->end() ? &found->second : nullptr;
}

void memo::operator()(std::string_view name, std::string& text) {
  std::vector<char> letters(text.begin(), text.end());
  (*this)(name, letters);
  text.assign(letters.begin(), letters.end());
}

void memo::operator()(std::string_view name, std::vector<std::string>& texts) {
  using length_bytes = std::array<char, sizeof(std::uint64_t)>;
  std::string joined;
  for (const std::string& text : texts) {
    const auto length = std::bit_cast<length_bytes>(std::uint64_t{text.size()});
    joined.append(length.begin(), length.end()).append(text);
  }
  (*this)(name, joined);
  texts.clear();
  for (std::string_view rest = joined; !rest.empty();) {
    length_bytes bytes{};
    const std::size_t start = rest.copy(bytes.data(), bytes.size());
    const auto length = std::bit_cast<std::uint64_t>(bytes);
    if (length > rest.size() - start) {
      refuse_entry(name);
    }
    texts.emplace_back(rest.substr(start, length));
    rest.remove_prefix(start + length);
  }
}

}  // namespace ganglion
