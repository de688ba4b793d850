#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>

#include "report/figures.hpp"
#include "report/markup.hpp"

namespace ganglion::frontend {

namespace {

using place = std::complex<double>;

constexpr std::size_t named_vertices_max = 80;

/// After Fruchterman and Reingold: vertices repel, edges attract, and moves shrink with each round.
/// A weak pull to the middle keeps the parts of a graph together.
std::vector<place> lay_out(const figure::graph& shown) {
  constexpr int rounds = 300;
  constexpr double golden_angle = 2.399963;
  std::vector<place> places;
  for (std::size_t vertex = 0; vertex < shown.colours.size(); ++vertex) {
    const auto rank = static_cast<double>(vertex);
    places.push_back(std::polar(std::sqrt(rank + 1), rank * golden_angle));
  }
  const double first_move = std::sqrt(static_cast<double>(places.size()));
  for (int round = 0; round < rounds; ++round) {
    std::vector<place> pushes(places.size());
    for (std::size_t vertex = 0; vertex < places.size(); ++vertex) {
      pushes[vertex] = -0.2 * places[vertex];
      for (const place other : places) {
        pushes[vertex] += (places[vertex] - other) / (std::norm(places[vertex] - other) + 1e-6);
      }
    }
    for (const auto& [a, b] : shown.edges) {
      const place pull = (places[b] - places[a]) * std::abs(places[b] - places[a]);
      pushes[a] += pull;
      pushes[b] -= pull;
    }
    const double move_max = first_move * std::pow(0.98, round);
    for (std::size_t vertex = 0; vertex < places.size(); ++vertex) {
      places[vertex] +=
          pushes[vertex] * std::min(1.0, move_max / (std::abs(pushes[vertex]) + 1e-9));
    }
  }
  return places;
}

/// Stretches the places over a box.
void fit(std::vector<place>& places, place corner, place size) {
  const auto span_of = [&](auto part) {
    const auto [least, most] = std::ranges::minmax(places, {}, part);
    return std::pair(part(least), std::max(part(most) - part(least), 1e-6));
  };
  const auto across = span_of([](place at) { return at.real(); });
  const auto down = span_of([](place at) { return at.imag(); });
  for (place& at : places) {
    at = corner + place((at.real() - across.first) / across.second * size.real(),
                        (at.imag() - down.first) / down.second * size.imag());
  }
}

}  // namespace

std::string draw(const figure::graph& shown) {
  std::vector<place> places = lay_out(shown);
  fit(places, {60, 40}, {880, 540});
  const bool is_named = places.size() <= named_vertices_max;
  std::string svg = R"(<svg class="graph" viewBox="0 0 1000 620">)";
  for (const auto& [a, b] : shown.edges) {
    svg += fmt::format(R"(<path{} d="M{:.0f} {:.0f}L{:.0f} {:.0f}"/>)",
                       shown.colours[a] == shown.colours[b] ? R"( class="clash")" : "",
                       places[a].real(), places[a].imag(), places[b].real(), places[b].imag());
  }
  for (std::size_t vertex = 0; vertex < places.size(); ++vertex) {
    const place at = places[vertex];
    svg += fmt::format(
        R"(<circle cx="{:.0f}" cy="{:.0f}" r="{}" fill="{}"><title>{}: colour {}</title></circle>)",
        at.real(), at.imag(), is_named ? 11 : 5, category(shown.colours[vertex]).css(),
        escape(shown.names[vertex]), shown.colours[vertex]);
    if (is_named) {
      svg += fmt::format(R"(<text x="{:.0f}" y="{:.0f}">{}</text>)", at.real(), at.imag() - 15,
                         escape(shown.names[vertex]));
    }
  }
  return svg + "</svg>";
}

}  // namespace ganglion::frontend
