#pragma once

#include <variant>

#include <ganglion/observer.hpp>

namespace ganglion {

/// A field's value, in the narrowest of these that holds all of its type's exactly.
using recorded_value = std::variant<float, double, std::int64_t, std::uint64_t>;

/// The values of one field at one step, as numbers. Each chosen unit has a row.
struct field_sample {
  std::vector<std::uint32_t> members;
  std::vector<std::size_t> row_starts{0};
  std::vector<recorded_value> values;

  std::span<const recorded_value> row(std::size_t index) const {
    return std::span(values).subspan(row_starts[index], row_starts[index + 1] - row_starts[index]);
  }
  std::size_t widest_row() const;
};

/// A field that a recorder's text names: "layer.field", or "layer" for its main output. Either may
/// end in members, as in "[3]", "[0:10]" or "[AVAL, 7]".
class recorded_field {
public:
  /// Throws `input_error` if there is none such, or if it holds no numbers.
  recorded_field(const setting& text, const run_outline& run);

  /// "layer.field".
  const std::string& name() const { return name_; }
  layer_id layer() const { return layer_; }
  /// `text` has named `other`, which is the same field.
  void add_units_of(const recorded_field& other, const setting& text);
  /// What stands for a value that a unit lacks: NaN, or a whole number's greatest. It has the type
  /// of the others.
  recorded_value gap() const;
  field_sample sample(run_view& run) const;

private:
  layer_id layer_{};
  std::string field_;
  std::string name_;
  std::vector<std::uint32_t> members_;  ///< Empty for all.
  recorded_value (*read_)(const std::byte*) = nullptr;
};

}  // namespace ganglion
