#include <ganglion/series.hpp>

#include <algorithm>
#include <cstring>

namespace ganglion {

namespace {

/// The lists follow in this order, which keeps each aligned.
struct packed_counts {
  std::uint64_t starts;
  std::uint64_t columns;
  std::uint64_t values;
  std::uint64_t cols;
  std::uint64_t after;
};

template <class Value>
void take_list(std::string_view& bytes, std::uint64_t count, std::span<const Value>& list) {
  if (count > bytes.size() / sizeof(Value)) {
    throw input_error("a program gives a series by the function pack_series");
  }
  list = {reinterpret_cast<const Value*>(bytes.data()), count};
  bytes.remove_prefix(list.size_bytes());
}

}  // namespace

setting pack_series(const series_description& given) {
  const std::size_t rows = given.cols > 0 ? given.values.size() / given.cols : 0;
  if (rows == 0 || rows * given.cols != given.values.size() ||
      (!given.starts.empty() &&
       (given.starts.size() != rows + 1 ||
        std::ranges::adjacent_find(given.starts, std::greater_equal()) != given.starts.end()))) {
    throw input_error("a series needs whole rows, and any starts must rise and end with its end");
  }
  const packed_counts counts{given.starts.size(), given.columns.size(), given.values.size(),
                             given.cols, static_cast<std::uint64_t>(given.after)};
  std::string bytes;
  for (const auto part :
       {std::as_bytes(std::span<const packed_counts>(&counts, 1)),
        std::as_bytes(std::span(given.starts)), std::as_bytes(std::span(given.columns)),
        std::as_bytes(std::span(given.values))}) {
    bytes.append(reinterpret_cast<const char*>(part.data()), part.size());
  }
  setting packed("packed");
  packed.carry_file(std::make_shared<const std::string>(std::move(bytes)));
  return packed;
}

series::series(const setting* packed) {
  if (packed == nullptr || !packed->carried_file() || packed->as_text() != "packed") {
    return;
  }
  bytes_ = packed->carried_file();
  std::string_view rest = *bytes_;
  std::span<const packed_counts> counts;
  take_list(rest, 1, counts);
  take_list(rest, counts[0].starts, starts_);
  take_list(rest, counts[0].columns, columns_);
  take_list(rest, counts[0].values, values_);
  cols_ = counts[0].cols;
  rows_ = cols_ > 0 ? values_.size() / cols_ : 0;
  after_ = static_cast<series_end>(counts[0].after);
}

std::uint64_t series::reduced(std::uint64_t steps_passed) const {
  if (steps_passed < length() || length() == 0) {
    return steps_passed;
  }
  if (after_ == series_end::repeat) {
    return steps_passed % length();
  }
  return after_ == series_end::hold ? length() - 1 : length();
}

std::uint64_t series::row_after(std::uint64_t steps_passed) const {
  const std::uint64_t now = reduced(steps_passed);
  const std::uint64_t row =
      starts_.empty() ? now : std::ranges::upper_bound(starts_, now) - starts_.begin() - 1;
  return row < rows_ ? row : no_row;
}

}  // namespace ganglion
