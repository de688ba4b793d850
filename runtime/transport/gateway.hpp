#pragma once

#include <atomic>
#include <mutex>

#include "actors/engine.hpp"
#include "protocol/messages.hpp"

namespace ganglion {

/// Any thread may call these.
struct process_links {
  std::function<void(std::size_t process, std::string message)> send;
  std::function<void()> look_for_mail = [] {};
};

/// Joins a process's actors to those of the other processes.
class gateway final : public remote_nodes {
public:
  gateway(const partitioned_model& model, std::size_t own_process, std::size_t processes,
          process_links links);

  void set_generation(std::uint32_t generation) { generation_ = generation; }
  std::size_t process_of(node_id node) const { return processes_[index_of(node)]; }

  bool holds(node_id node) const override { return process_of(node) != own_process_; }
  void send(node_id node, const packet_batch& packets) override;
  void look_for_mail() override { links_.look_for_mail(); }
  packet_batch unpack(std::string_view message) const override {
    return body_of<packet_batch>(message);
  }

private:
  std::vector<std::size_t> processes_;
  std::size_t own_process_;
  std::atomic<std::uint32_t> generation_ = 0;
  process_links links_;
};

/// Takes batches from the transport's thread to the engine. They may come before it is built, or
/// has taken the edits that they follow, and after it is gone.
class inbound_queue {
public:
  /// Keeps an engine attached for as long as it lives.
  class attachment {
  public:
    attachment(inbound_queue& queue, engine& actors);
    attachment(const attachment&) = delete;
    attachment& operator=(const attachment&) = delete;
    ~attachment();

  private:
    inbound_queue* queue_;
  };

  /// Lets the batches through, up to those of this generation.
  void admit(std::uint32_t generation);
  void deliver(std::string message);
  void nudge();

private:
  void deliver_locked(std::string message);

  std::mutex mutex_;
  engine* engine_ = nullptr;
  std::uint32_t generation_ = 0;
  std::vector<std::string> early_;
};

}  // namespace ganglion
