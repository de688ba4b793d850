#pragma once

// How to write a unit type. docs/extending.md has an example.

#include <ganglion/detail/unit_loop.hpp>
#include <ganglion/maths.hpp>
#include <ganglion/parameters.hpp>

#ifdef __FAST_MATH__
#error "with -ffast-math a unit type would give other bits on other machines; remove that option"
#endif

namespace ganglion {

class unit_type;

/// The base of `state`, `output` and `property`.
class field {
public:
  std::size_t index() const { return index_; }

protected:
  field(unit_type* owner, field_definition definition);
  void* data() const { return definition_->data; }

private:
  std::size_t index_;
  const field_definition* definition_;
};

/// A value that each unit keeps for each lane. Digests and snapshots cover it.
template <plain_value T>
class state : public field {
public:
  state(unit_type* owner, std::string name) : state(owner, std::move(name), field_role::state) {}
  T& operator[](unit u) const { return static_cast<T*>(data())[u.cell()]; }

protected:
  state(unit_type* owner, std::string name, field_role role)
      : field(owner, {std::move(name), element_of<T>(), role}) {}
};

/// State that other units can connect to. They see a new value from the next tick on.
template <plain_value T>
class output : public state<T> {
public:
  output(unit_type* owner, std::string name)
      : state<T>(owner, std::move(name), field_role::output) {}
};

/// An output that is mostly 0, such as a spike. Only its other values travel, and only their
/// connections are charged.
class event_output : public output<float> {
public:
  event_output(unit_type* owner, std::string name);
};

/// A number that each unit keeps for all lanes. With `help`, experiments may set it by its name.
class property : public field {
public:
  property(unit_type* owner, std::string name, std::string help = {}, float fallback = 0)
      : field(owner, {std::move(name), element_of<float>(), field_role::property, fallback,
                      std::move(help)}) {}
  float& operator[](unit u) const { return static_cast<float*>(data())[u.index()]; }
};

/// The base of sites and signals. An input holds the last values to arrive, and is fresh when all
/// of its sources have posted since the unit last used it up.
class input {
public:
  std::size_t index() const { return index_; }

protected:
  input(unit_type* owner, input_definition definition);
  const input_definition& definition() const { return *definition_; }

private:
  std::size_t index_;
  const input_definition* definition_;
};

/// One value that every unit of the layer hears, from a feed or a reduction.
template <plain_value T>
class signal : public input {
public:
  signal(unit_type* owner, std::string name) : input(owner, {std::move(name), element_of<T>()}) {}
  const T& operator[](unit u) const {
    return static_cast<const T*>(definition().data)[u.lane() * definition().lane_stride];
  }
};

/// A number in a command that is the same for all units: a constant, or a signal's first lane.
class scalar {
public:
  // NOLINTBEGIN(google-explicit-constructor)
  scalar(float constant) : read_([constant] { return constant; }) {}
  scalar(const signal<float>& source) : read_([source] { return source[unit(0, 0, 0)]; }) {}
  // NOLINTEND(google-explicit-constructor)
  const std::function<float()>& reader() const { return read_; }

private:
  std::function<float()> read_;
};

/// A unit's handle on one of its sites, which is of a registered `site_type`.
class site : public input {
public:
  site(unit_type* owner, std::string name, std::string type,
       element_type arriving = element_of<float>(), setting parameters = {})
      : input(owner, {.name = std::move(name),
                      .element = arriving,
                      .site_type = std::move(type),
                      .connection_fields = {"weights"},
                      .site_parameters = std::move(parameters)}) {}

  /// The site's value, from its present weights and what its sources last posted.
  float operator[](unit u) const { return static_cast<const float*>(definition().data)[u.cell()]; }

  /// A command for `process_builder::then`. Site types wrap this in functions with better names.
  command_definition command(std::string verb, const state<float>& argument,
                             const std::vector<scalar>& scalars = {},
                             std::vector<std::string> connection_fields = {}) const;
};

/// The sum of w x over a unit's connections: fused multiply-adds, in connection order.
class weighted_sum : public site {
public:
  weighted_sum(unit_type* owner, std::string name) : site(owner, std::move(name), "sum") {}

  /// Gradient descent. With g the mean over the lanes of x * `factor`, each connection takes
  /// v = momentum v - rate g and w += v. Both ends of a mirrored projection get the same bits.
  command_definition learn(const state<float>& factor, const scalar& rate,
                           const scalar& momentum) const {
    return command("learn", factor, {rate, momentum}, {"velocity"});
  }

  /// Hebb's rule: w += rate Σ x * `factor`, summed over the lanes.
  command_definition associate(const state<float>& factor, const scalar& rate) const {
    return command("associate", factor, {rate});
  }
};

/// The sum of (x - w)² over a unit's connections, in connection order.
class squared_distance : public site {
public:
  squared_distance(unit_type* owner, std::string name)
      : site(owner, std::move(name), "squared_distance") {}

  /// w += strength (x - w), lane by lane. A strength of 0 leaves the weights as they are.
  command_definition pull(const state<float>& strength) const { return command("pull", strength); }
};

/// A unit's own random numbers: a function of seed, unit, tick, lane and `number`.
class noise {
public:
  explicit noise(unit_type* owner);

  /// In [0, 1). For several in one turn, vary `number`.
  float uniform(unit u, std::uint8_t number = 0) const;
  float normal(unit u, std::uint8_t number = 0) const;

private:
  draw draw_for(unit u, std::uint8_t number) const;

  const unit_definition* definition_;
};

/// Lets a unit change the net, from a process or a hook. The changes take effect after the step, in
/// the order of the units that asked. In a batch, only the first lane is heard.
class editor {
public:
  explicit editor(unit_type* owner);

  unit_ref self(unit u) const { return {definition_->layer, definition_->members[u.index()]}; }
  /// A layer of the net that the unit's own layer belongs to, or else of the whole net.
  layer_id layer_named(std::string_view name) const;

  /// Returns a stand-in for the new unit, which serves for the rest of this turn.
  unit_ref add(unit u, layer_id layer, std::map<std::string, float> initial = {}) const;
  void remove(unit u, unit_ref doomed) const;
  void connect(unit u, connection_ends ends, float weight = 1) const;
  void disconnect(unit u, connection_ends ends) const;

private:
  void request(unit u, const edit::any& change) const;

  unit_definition* definition_;
};

class timer;
template <plain_value T>
class message_process;

/// Describes one guarded process.
class process_builder {
public:
  process_builder(unit_definition& owner, process_definition& process)
      : owner_(&owner), process_(&process) {}

  /// The guard: these must all be fresh, and firing uses them up.
  template <std::derived_from<input>... Inputs>
  process_builder& when_fresh(const Inputs&... inputs) {
    (process_->fresh.push_back(inputs.index()), ...);
    return *this;
  }

  /// Adds a condition to the guard. In a batch it must hold in some lane.
  process_builder& provided(std::function<bool(unit)> condition);

  // These two need message.hpp. A process takes one of them, once.

  /// Adds to the guard that the timer is due. Firing turns it off.
  process_builder& when_due(const timer& awaited);
  /// Adds to the guard that a message of this type waits, which meets the condition if there is
  /// one.
  template <plain_value T>
  message_process<T> when_message(std::function<bool(unit, const T&)> condition = {}) {
    return {*this, std::move(condition)};
  }

  /// Spares the work of the other sites, which then read as NaN.
  template <std::derived_from<site>... Sites>
  process_builder& reads_only(const Sites&... sites) {
    process_->reads = std::vector<std::size_t>{sites.index()...};
    return *this;
  }

  /// Spares the packets of the other outputs, which the process must not change.
  template <class... Values>
  process_builder& posts_only(const output<Values>&... outputs) {
    process_->posts = std::vector<std::size_t>{outputs.index()...};
    return *this;
  }

  /// What a unit does when it fires, in each lane. `body` may change only that unit's fields.
  template <std::invocable<unit> Body>
  process_builder& run(Body body) {
    process_->body = detail::compile_loop(std::move(body), owner_->loops);
    return *this;
  }

  /// Has each unit that fired command its site, which obeys after the tick.
  process_builder& then(command_definition command);

private:
  template <plain_value T>
  friend class message_process;

  unit_definition* owner_;
  process_definition* process_;
};

struct unit_setup {
  parameters& keys;
  unit_definition& definition;
};

/// The base of every unit type. One object serves a *block*: all of a layer's units on one PE, or a
/// single unit. Its members declare parameters, sites, signals and fields; `define` adds processes.
/// In its turn a unit runs one process whose guard holds, by a seeded choice if there are several.
class unit_type {
public:
  explicit unit_type(const unit_setup& setup)
      : keys_(&setup.keys), definition_(&setup.definition) {}
  unit_type(const unit_type&) = delete;
  unit_type& operator=(const unit_type&) = delete;
  virtual ~unit_type() = default;

  virtual void define() = 0;

  unit_definition& definition() const { return *definition_; }

protected:
  /// The layer's parameters. Read them only while members are initialised, or in `define`.
  parameters& keys() const;

  process_builder process(std::string name);

  /// Runs for each unit when its initial values have been set: at its creation, and at a reset.
  template <std::invocable<unit> Body>
  void on_create(Body body) {
    definition_->on_create = [body](const unit_run& run) { detail::sweep(body, run); };
  }

  /// Runs once for a unit that an edit removes, just before it goes.
  template <std::invocable<unit> Body>
  void on_remove(Body body) {
    definition_->on_remove = [body](const unit_run& run) { detail::sweep(body, run); };
  }

  /// What `host::shake` does to a unit, given a random number from 0 to 1. By default, each float
  /// output gains normal noise whose deviation is the temperature.
  void on_shake(std::function<void(unit, float temperature, float luck)> body) {
    definition_->on_shake = std::move(body);
  }

  /// Says when a unit counts as settled, from its fields and its sites' present values. By default
  /// that is when a turn would not change it, and never for a unit with `noise`.
  void settled_when(std::function<bool(unit)> condition) {
    definition_->is_settled = std::move(condition);
  }

  /// Says when a unit's `noise` makes no difference, from its fields and its sites' present values.
  /// It counts as settled if that holds, and a turn would not change it.
  void deterministic_when(std::function<bool(unit)> condition) {
    definition_->is_deterministic = std::move(condition);
  }

  /// For a type that gives infinity or NaN a meaning. In any other, they end the run.
  void allow_non_finite() { definition_->must_stay_finite = false; }

  /// The unit's number within its layer.
  std::uint32_t member(unit u) const { return definition_->members[u.index()]; }

private:
  friend class addresses;
  friend class segmented_scan;
  friend class unit_instance;

  parameters* keys_;  ///< Null once the type is defined.
  unit_definition* definition_;
};

}  // namespace ganglion
