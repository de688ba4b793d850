#pragma once

// How to write a spiking neuron. docs/spiking.md has an example.

#include <cstring>

#include <ganglion/series.hpp>
#include <ganglion/unit.hpp>

namespace ganglion {

/// A number that each neuron has, which an experiment may set. `rule.fallback` is its default, and
/// a value outside `rule` is refused with its `measure`, such as "ms".
class neuron_number : public field {
public:
  float& operator[](unit u) const { return static_cast<float*>(data())[u.index()]; }

protected:
  neuron_number(unit_type* owner, std::string name, const std::string& help, std::string measure,
                const real_rule& rule, field_role role);
};

/// One that only the host changes.
class neuron_parameter : public neuron_number {
public:
  neuron_parameter(unit_type* owner, std::string name, const std::string& help, std::string measure,
                   const real_rule& rule)
      : neuron_number(owner, std::move(name), help, std::move(measure), rule,
                      field_role::property) {}
};

/// One that the steps change, of which an experiment sets the first value.
class neuron_variable : public neuron_number {
public:
  neuron_variable(unit_type* owner, std::string name, const std::string& help, std::string measure,
                  double first)
      : neuron_number(owner, std::move(name), help, std::move(measure), {.fallback = first},
                      field_role::state) {}
};

/// Where synapses end. It reads as the sum of the weights that are due in this step.
class spike_input : public input {
public:
  enum class kind { current, conductance };

  /// A conductance takes no negative weight.
  spike_input(unit_type* owner, std::string name, kind takes = kind::current);

  float operator[](unit u) const { return static_cast<const float*>(definition().data)[u.index()]; }
};

/// The part of `spiking_neuron` that is the same for every type.
class spiking_type : public unit_type {
public:
  explicit spiking_type(const unit_setup& setup);

  /// How many spikes a neuron fired in the last step. One that `on_create` sets is at time 0.
  output<float> spike{this, "spike"};

protected:
  /// In ms. Not before `prepare`.
  double dt() const { return definition().net->time_step(); }
  /// The step that is being taken, from 1. It ends at the time step() dt().
  std::int32_t step() const { return static_cast<std::int32_t>(definition().tick + 1); }
  /// A time in ms, to the nearest step.
  std::int32_t steps_in(double ms) const;
  /// Has values refused unless the first is below the second. Call it in the constructor.
  void require_below(const neuron_number& lower, const neuron_number& upper);
  /// Declares a key that takes a table with a row for each step, whose values must obey `rule`.
  /// Call it in the constructor, once.
  void take_series(const std::string& key, const std::string& help, const real_rule& rule = {});

  // For `spiking_neuron`.

  const series& own_series() const { return series_; }
  /// Whether this step has another row than the last.
  bool moves_to_next_row();
  float value_in_row(unit u) const { return series_.value(row_, member(u)); }

  /// If so, it has checked the parameters.
  bool needs_new_constants();
  void note_spikes(std::size_t index, std::uint32_t count);

private:
  series series_;
  std::uint64_t row_ = series::no_row;
};

/// The base of a spiking type, which names itself as `Neuron` and has these public members:
///
/// - `struct constants`, a plain value, and `constants prepare(unit) const`, which works them out
///   from the parameters. It runs before the first step, and after the host has changed anything.
/// - `bool advance(unit, const constants&) const` takes one step, and says whether the neuron
///   spikes. Written without branches and calls, it becomes vector instructions.
/// - `fire(unit, const constants&) const` resets a neuron that does. It may return a number of
///   spikes other than 1.
/// - If the equations need shorter steps, `static constexpr double substep_max`, in ms, and
///   `void integrate(unit, const constants&) const`, which runs `substeps()` times before
///   `advance`.
/// - With `take_series`, `void follow(unit, constants&, float value) const` puts the present value
///   into the constants.
template <class Neuron>
class spiking_neuron : public spiking_type {
public:
  using spiking_type::spiking_type;

  void define() final {
    using constants = typename Neuron::constants;
    process("step").posts_only();
    const auto table = std::make_shared<std::vector<constants>>();
    const unit_loop alike = detail::compile_run(
        [this, table](const unit_run& run) {
          const constants shared = table->front();
          sweep(run, [&shared](std::size_t) -> const constants& { return shared; });
        },
        definition().loops);
    const unit_loop unlike = detail::compile_run(
        [this, table](const unit_run& run) {
          sweep(run, [each = table->data()](std::size_t index) -> const constants& {
            return each[index];
          });
        },
        definition().loops);
    definition().processes.back()->body = [this, table, alike, unlike](const unit_run& run) {
      const bool is_new = needs_new_constants();
      if (is_new) {
        prepare_all(*table);
      }
      if (!own_series().empty() && (moves_to_next_row() || is_new)) {
        follow_series(*table);
      }
      (table->size() == 1 ? alike : unlike)(run);
    };
  }

protected:
  int substeps() const { return static_cast<int>(std::ceil(dt() / Neuron::substep_max - 1e-9)); }

private:
  const Neuron& neuron() const { return static_cast<const Neuron&>(*this); }

  template <class Constants>
  void follow_series(std::vector<Constants>& table) const {
    if constexpr (requires { neuron().follow(unit(0, 0, 0), table[0], 0.0F); }) {
      // Equal constants may hide different parameters, so each neuron gets its own.
      table.resize(definition().members.size(), table.front());
      for (std::size_t index = 0; index < table.size(); ++index) {
        neuron().follow(unit(index, 0, 0), table[index], value_in_row(unit(index, 0, 0)));
      }
    }
  }

  /// Where all neurons have the same, one is kept, and the loop holds it in registers.
  template <class Constants>
  void prepare_all(std::vector<Constants>& table) const {
    table.resize(definition().members.size());
    for (std::size_t index = 0; index < table.size(); ++index) {
      table[index] = neuron().prepare(unit(index, 0, 0));
    }
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span(table));
    element_of<Constants>().make_canonical(bytes);
    if (std::ranges::equal(bytes.subspan(sizeof(Constants)),
                           bytes.first(bytes.size() - sizeof(Constants)))) {
      table = {table.front()};
    }
  }

  template <class ConstantsOf>
  void sweep(unit_run run, ConstantsOf constants_of) {
    // Spikes are rare, so most runs of this many have none to look for.
    constexpr std::size_t chunk = 128;
    std::array<std::uint32_t, chunk> spikes;
    for (std::size_t first = run.first; first < run.end; first += chunk) {
      const std::size_t count = std::min(chunk, run.end - first);
      if constexpr (requires { Neuron::substep_max; }) {
        for (int left = substeps(); left > 0; --left) {
          GANGLION_INDEPENDENT_ITERATIONS
          for (std::size_t index = first; index < first + count; ++index) {
            neuron().integrate(unit(index, 0, 0), constants_of(index));
          }
        }
      }
      std::uint32_t any = 0;
      GANGLION_INDEPENDENT_ITERATIONS
      for (std::size_t at = 0; at < count; ++at) {
        spikes[at] = neuron().advance(unit(first + at, 0, 0), constants_of(first + at)) ? 1 : 0;
        any += spikes[at];
      }
      for (std::size_t at = 0; any > 0; ++at) {
        if (spikes[at] != 0) {
          --any;
          fire_one(first + at, constants_of(first + at));
        }
      }
    }
  }

  // By value, so that the loop's own copy never has its address taken.
  template <class Constants>
  [[gnu::noinline]] void fire_one(std::size_t index, const Constants own) {
    if constexpr (std::is_void_v<decltype(neuron().fire(unit(0, 0, 0), own))>) {
      neuron().fire(unit(index, 0, 0), own);
      note_spikes(index, 1);
    } else {
      note_spikes(index, neuron().fire(unit(index, 0, 0), own));
    }
  }
};

/// A decaying value would end among the denormal numbers, on which some processors are slow. This
/// leaves any value above 10^-12 as it is, and makes one below 10^-28 zero.
inline float without_denormals(float value) {
  constexpr float small = 1e-20F;
  return (value + small) - small;
}

}  // namespace ganglion
