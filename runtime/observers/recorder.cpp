#include <fmt/format.h>
#include <boost/algorithm/string/predicate.hpp>

#include <ganglion/detail/unit_choice.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/file_observer.hpp>
#include <ganglion/io/file_formats.hpp>
#include <ganglion/io/json_text.hpp>
#include <ganglion/io/npz.hpp>

#include "builtin_types.hpp"
#include "observers/filters.hpp"
#include "observers/recorded_field.hpp"

namespace ganglion {

namespace {

/// Writes some fields every so many steps: as a row of CSV, a row for each value, or a record of a
/// structured array in .npy.
class recorder final : public file_observer {
public:
  explicit recorder(const observer_setup& setup)
      : file_observer(setup.keys, "ending in .csv or .npy", "step\r\n"),
        texts_(items_of(setup.keys.required("fields", "what to record",
                                            R"(a list such as ["cells", "cells.charge[0:4]"])"))),
        every_(setup.keys.count("every", "steps between records", {.fallback = 1, .min = 1})),
        window_(setup.keys),
        format_(setup.keys.choice<format>(
            "layout", "for CSV: a row for each step, or one for each value", {"wide", "long"})) {
    const std::string ending = std::filesystem::path(file_name().as_text()).extension();
    if (boost::iequals(ending, ".npy")) {
      if (format_ == format::long_csv) {
        setup.keys.refuse("layout", "this is for CSV; remove it, or name a .csv file");
      }
      format_ = format::npy;
    } else if (!ending.empty() && !boost::iequals(ending, ".csv")) {
      file_name().expected("a name that ends in .csv or .npy");
    }
  }

  void check(const run_outline& run) override {
    file_observer::check(run);
    fields_.clear();
    places_.clear();
    for (const setting& text : texts_) {
      recorded_field added(text, run);
      if (const auto same = std::ranges::find(fields_, added.name(), &recorded_field::name);
          same != fields_.end()) {
        same->add_units_of(added, text);
      } else {
        fields_.push_back(std::move(added));
        places_.push_back(text.place());
      }
    }
  }

  std::uint64_t next_look(std::uint64_t earliest) const override {
    return window_.next_multiple(earliest, every_);
  }

  void on_look(run_view& run) override {
    if (!run.holds_every_unit_at_its_step()) {
      return;  // It has been resumed, and some PEs had passed this step when it was saved.
    }
    net_ = &run.net();
    const std::optional<double> time = run.simulated_time();
    has_time_ = shapes_.empty() ? time.has_value() : has_time_;
    const std::string moment = has_time_ ? fmt::format("{},{}", run.steps(), time.value_or(0))
                                         : fmt::to_string(run.steps());
    std::vector<field_sample> samples;
    samples.reserve(fields_.size());
    for (const recorded_field& field : fields_) {
      samples.push_back(field.sample(run));
    }
    if (shapes_.empty()) {
      begin_file(samples);
    }
    // A record is written whole or not at all.
    std::string record;
    for (std::size_t index = 0; index < fields_.size(); ++index) {
      format_ == format::long_csv ? add_rows(record, index, samples[index], moment)
                                  : add_cells(record, index, samples[index]);
    }
    if (format_ == format::npy) {
      record.insert(0, bytes_of(run.steps()) + (has_time_ ? bytes_of(time.value_or(0)) : ""));
    } else if (format_ == format::wide_csv) {
      record = fmt::format("{}{}\r\n", moment, record);
    }
    file().write(record);
    ++records_;
  }

private:
  enum class format { wide_csv, long_csv, npy };

  static constexpr auto long_heading_end = ",field,unit,index,value\r\n";
  static constexpr auto npy_type_start = "[('step', '<u8')";

  static constexpr std::array npy_types{"'<f4'", "'<f8'", "'<i8'",
                                        "'<u8'"};  // By `recorded_value`.

  /// The cells that a field has in each record, from its first sample.
  struct shape {
    std::size_t units;
    std::size_t width;
  };

  static std::string bytes_of(const recorded_value& value) {
    return std::visit(
        [](auto number) {
          return std::string(reinterpret_cast<const char*>(&number), sizeof(number));
        },
        value);
  }

  void begin_file(const std::vector<field_sample>& samples) {
    std::string heading = "step";
    npy_type_ = npy_type_start;
    columns_ = {{"step", "'<u8'", "", sizeof(std::uint64_t)}};
    if (has_time_) {
      heading += ",time";
      npy_type_ += ", ('time', '<f8')";
      columns_.push_back({"time", "'<f8'", "", sizeof(double)});
    }
    for (std::size_t index = 0; index < fields_.size(); ++index) {
      const std::string& name = fields_[index].name();
      const std::size_t width = std::max<std::size_t>(samples[index].widest_row(), 1);
      shapes_.push_back({samples[index].members.size(), width});
      const recorded_value gap = fields_[index].gap();
      const record_column& added = columns_.emplace_back(record_column{
          name, npy_types.at(gap.index()),
          fmt::format("{}{}", shapes_.back().units, width > 1 ? fmt::format(", {}", width) : ""),
          shapes_.back().units * width * bytes_of(gap).size()});
      npy_type_ += fmt::format(", ({}, {}, ({},))", json_text(name), added.type, added.shape);
      for (std::size_t cell = 0; format_ == format::wide_csv && cell < shapes_.back().units * width;
           ++cell) {
        heading += ',';
        heading += csv_cell(fmt::format(
            "{}[{}]{}", name,
            label_of(net_->at(fields_[index].layer()), samples[index].members[cell / width]),
            width > 1 ? fmt::format("[{}]", cell % width) : ""));
      }
    }
    npy_type_ += ']';
    if (format_ == format::npy) {
      file().write(npy_header(npy_type_, "0"));
    } else {
      file().write(heading + (format_ == format::wide_csv ? "\r\n" : long_heading_end));
    }
  }

  static std::string as_text(const recorded_value& value) {
    return std::visit([](auto number) { return fmt::to_string(number); }, value);
  }

  void add_rows(std::string& record, std::size_t field, const field_sample& sample,
                std::string_view moment) const {
    const std::string name = csv_cell(fields_[field].name());
    for (std::size_t unit = 0; unit < sample.members.size(); ++unit) {
      const layer& own = net_->at(fields_[field].layer());
      const std::string label = label_of(own, sample.members[unit]);
      for (std::size_t at = 0; at < sample.row(unit).size(); ++at) {
        fmt::format_to(std::back_inserter(record), "{},{},{},{},{}\r\n", moment, name,
                       own.names ? csv_cell(label) : label, at, as_text(sample.row(unit)[at]));
      }
    }
  }

  void add_cells(std::string& record, std::size_t field, const field_sample& sample) const {
    const auto [units, width] = shapes_[field];
    if (sample.members.size() > units || sample.widest_row() > width) {
      throw run_error(
          fmt::format(R"({}: {} has outgrown the first record; write CSV, with layout = "long")",
                      places_[field], excerpt(fields_[field].name())));
    }
    for (std::size_t cell = 0; cell < units * width; ++cell) {
      const auto row = cell / width < sample.members.size() ? sample.row(cell / width)
                                                            : std::span<const recorded_value>();
      const bool is_there = cell % width < row.size();
      if (format_ == format::npy) {
        record += bytes_of(is_there ? row[cell % width] : fields_[field].gap());
      } else {
        record += ',';
        record += is_there ? as_text(row[cell % width]) : "";
      }
    }
  }

  bool recognises(std::string_view start) const override {
    return format_ == format::npy
               ? (start.starts_with("\x93NUMPY") && boost::contains(start, npy_type_start)) ||
                     (start.starts_with("PK") && boost::contains(start, "step.npy"))
               : start.starts_with("step,\"") ||
                     start.starts_with(std::string("step") + long_heading_end) ||
                     start.starts_with("step,time,") || file_observer::recognises(start);
  }

  /// A run that never came to a record still leaves a file that opens.
  void write_ending() override {
    if (shapes_.empty()) {
      begin_file(std::vector<field_sample>(fields_.size()));
    }
  }

  void make_readable() override {
    if (format_ == format::npy && !shapes_.empty()) {
      file().rewrite_start(npy_header(npy_type_, fmt::to_string(records_)));
    }
  }

  void after_closing(const std::filesystem::path& path) override {
    const std::size_t header_bytes = npy_header(npy_type_, "0").size();
    if (format_ == format::npy && header_bytes > numpy_header_bytes_max && is_regular_file(path)) {
      repack_as_archive(path, header_bytes, columns_, records_);
    }
  }

  std::vector<setting> texts_;
  std::uint64_t every_;
  step_window window_;
  format format_;
  std::vector<recorded_field> fields_;
  std::vector<std::string> places_;  ///< Where each was asked for.
  const network* net_ = nullptr;     ///< During a look.
  std::vector<shape> shapes_;
  std::vector<record_column> columns_;
  std::string npy_type_;
  std::uint64_t records_ = 0;
  bool has_time_ = false;  ///< Under the simulated clock.
};

}  // namespace

void add_recorder(registry& types) {
  types.observers.add<recorder>("recorder", "Any fields every n steps, as CSV or .npy");
}

}  // namespace ganglion
