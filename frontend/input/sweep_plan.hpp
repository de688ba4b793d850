#pragma once

#include "input/experiment_file.hpp"

namespace ganglion::frontend {

constexpr std::size_t sweep_points_max = 10'000;

/// One thing that a sweep varies: a key, or several keys together under a name.
struct sweep_axis {
  struct choice {
    setting label;  ///< The key's value, or the case's name.
    std::vector<setting> overrides;
  };

  std::string name;
  std::vector<choice> choices;
};

/// Every combination of the axes' choices. Points count through them with the last axis fastest.
class sweep_plan {
public:
  /// The axes are those of `varied`, each KEY=A,B, and of `listed`, each a list with its key in its
  /// origin. Without any they are those of the file's `[sweep]`. Throws
  /// `input_error`. The points themselves are checked only when they run.
  sweep_plan(const file_request& file, const std::vector<std::string>& varied, registry& types,
             const std::vector<setting>& listed = {});

  const std::vector<sweep_axis>& axes() const { return axes_; }
  /// The figures that the file asks for.
  const std::vector<std::string>& shown() const { return shown_; }
  std::size_t point_count() const { return point_count_; }

  /// Which of an axis's choices a point takes.
  std::size_t choice_at(std::size_t point, std::size_t axis) const;
  const setting& label_at(std::size_t point, std::size_t axis) const {
    return axes_[axis].choices[choice_at(point, axis)].label;
  }
  setting settings_at(std::size_t point) const;
  /// The settings of all the points, in no form that runs.
  setting all_settings() const;

private:
  void read_table(const setting& table, const file_request& file, bool takes_axes);
  void add(sweep_axis axis, const setting& blamed);

  const registry* types_;
  setting base_;
  std::vector<sweep_axis> axes_;
  std::vector<std::string> shown_;
  std::size_t point_count_ = 1;
};

}  // namespace ganglion::frontend
