#pragma once

#include "population/mail_store.hpp"

namespace ganglion {

/// Serves the messages and timers of one block's units.
class block_mail final : public mail_service {
public:
  enum class occasion {
    hook,  ///< Or a guard. Nothing may be sent.
    process,
    trial,  ///< What a process would send or set is only noted.
  };

  /// `type` is the block's own object of it.
  block_mail(const model_context& model, const unit_definition& type, mail_loan loan)
      : model_(&model), type_(&type), loan_(loan), sent_in_turn_(type.members.size()) {}

  /// `now` is set under the simulated clock.
  void begin_turn(std::optional<picoseconds> now) {
    now_ = now;
    ++turns_;
  }
  void set_occasion(occasion next) { occasion_ = next; }
  /// Whether a trial has tried to send or to set a timer since the last call.
  bool has_acted() { return std::exchange(has_acted_, false); }

  /// Whether one of the process's handlers has something to hear.
  bool has_event(unit receiver, const process_definition& process) const;
  /// Whether one of the process's timers is set, and so will be due.
  bool expects_timer(unit owner, const process_definition& process) const;

  void send(unit sender, std::span<const address_range> receivers, const element_type& type,
            const void* value) override;
  void hear(unit receiver, const process_definition& process) override;
  std::size_t messages_waiting(unit owner) const override {
    return loan_.mailboxes[owner.index()].count;
  }
  layer_id layer_referred_to(std::size_t reference) const override {
    return model_->schema().at(type_->layer).layers_referred_to[reference];
  }
  void set_timer(unit owner, std::size_t timer, std::uint64_t steps) override;
  void set_timer_in_seconds(unit owner, std::size_t timer, double seconds) override;
  void cancel_timer(unit owner, std::size_t timer) override;
  bool is_timer_set(unit owner, std::size_t timer) const override;

private:
  unit_ref address_of(unit own) const { return {type_->layer, type_->members[own.index()]}; }
  timer_state& timer_of(unit owner, std::size_t timer) const {
    return loan_.timers[owner.index() * type_->timers.size() + timer];
  }
  void replace_timer(unit owner, std::size_t timer, timer_state next);
  /// Returns the number of the type among the net's.
  std::uint32_t require_taken(const unit& sender, address_range receivers,
                              const element_type& type) const;
  [[noreturn]] void refuse(const unit& sender, std::string_view deed) const;
  void hear_messages(const unit& receiver, const process_definition& process);

  const model_context* model_;
  const unit_definition* type_;
  mail_loan loan_;
  std::optional<picoseconds> now_;
  occasion occasion_ = occasion::hook;
  bool has_acted_ = false;
  std::uint64_t turns_ = 0;
  /// For each unit: the turn in which it last sent, and that message's place in it.
  boost::container::small_vector<std::pair<std::uint64_t, std::uint32_t>, 1> sent_in_turn_;
  std::vector<std::size_t> passed_over_;
};

}  // namespace ganglion
