#pragma once

#include <deque>

#include "pe/pe_state.hpp"

namespace ganglion {

/// The part of a PE that hosts units. It carries out the host's commands one after another, each
/// by a `pe_task`.
class processor final : public node_client {
public:
  processor(const partitioned_model& model, node& owner, population_maker& populations)
      : pe_(model, owner, populations) {}

  void receive(packet&& item) override;
  void advance() override;
  void wake() override { task_->wake(); }
  void begin(timed_turn& turn) override;
  void release() override { pe_.release(); }
  std::string describe_wait() const override;

private:
  std::unique_ptr<pe_task> start(const content::commanded& given);

  pe_state pe_;
  std::deque<content::commanded> commands_;
  std::unique_ptr<pe_task> task_;  ///< For the first of them, or else for a timed turn.
  bool is_in_timed_turn_ = false;
  reply reply_;
};

}  // namespace ganglion
