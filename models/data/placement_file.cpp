#include "data/placement_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/table.hpp>
#include <ganglion/io/text.hpp>
#include <ganglion/placement.hpp>

namespace ganglion {

namespace {

std::optional<std::size_t> column_named(const table& file, std::string_view name) {
  const auto& names = file.shape().column_names;
  const auto found =
      std::ranges::find_if(names, [&](const std::string& each) { return name_key(each) == name; });
  return found != names.end() ? std::optional(found - names.begin()) : std::nullopt;
}

class placement_reader {
public:
  placement_reader(const setting& source, std::size_t units, const topology& machine)
      : file_(read_table(find_source(source, {}))), machine_(&machine), owners_(units, nowhere) {}

  std::vector<node_id> read() && {
    const std::vector<std::size_t> columns = file_->data_columns();
    if (const auto pes = column_named(*file_, "pe")) {
      read_rows(column_named(*file_, "unit"), *pes);
    } else if (file_->shape().rows == 1 && columns.size() == owners_.size()) {
      for (std::size_t unit = 0; unit < owners_.size(); ++unit) {
        owners_[unit] = pe_at(0, columns[unit], numbers_in(columns[unit]).front());
      }
    } else if (columns.size() == 1 || columns.size() == 2) {
      read_rows(columns.size() == 2 ? std::optional(columns.front()) : std::nullopt,
                columns.back());
    } else {
      file_->refuse(fmt::format("give a PE for each of the {}, or rows of unit and PE",
                                counted(owners_.size(), "unit")));
    }
    return std::move(owners_);
  }

private:
  std::vector<double> numbers_in(std::size_t column) {
    auto numbers = file_->try_numbers(column);
    if (!numbers) {
      file_->take_numbers(std::array{column});  // This names the cell.
      file_->refuse(file_->column_label(column) + " must hold numbers");
    }
    return std::move(*numbers);
  }

  std::size_t number_below(std::size_t end, std::string_view noun, std::size_t row,
                           std::size_t column, double number) const {
    if (!(number >= 0 && number < static_cast<double>(end)) || number != std::floor(number)) {
      file_->refuse(row, column,
                    fmt::format("{} is no {}; they are numbered 0 to {}",
                                excerpt(file_->text(row, column)), noun, end - 1));
    }
    return static_cast<std::size_t>(number);
  }

  node_id pe_at(std::size_t row, std::size_t column, double number) const {
    const auto pe = id_at<node_id>(number_below(machine_->pe_count(), "PE", row, column, number));
    if (machine_->has_failed(pe)) {
      file_->refuse(row, column, machine_->label(pe) + " has failed; choose another");
    }
    return pe;
  }

  void read_rows(std::optional<std::size_t> unit_column, std::size_t pe_column) {
    const std::vector<double> pes = numbers_in(pe_column);
    if (!unit_column && pes.size() != owners_.size()) {
      file_->refuse(fmt::format("it gives {}, but the net has {}; give one for each",
                                counted(pes.size(), "PE"), counted(owners_.size(), "unit")));
    }
    const std::vector<double> units =
        unit_column ? numbers_in(*unit_column) : std::vector<double>();
    for (std::size_t row = 0; row < pes.size(); ++row) {
      const std::size_t unit =
          unit_column ? number_below(owners_.size(), "unit", row, *unit_column, units[row]) : row;
      if (owners_[unit] != nowhere) {
        file_->refuse(row, *unit_column, fmt::format("unit {} is placed twice; remove one", unit));
      }
      owners_[unit] = pe_at(row, pe_column, pes[row]);
    }
    if (const auto left_out = std::ranges::find(owners_, nowhere); left_out != owners_.end()) {
      file_->refuse(fmt::format("unit {} has no PE; add a row for each of the {}",
                                left_out - owners_.begin(), counted(owners_.size(), "unit")));
    }
  }

  std::unique_ptr<table> file_;
  const topology* machine_;
  std::vector<node_id> owners_;
};

}  // namespace

std::vector<node_id> read_placement_file(const setting& source, std::size_t units,
                                         const topology& machine) {
  return placement_reader(source, units, machine).read();
}

}  // namespace ganglion
