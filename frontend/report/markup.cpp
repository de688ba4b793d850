#include "report/markup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace ganglion::frontend {

namespace {

constexpr std::array<colour, 5> ramp{
    {{250, 246, 214}, {168, 216, 174}, {64, 168, 186}, {38, 96, 164}, {22, 30, 80}}};

colour blend(colour from, colour to, double share) {
  const auto mix = [&](double a, double b) {
    return static_cast<std::uint8_t>(std::lround(std::lerp(a, b, share)));
  };
  return {mix(from.red, to.red), mix(from.green, to.green), mix(from.blue, to.blue)};
}

}  // namespace

std::string escape(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    if (std::string_view("&<>\"'").find(letter) != std::string_view::npos) {
      safe += fmt::format("&#{};", int{letter});
    } else {
      safe += letter;
    }
  }
  return safe;
}

std::string colour::css() const {
  return fmt::format("#{:02x}{:02x}{:02x}", red, green, blue);
}

colour shade(double share) {
  if (std::isnan(share)) {
    return {214, 40, 40};
  }
  const double position = std::clamp(share, 0.0, 1.0) * (ramp.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(position), ramp.size() - 2);
  return blend(ramp.at(below), ramp.at(below + 1), position - static_cast<double>(below));
}

colour category(std::size_t index) {
  // Steps of the golden angle round the hues, at three lightnesses in turn.
  const double hue = 4 + 2.39996 * static_cast<double>(index);
  const double lightness = std::array{130.0, 165.0, 105.0}.at(index / 5 % 3);
  const auto channel = [&](int third) {
    return static_cast<std::uint8_t>(lightness +
                                     85 * std::cos(hue - third * 2 * std::numbers::pi / 3));
  };
  return {channel(0), channel(1), channel(2)};
}

value_range::value_range(std::span<const float> values) {
  bool is_first = true;
  for (const double value : values) {
    if (std::isfinite(value)) {
      least = is_first ? value : std::min(least, value);
      greatest = is_first ? value : std::max(greatest, value);
      is_first = false;
    }
  }
}

double value_range::share(float value) const {
  if (!std::isfinite(value)) {
    return std::nan("");
  }
  return least == greatest ? 0.5 : (value - least) / (greatest - least);
}

std::string shade_legend(std::string_view least, std::string_view greatest) {
  std::string stops;
  for (const colour stop : ramp) {
    stops += ',' + stop.css();
  }
  return fmt::format(
      R"html(<p class="key">{}<i class="ramp" style="background:linear-gradient(90deg{})"></i>{}</p>)html",
      escape(least), stops, escape(greatest));
}

std::string swatch(colour fill, std::string_view name) {
  return fmt::format(R"(<span><i style="background:{}"></i><bdi>{}</bdi></span>)", fill.css(),
                     escape(name));
}

}  // namespace ganglion::frontend
