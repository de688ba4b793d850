#include "fields.hpp"

#include <ganglion/detail/wording.hpp>

namespace ganglion::frontend {

namespace {

template <class... Numbers>
char letter_among(element_type element) {
  char found = 0;
  ((found = element == element_of<Numbers>() ? py::format_descriptor<Numbers>::c : found), ...);
  return found;
}

}  // namespace

char type_letter(element_type element, std::string_view field) {
  const char found =
      letter_among<float, double, bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                   std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>(element);
  if (found == 0) {
    throw input_error(excerpt(field) + " holds records, not numbers");
  }
  return found;
}

py::object take_bytes(std::vector<std::byte> bytes, char type) {
  return take_array<std::byte, std::uint8_t>(std::move(bytes)).attr("view")(std::string{type});
}

py::tuple to_python(field_values rows, std::string_view field) {
  return py::make_tuple(take_bytes(std::move(rows.bytes), type_letter(rows.element, field)),
                        take_array<std::size_t, std::int64_t>(std::move(rows.row_starts)));
}

std::vector<std::uint32_t> members_of(const field_choice& chosen) {
  std::vector<std::uint32_t> members(chosen.units ? chosen.units->size() : 0);
  for (std::size_t position = 0; position < members.size(); ++position) {
    members[position] = chosen.units.value().member_at(position);
  }
  return members;
}

py::tuple describe_choice(const network& net, const field_choice& chosen) {
  const std::size_t cols = net.at(chosen.layer).cols;
  return py::make_tuple(cols,
                        chosen.units ? py::object(take_array(members_of(chosen))) : py::none());
}

}  // namespace ganglion::frontend
