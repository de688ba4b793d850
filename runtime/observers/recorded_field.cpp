#include "observers/recorded_field.hpp"

#include <fmt/format.h>

#include <cstring>

#include <ganglion/detail/unit_choice.hpp>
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

}  // namespace

std::size_t field_sample::widest_row() const {
  std::size_t widest = 0;
  for (std::size_t index = 0; index < members.size(); ++index) {
    widest = std::max(widest, row(index).size());
  }
  return widest;
}

recorded_field::recorded_field(const setting& text, const run_outline& run) {
  const std::string& whole = text.as_text();
  text.blame([&] {
    const field_choice chosen = choose_field(run.net(), whole);
    layer_ = chosen.layer;
    field_ =
        chosen.field.empty() ? run.definition(layer_).main_output().value_or("") : chosen.field;
    name_ = run.net().at(layer_).name + '.' + field_;
    const element_type element = run.element_of_field(layer_, field_);
    read_ =
        reader_among<float, double, bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                     std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>(element);
    if (read_ == nullptr) {
      throw input_error(fmt::format("{} holds records, not numbers", excerpt(name_)));
    }
    for (std::size_t position = 0; chosen.units && position < chosen.units->size(); ++position) {
      members_.push_back(chosen.units->member_at(position));
    }
  });
}

void recorded_field::add_units_of(const recorded_field& other, const setting& text) {
  std::set<std::uint32_t> known(members_.begin(), members_.end());
  if (members_.empty() || other.members_.empty() ||
      std::ranges::any_of(other.members_, [&](auto member) { return known.contains(member); })) {
    text.refuse(fmt::format("a unit of {} is listed twice", excerpt(name_)));
  }
  members_.insert(members_.end(), other.members_.begin(), other.members_.end());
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
  for (std::size_t index = 0;
       index < (members_.empty() ? all.row_starts.size() - 1 : members_.size()); ++index) {
    const std::size_t member = members_.empty() ? index : members_[index];
    for (std::size_t at = all.row_starts[member]; at < all.row_starts[member + 1]; ++at) {
      chosen.values.push_back(read_(all.bytes.data() + at * all.element.size));
    }
    chosen.members.push_back(static_cast<std::uint32_t>(member));
    chosen.row_starts.push_back(chosen.values.size());
  }
  return chosen;
}

}  // namespace ganglion
