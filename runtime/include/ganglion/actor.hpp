#pragma once

// How to write a free-standing actor, such as a sensor. docs/extending.md has an example.

#include <ganglion/unit.hpp>

namespace ganglion {

/// The base of an actor that sits on one PE and is no neuron. Each is an object and a CAF actor of
/// its own at both grains, so its handlers may use files and devices.
///
/// To the net it is a layer of one, and the mode gives it turns like any unit's. In a turn it hears
/// each inbox that has had a packet since its last, in the order of `on_packet`, and then acts. An
/// inbox keeps only the newest packet, which matters only in modes that let a sender run ahead. In
/// a batch the handlers run once for each lane.
class actor_type : public unit_type {
public:
  explicit actor_type(const unit_setup& setup);

  /// Where packets from one sender arrive: another actor, a feed or a reduction.
  template <plain_value T>
  using inbox = signal<T>;
  /// Where a layer's outputs arrive, to be heard as their weighted sum.
  using summing_inbox = weighted_sum;

  /// What it keeps from turn to turn. Digests and checkpoints cover these, and no other member.
  template <plain_value T>
  class variable : public state<T> {
  public:
    variable(actor_type* owner, std::string name)
        : state<T>(owner, std::move(name)), owner_(owner) {}
    T& operator*() const { return (*this)[owner_->self()]; }
    T* operator->() const { return &**this; }

  private:
    const actor_type* owner_;
  };

  /// Where packets leave, for all whom the description connects to it.
  template <plain_value T>
  class outbox : public output<T> {
  public:
    outbox(actor_type* owner, std::string name)
        : output<T>(owner, std::move(name)), owner_(owner) {}
    /// Of several in one turn, the last is sent.
    void send(const T& value) const {
      (*this)[owner_->self()] = value;
      owner_->definition().fields[this->index()]->is_withheld = false;
    }

  private:
    const actor_type* owner_;
  };

protected:
  // Call these in `define`.

  template <plain_value T, std::invocable<const T&> Handler>
  void on_packet(const inbox<T>& port, Handler handler) {
    listeners_.push_back({port.index(), [this, &port, handler] { handler(port[self()]); }});
  }
  void on_packet(const summing_inbox& port, const std::function<void(float)>& handler) {
    listeners_.push_back({port.index(), [this, &port, handler] { handler(port[self()]); }});
  }
  void on_turn(std::function<void()> action) { action_ = std::move(action); }

  /// For what takes a unit, such as `noise` and `member`. Only within a handler.
  unit self() const { return self_; }

private:
  struct listener {
    std::size_t input;
    std::function<void()> hear;
  };

  void take_turn(const unit_run& run);

  unit self_{0, 0, 0};
  std::vector<listener> listeners_;
  std::function<void()> action_;
};

}  // namespace ganglion
