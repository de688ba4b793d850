#pragma once

#include <ganglion/findings.hpp>

#include "input/sweep_plan.hpp"
#include "output/json.hpp"

namespace ganglion::frontend {

/// What the points of a sweep have given so far, in their order.
class sweep_table {
public:
  /// `plan` must outlive the table. If `shown` is empty, the usual figures are.
  sweep_table(const sweep_plan& plan, std::vector<std::string> shown)
      : plan_(&plan), wanted_(std::move(shown)) {}

  void add_result(json result);
  void add_failure(std::string error);

  const sweep_plan& plan() const { return *plan_; }
  std::size_t size() const { return points_.size(); }
  /// Dotted keys of the result, such as "traffic.hops".
  const std::vector<std::string>& keys() const { return keys_; }
  std::vector<std::string> shown() const;
  /// About figures that were asked for, and that no point has.
  std::vector<std::string> notes() const;
  /// Null if the point has none.
  json figure(std::size_t point, const std::string& key) const;

  /// A column for each axis, for each figure that is shown, and for errors if there are any.
  std::vector<std::vector<std::string>> as_cells() const;
  /// The same with every figure, in full.
  named_table in_full() const;
  /// The settings in force, with "(varies)" where the points differ.
  json shared_settings() const;
  json as_json() const;

private:
  struct outcome {
    json result;
    std::string error;
  };

  void add_keys(const json& value, const std::string& key);

  const sweep_plan* plan_;
  std::vector<std::string> wanted_;
  std::vector<outcome> points_;
  std::vector<std::string> keys_;  ///< Of all the figures, as they first appeared.
};

/// A value as its user would write it.
std::string label_text(const setting& value);

}  // namespace ganglion::frontend
