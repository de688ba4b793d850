#pragma once

#include <ganglion/io/output_file.hpp>
#include <ganglion/observer.hpp>

namespace ganglion::frontend {

/// Writes `spikes.npy` as the run goes: rows of step and unit, in 64 bits.
class spike_file final : public observer {
public:
  /// `file` must outlive it.
  explicit spike_file(output_file& file);

  bool wants_spikes() const override { return true; }
  void on_spikes(std::span<const spike_event> events) override;
  void close() override;

private:
  output_file* file_;
  std::uint64_t rows_ = 0;
};

}  // namespace ganglion::frontend
