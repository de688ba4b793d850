#include "nil/net/fitting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <ganglion/detail/wording.hpp>

namespace ganglion::nil {

namespace {

void require_same_vectors(const node_request& request, const function& type, const source& origin) {
  constexpr std::array nouns{"input vector", "weight vector", "output vector"};
  for (const role use : {role::input, role::weight, role::output}) {
    const auto wanted = std::ranges::count(type.parameters, use,
                                           [](const parameter& each) { return each.cells.role; });
    if (const auto given = std::ranges::count(request.lists, use, &given_list::use);
        given != wanted) {
      origin.fail(
          request.place,
          fmt::format("{} takes {}, but this gives {}; the elements of one go in one pair of [ ]",
                      excerpt(type.name), counted(wanted, nouns.at(static_cast<std::size_t>(use))),
                      given));
    }
  }
}

std::vector<std::size_t> shape_of(const given_list& list, const parameter& vector,
                                  const source& origin) {
  if (vector.cells.axes.size() == 1) {
    return {list.size()};
  }
  const std::size_t rows = list.row_ends.size() + 1;
  for (std::size_t row = 0; row < list.row_ends.size(); ++row) {
    if (list.row_ends[row] * rows != list.size() * (row + 1) || list.size() % rows != 0) {
      origin.fail(list.place, "the rows of this list differ in length");
    }
  }
  return {rows, list.size() / rows};
}

}  // namespace

std::map<std::uint32_t, std::size_t> fit_lists(const node_request& request, const function& type,
                                               const source& origin) {
  require_same_vectors(request, type, origin);
  std::map<std::uint32_t, std::size_t> dimensions;
  for (std::size_t index = 0; index < request.lists.size(); ++index) {
    const given_list& list = request.lists[index];
    const parameter& vector = type.parameters[index];
    if (list.size() > vector.cells.size) {
      origin.fail(list.place, fmt::format("this list has {}, but {} holds {}; declare it larger",
                                          counted(list.size(), "element"), excerpt(vector.name),
                                          vector.cells.size));
    }
    const std::vector<std::size_t> shape = shape_of(list, vector, origin);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const extent& length = vector.cells.axes[axis];
      const std::size_t wanted =
          length.name.empty() ? length.fixed
                              : dimensions.try_emplace(length.cell, shape[axis]).first->second;
      if (shape[axis] != wanted) {
        origin.fail(list.place, fmt::format("{} takes {}{}, but this list gives {}",
                                            excerpt(vector.name), counted(wanted, "element"),
                                            length.name.empty() ? ""
                                                                : ", as an earlier list has made " +
                                                                      excerpt(length.name),
                                            shape[axis]));
      }
    }
  }
  return dimensions;
}

}  // namespace ganglion::nil
