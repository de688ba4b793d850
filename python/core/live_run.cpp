#include "live_run.hpp"

#include <ganglion/models.hpp>

namespace ganglion::frontend {

live_run::live_run(const py::object& request, const std::optional<std::string>& resumed,
                   bool keeps_spikes, live_run* earlier, const new_fields& fresh)
    : watchers_(std::make_unique<python_watchers>(request)), parts_(std::make_unique<parts>()) {
  parts_->types = builtin_registry();
  const file_request asked = to_request(request, parts_->types);
  parts_->file = asked.file;
  run_options options = watchers_->options();
  work([&](parts& own) {
    experiment& trial =
        own.trial.emplace(read_experiment(asked, own.types), own.types, options.threads, resumed);
    options.observers.insert(options.observers.begin(), &own.samples);
    own.keeps_spikes = trial.size().is_spiking && keeps_spikes;
    options.observers.insert(options.observers.begin(), &own.report.emplace(own.keeps_spikes));
    if (own.keeps_spikes) {
      options.observers.insert(options.observers.begin(), &own.spikes);
    }
    own.run.emplace(trial, std::move(options), resumed);
  });
  if (earlier != nullptr) {
    earlier->work([&](parts& old) {
      parts_->run.value().take_over(old.run.value(), [&](layer_id layer, std::string_view field) {
        const auto own = fresh.find(parts_->net().net().at(layer).name);
        return own != fresh.end() && own->second.contains(std::string(field));
      });
    });
  }
  work([&](parts& own) { own.advance(0, control()); });
}

live_run::~live_run() {
  if (process_ != getpid()) {
    static_cast<void>(parts_.release());
    static_cast<void>(watchers_.release());
    return;
  }
  const py::error_scope pending;
  try {
    close();
  } catch (const std::exception& error) {
    PySys_FormatStderr("ganglion: %s\n", error.what());
  }
}

live_run::parts& live_run::idle() {
  if (!parts_) {
    throw input_error("this simulation is closed");
  }
  if (process_ != getpid()) {
    throw run_error("a simulation does not outlast a fork; make one in each process");
  }
  control().require_idle();
  return *parts_;
}

void live_run::work(const std::function<void(parts&)>& action) {
  parts& own = idle();
  if (own.has_failed) {
    throw run_error("this simulation has failed; make a new one, or load a checkpoint");
  }
  control().work([&] { action(own); });
}

void live_run::close() {
  if (!parts_) {
    return;
  }
  idle();
  std::unique_ptr<parts> last = std::move(parts_);
  control().work([&] {
    const std::unique_ptr<parts> dropped = std::move(last);
    if (dropped->run) {
      dropped->net().close_observers();
    }
  });
}

field_choice live_run::parts::choose(const std::string& text) {
  field_choice chosen = choose_field(net().net(), text);
  if (chosen.field.empty()) {
    chosen.field = type_of(chosen.layer).definition().main_output().value_or("");
  }
  return chosen;
}

unit_instance live_run::parts::type_of(layer_id id) {
  const layer& own = net().net().at(id);
  parameters keys(own.parameters);
  return {types, own.unit_type, keys, own.sites};
}

std::uint64_t live_run::parts::advance(std::optional<std::uint64_t> steps, supervisor& control) {
  session& own = run.value();
  const std::uint64_t before = net().steps();
  try {
    if (!own.has_ended()) {
      own.advance(steps);
    }
    // Past the end of its run, a net that needs nothing from its model goes on by itself.
    const std::uint64_t left = steps ? *steps - std::min(*steps, net().steps() - before) : 0;
    const bool may_go_on =
        left > 0 && own.has_ended() && !trial.value().driver().prints_its_result();
    if (const auto step = may_go_on ? trial.value().driver().relaxation_step() : std::nullopt;
        step && !control.should_stop()) {
      net().advance(*step, left);
    }
  } catch (const interrupted& stop) {
    has_failed = own.has_failed() || dynamic_cast<const abandoned*>(&stop) != nullptr;
    throw;
  } catch (const input_error&) {
    has_failed = own.has_failed();
    throw;
  } catch (...) {
    has_failed = true;
    throw;
  }
  return net().steps() - before;
}

}  // namespace ganglion::frontend
