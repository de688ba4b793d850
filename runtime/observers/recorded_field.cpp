#include "observers/recorded_field.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include <ganglion/detail/wording.hpp>

namespace ganglion {

namespace {

template <class Number>
recorded_value read_number(const std::byte* bytes) {
  Number number{};
  std::memcpy(&number, bytes, sizeof(number));
  if constexpr (std::is_integral_v<Number> && sizeof(Number) < sizeof(std::int64_t)) {
    return static_cast<double>(number);
  } else {
    return number;
  }
}

/// Null if `element` is none of these.
template <class... Numbers>
auto reader_among(element_type element) {
  recorded_value (*found)(const std::byte*) = nullptr;
  ((found = element == element_of<Numbers>() ? read_number<Numbers> : found), ...);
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

std::size_t field_sample::widest_row() const {
  std::size_t widest = 0;
  for (std::size_t index = 0; index < members.size(); ++index) {
    widest = std::max(widest, row(index).size());
  }
  return widest;
}

recorded_field::recorded_field(const setting& text, const run_outline& run) {
  const std::string_view whole = text.as_text();
  text.blame([&] {
    // The layers of a NIL program may have brackets in their names.
    const bool is_a_name = std::ranges::count(run.net().layers(), whole, &layer::name) > 0;
    const std::size_t bracket =
        whole.ends_with(']') && !is_a_name ? whole.rfind('[') : whole.size();
    const std::string_view path = whole.substr(0, bracket);
    layer_ = layer_at_start(path, run.net());
    const layer& units = run.net().at(layer_);
    field_ = path == units.name ? run.definition(layer_).main_output().value_or("")
                                : std::string(path.substr(units.name.size() + 1));
    name_ = units.name + '.' + field_;
    const element_type element = run.element_of_field(layer_, field_);
    read_ =
        reader_among<float, double, bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                     std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>(element);
    if (read_ == nullptr) {
      throw input_error(fmt::format("{} holds records, not numbers", excerpt(name_)));
    }
    if (bracket < whole.size()) {
      read_members(whole.substr(bracket + 1, whole.size() - bracket - 2), units.size);
    }
  });
}

void recorded_field::read_members(std::string_view text, std::size_t layer_size) {
  const auto number = [&](std::string_view digits, std::size_t fallback) {
    const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), fallback);
    return digits.empty() || (read.ec == std::errc() && read.ptr == digits.data() + digits.size())
               ? fallback
               : SIZE_MAX;
  };
  const std::size_t colon = text.find(':');
  first_ = number(text.substr(0, colon), 0);
  end_ = colon == std::string_view::npos ? first_ + 1 : number(text.substr(colon + 1), layer_size);
  if (text.empty() || first_ >= end_ || end_ > layer_size) {
    throw input_error(fmt::format("{} is no range within 0:{}; write one such as [2] or [0:4]",
                                  excerpt(text), layer_size));
  }
}

recorded_value recorded_field::gap() const {
  constexpr std::array<std::byte, sizeof(double)> zero{};
  return std::visit(
      []<class Number>(Number) -> recorded_value {
        using limits = std::numeric_limits<Number>;
        return limits::has_quiet_NaN ? limits::quiet_NaN() : limits::max();
      },
      read_(zero.data()));
}

field_sample recorded_field::sample(run_view& run) const {
  const field_values all = run.gather(layer_, field_);
  field_sample chosen;
  for (std::size_t member = first_; member < std::min(end_, all.row_starts.size() - 1); ++member) {
    for (std::size_t at = all.row_starts[member]; at < all.row_starts[member + 1]; ++at) {
      chosen.values.push_back(read_(all.bytes.data() + at * all.element.size));
    }
    chosen.members.push_back(static_cast<std::uint32_t>(member));
    chosen.row_starts.push_back(chosen.values.size());
  }
  return chosen;
}

}  // namespace ganglion
