#include "network/series_keys.hpp"

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/text.hpp>

namespace ganglion {

namespace {

std::vector<double> read_rising(const table& file, std::size_t column) {
  std::vector<double> numbers = file.try_numbers(column).value_or(std::vector<double>());
  for (std::size_t row = 0; row < file.shape().rows; ++row) {
    if (numbers.empty() || !(numbers[row] >= 0) || (row > 0 && numbers[row] <= numbers[row - 1])) {
      file.refuse(row, column, "these must be numbers that rise, from 0 or more");
    }
  }
  return numbers;
}

/// The last row lasts as long as the one before it.
void add_end(std::vector<std::uint64_t>& starts) {
  starts.push_back(starts.size() > 1 ? 2 * starts.back() - starts[starts.size() - 2]
                                     : starts.back() + 1);
}

}  // namespace

series_keys::series_keys(parameters& keys, series_definition wanted, std::optional<double> dt)
    : wanted_(std::move(wanted)), dt_(dt), given_(keys.source().find(wanted_.key)) {
  table_.after = keys.choice<series_end>("after", "what follows the last row of " + wanted_.key,
                                         {"hold", "repeat", "zero"});
  times_ = dt ? keys.optional("times", "in ms: after which each of its rows acts",
                              "a list or a file", "a column time, or a row for each step")
              : nullptr;
  if (given_ == nullptr) {
    keys.assume("after");
    if (keys.has("after") || times_ != nullptr) {
      keys.refuse(times_ != nullptr ? "times" : "after", "this needs the key " + wanted_.key);
    }
  }
}

void series_keys::count_steps(const table& file, std::size_t column) {
  const std::vector<double> steps = read_rising(file, column);
  for (std::size_t row = 0; row < steps.size(); ++row) {
    if (steps[row] != std::floor(steps[row]) || steps[row] > 0x1p53) {
      file.refuse(row, column, "a step is a whole number");
    }
    table_.starts.push_back(static_cast<std::uint64_t>(steps[row] - steps.front()));
  }
}

void series_keys::count_time(const table& file, std::size_t column) {
  const std::vector<double> times = read_rising(file, column);
  for (std::size_t row = 0; row < times.size(); ++row) {
    const auto start = static_cast<std::uint64_t>(std::min(in_steps(times[row], *dt_), 0x1p53));
    if (row > 0 && start == table_.starts.back()) {
      file.refuse(row, column,
                  fmt::format("this time and the last fall in one step of {} ms; lower run.dt, or "
                              "give fewer rows",
                              *dt_));
    }
    table_.starts.push_back(start);
  }
}

void series_keys::check_values(const table& file, std::span<const std::size_t> columns) const {
  const real_rule& rule = wanted_.rule;
  for (std::size_t index = 0; index < table_.values.size(); ++index) {
    const float value = table_.values[index];
    if (value < rule.min.value_or(value) || value > rule.max.value_or(value)) {
      file.refuse(index / table_.cols, columns[index % table_.cols],
                  fmt::format("expected {}, but found {}", describe(rule), value));
    }
  }
}

void series_keys::read(std::vector<std::string>& notes) {
  const auto file = read_table(find_source(*given_, {.use = table_use::rows}));
  std::ranges::copy(file->shape().notes, std::back_inserter(notes));
  const std::vector<std::string>& header = file->shape().column_names;
  std::vector<std::size_t> columns = file->data_columns();
  std::optional<std::size_t> steps;
  std::optional<std::size_t> times;
  for (std::size_t column = 0; column < std::min<std::size_t>(header.size(), 2); ++column) {
    const std::string key = name_key(header[column]);
    if (key == "step" || key == "steps") {
      steps = column;
    } else if (names_milliseconds(header[column], {"time", "t", "ms"}) || key == "ts" ||
               key.starts_with("time")) {
      times = column;
    }
  }
  std::erase_if(columns, [&](std::size_t column) { return column == steps || column == times; });
  if (columns.empty()) {
    file->refuse("it has no column of values");
  }
  if (times_ != nullptr) {
    const auto given = read_table(find_source(*times_, {}));
    if (given->shape().rows != file->shape().rows || given->data_columns().size() != 1) {
      times_->refuse(fmt::format("give one time for each of the {} of {}",
                                 counted(file->shape().rows, "row"), wanted_.key));
    }
    count_time(*given, given->data_columns().front());
  } else if (steps) {
    count_steps(*file, *steps);
  } else if (times && dt_) {
    if (!names_milliseconds(header[*times], {"time", "t", "ms"})) {
      file->refuse(
          fmt::format("the column {} may hold times, but not in a known unit; give them "
                      "in ms, and name it time",
                      excerpt(header[*times])));
    }
    count_time(*file, *times);
  } else if (times) {
    notes.push_back(fmt::format("{}: {} was passed over, and each row lasts one step",
                                file->shape().name, file->column_label(*times)));
  }
  table_.starts.empty() ? file->require_no_gap() : add_end(table_.starts);
  for (const std::size_t column : file->shape().id_columns) {
    notes.push_back(fmt::format(
        "{}: {} only numbers the rows, and was passed over; row_numbers = false keeps it",
        file->shape().name, file->column_label(column)));
  }
  for (std::size_t index = 0; !header.empty() && index < columns.size(); ++index) {
    names_.push_back(composed(header[columns[index]]));
  }
  table_.cols = columns.size();
  table_.values = take_complete_numbers(*file, columns);
  check_values(*file, columns);
}

void series_keys::match_names(const layer& built) {
  name_table known;
  std::ranges::for_each(*built.names, [&](const std::string& name) { known.number_of(name); });
  table_.columns.assign(built.size, series_description::no_column);
  for (std::uint32_t column = 0; column < names_.size(); ++column) {
    // The recorder calls a unit "layer.field[NAME]".
    const std::string& heading = names_[column];
    const std::size_t bracket = heading.ends_with(']') ? heading.find('[') : std::string::npos;
    std::optional<std::uint32_t> member = known.find(heading);
    if (!member && bracket != std::string::npos) {
      member = known.find(heading.substr(bracket + 1, heading.size() - bracket - 2));
    }
    if (!member || table_.columns[*member] != series_description::no_column) {
      given_->refuse(member ? fmt::format("two columns are for {}", excerpt(heading))
                            : fmt::format("the column {} names no unit of layer {}; {}",
                                          excerpt(heading), excerpt(built.name),
                                          suggest(heading, *built.names)));
    }
    table_.columns[*member] = column;
  }
}

void series_keys::finish(layer& built) {
  if (built.names && !names_.empty()) {
    match_names(built);
  } else if (table_.cols != built.size && table_.cols != 1) {
    given_->refuse(fmt::format(
        "it has {} of {}, but layer {} has {}; give a row for each step, with a value for each "
        "unit or one for all",
        counted(table_.values.size() / table_.cols, "row"), counted(table_.cols, "value"),
        excerpt(built.name), counted(built.size, "unit")));
  }
  built.parameters.set(wanted_.key, pack_series(std::exchange(table_, {})));
}

}  // namespace ganglion
