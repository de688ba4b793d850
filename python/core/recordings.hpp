#pragma once

#include "fields.hpp"

namespace ganglion::frontend {

/// Keeps samples of fields in memory, with no call into Python.
class recordings final : public observer {
public:
  /// Takes the first sample now, and returns the recording's number.
  std::size_t add(simulation& net, const field_choice& chosen, std::uint64_t every);
  void stop(std::size_t number) { all_.at(number).next = never; }
  /// The samples since the last call: their steps, and a row of values for each.
  py::tuple take(std::size_t number);

  std::uint64_t next_look(std::uint64_t earliest) const override;
  void on_look(run_view& run) override;

private:
  struct recording {
    field_choice chosen;
    std::vector<std::uint32_t> members;
    std::uint64_t every;
    std::uint64_t next;  ///< A step.
    char type = 0;
    std::size_t row_bytes = 0;
    std::vector<std::int64_t> steps;
    std::vector<std::byte> values;

    void keep(std::uint64_t step, std::span<const std::byte> all, element_type element,
              std::span<const std::size_t> row_starts);
  };

  simulation* net_ = nullptr;
  std::vector<recording> all_;
  std::vector<std::byte> scratch_;
};

}  // namespace ganglion::frontend
