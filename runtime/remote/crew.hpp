#pragma once

#include <atomic>
#include <condition_variable>

#include "remote/gateway.hpp"
#include "remote/switchboard.hpp"

namespace ganglion {

/// The host's side of its workers.
///
/// Each has a line to the host alone, which passes parcels on from one to another. So a worker
/// never dials an address that a peer has named, and no message can overtake one that caused it.
class crew final : line_listener {
public:
  /// Connects to each. Throws `run_error`, naming one that cannot be had. `hardware` must outlive
  /// it.
  crew(const machine& hardware, const registry& types, const run_options& options);

  /// Has the workers replace their actors with their shares of `plans`.
  std::unique_ptr<gateway> brief(const blueprint& plans);
  mailroom& mail() { return mail_; }

  /// Runs `actors` until the host has packets. Throws `run_error` if a worker is lost. If no actor
  /// in any process can move, returns what the workers know of why.
  std::optional<standstill> run_until_packets(engine& actors);

private:
  /// A round of probes. If no parcel passes from its start until all have answered, and the host's
  /// own actors then rest too, nothing is under way and nothing will be.
  struct inquiry {
    std::uint64_t parcels_before = 0;
    std::size_t answers_missing = 0;
    standstill found;
  };

  void on_open(line_id line, const std::string& address) override;
  void on_message(line_id line, std::string message) override;
  void on_end(const ended_line& ended) override;

  void send_parcel(std::size_t process, std::string message);
  void start_inquiry();
  std::optional<inquiry> last_inquiry();
  std::string explain(const ended_line& ended) const;
  void lose(line_id line, std::string_view why);
  void require_all() const;

  const machine* hardware_;
  std::string greeting_;
  std::function<void(const std::string&)> on_loss_;
  mailroom mail_;
  std::uint32_t generation_ = 0;
  std::atomic<std::uint64_t> parcels_ = 0;
  std::atomic<bool> has_loss_ = false;

  std::mutex mutex_;  ///< For the next four.
  std::condition_variable changed_;
  std::size_t lines_open_ = 0;
  std::string loss_;
  std::optional<inquiry> inquiry_;

  switchboard lines_;  ///< Last, since its thread uses all the others.
};

}  // namespace ganglion
