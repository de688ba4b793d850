#pragma once

#include <atomic>
#include <condition_variable>

#include "transport/gateway.hpp"
#include "transport/transport.hpp"

namespace ganglion {

/// The host's side of its workers.
///
/// Over sockets each has a connection to the host alone, which passes batches on from one to
/// another. So a worker never dials an address that a peer has named. The ranks of a cluster send
/// to each other directly.
class worker_pool final : transport_listener {
public:
  /// Connects to each. Throws `run_error`, naming one that cannot be had. `hardware` must outlive
  /// it.
  worker_pool(const machine& hardware, const registry& types, const run_options& options);

  /// Has the workers build their parts of `model`, and returns the way to those.
  remote_nodes& configure(const partitioned_model& model);
  /// They take these before any packet that is sent later.
  void send_edits(const worker_edits& round);
  inbound_queue& mail() { return mail_; }

  /// Runs `actors` until the host has packets. Throws `run_error` if a worker is lost. If no actor
  /// in any process can move, returns what the workers know of why.
  std::optional<stall_report> run_until_packets(engine& actors);

private:
  /// A round of probes. If no batch passes from its start until all have answered, and the host's
  /// own actors then rest too, nothing is under way and nothing will be.
  struct inquiry {
    std::uint64_t batches_before = 0;
    std::size_t answers_missing = 0;
    stall_report found;
    std::uint64_t heard_before = 0;  ///< The `batches_heard` of the round before.

    /// Mattern's test: all that workers have sent each other had arrived before this round began.
    bool shows_rest_among_workers() const { return found.batches_sent == heard_before; }
  };

  void on_open(connection_id connection, const std::string& address) override;
  void on_message(connection_id connection, std::string message) override;
  void on_end(const closed_connection& ended) override;

  void send_batch(std::size_t process, std::string message);
  envelope next_generation(message_kind kind);
  void start_inquiry();
  std::optional<inquiry> last_inquiry();
  std::string explain(const closed_connection& ended) const;
  void lose(connection_id connection, std::string_view why);
  void require_all() const;

  const machine* hardware_;
  std::string greeting_;
  std::function<void(const std::string&)> on_loss_;
  inbound_queue mail_;
  std::optional<gateway> gateway_;
  std::uint32_t generation_ = 0;
  std::atomic<std::uint64_t> batches_ = 0;
  std::atomic<bool> has_loss_ = false;

  std::mutex mutex_;  ///< For the next four.
  std::condition_variable changed_;
  std::size_t connections_open_ = 0;
  std::string loss_;
  std::optional<inquiry> inquiry_;

  std::unique_ptr<transport> transport_;  ///< Last, since its thread uses all the others.
};

}  // namespace ganglion
