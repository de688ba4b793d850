#include "pe/synchroniser.hpp"

namespace ganglion {

namespace {

/// Follows the `schedule`. Within a tick: units fire; their outputs are posted; sites obey their
/// commands; and when all of the tick's packets have come, they are latched. So a turn sees all
/// that was posted in earlier ticks and nothing else, however far ahead other PEs are.
class lockstep final : public synchroniser {
public:
  lockstep(pe_state& pe, const host_command::run& command)
      : synchroniser(pe, command), cursor_(command.start) {}

  bool advance(reply& result) override {
    while (stage_ != stage::done && !pe().busy_layer()) {
      if (stage_ == stage::feeding && !ports().missing_feed(script())) {
        begin_step(result);
      } else if (stage_ == stage::firing) {
        post_tick(result);
      } else if (stage_ == stage::latching && ports().is_complete()) {
        end_tick(result);
      } else if (stage_ == stage::hashing) {
        result.steps.back().hash = pe().take_answers().hash;
        end_step(result);
      } else {
        return false;
      }
    }
    return stage_ == stage::done;
  }

  std::string describe_wait() const override {
    if (const auto feed =
            stage_ == stage::feeding ? ports().missing_feed(script()) : std::nullopt) {
      return "for " + pe().model().schema().at(*feed).name;
    }
    return fmt::format("in tick {} for {}", ports().tick(),
                       ports().describe_missing(phase(), pe().turns()));
  }

private:
  enum class stage { feeding, firing, latching, hashing, done };

  const phase_program& phase() const { return script().phases[cursor_.phase]; }
  job_trace* trace() const {
    return owner().job_trace_for(command().counts != accounting_level::nothing);
  }

  /// Calls `visit(population, call, units)` for each of this PE's that the tick includes.
  template <class Visit>
  void for_each_turn(Visit visit) {
    for (const turn_program& turn : phase().turns) {
      if (local_population* units = pe().population(turn.layer);
          units != nullptr && pe().turns().includes(turn.layer)) {
        visit(*units, call_of(turn), pe().turns().units(turn.layer));
      }
    }
  }

  void begin_step(reply& result) {
    const std::size_t feeds = ports().latch_feeds(script());
    if (job_trace* log = trace()) {
      log->was_fed(ports().tick(), feeds);
    }
    result.steps.emplace_back();
    begin_tick(result);
  }

  void begin_tick(reply& result) {
    pe().turns().open(command(), cursor_);
    if (script().timing.lets_units_run_ahead()) {
      turn_mark& leads = result.events.marks.emplace_back(pe().turns().leads());
      leads.tick = ports().tick();
      std::uint64_t& ahead_max = result.steps.back().ahead_max;
      ahead_max = std::max<std::uint64_t>(ahead_max, std::max<std::int64_t>(leads.most, 0));
    }
    ports().expect(phase(), pe().turns());
    for_each_turn([&](local_population& target, const turn_call& call, const selection& units) {
      if (!units.empty()) {
        begin_turn(target, call, units);
      }
    });
    stage_ = stage::firing;
  }

  void post_tick(reply& result) {
    job_trace* const log = trace();
    work_done work;
    if (pe().model().records_jobs()) {
      for_each_turn([&](local_population& source, const turn_call&, const selection&) {
        work += std::exchange(source.firings().work, {});
      });
    }
    if (log != nullptr) {
      log->computed({work.reading, work.updates, ports().tick()});
    }
    for_each_turn([&](local_population& source, const turn_call& call, const selection& units) {
      if (script().kind == program_kind::refresh) {
        ports().post_all(call, source);
      } else if (pe().turns().posts(owner().id())) {
        ports().post_turn(call, source, units);
      }
      ports().contribute(call, source);
      timer().count_updates(source.firings().count);
      result.steps.back().fired += result.take(source.firings());
    });
    owner().flush();  // The packets travel while the sites learn.
    timer().note(&work_event::posted);
    for_each_turn([&](local_population& source, const turn_call&, const selection&) {
      source.end_turn(ports().latches());
    });
    timer().note(&work_event::obeyed);
    if (log != nullptr) {
      log->computed({work.obeying, 0, ports().tick()});
      log->received(ports().tick(), ports().expected());
    }
    stage_ = stage::latching;
  }

  void end_tick(reply& result) {
    timer().end(result);
    ports().close_tick(script().kind == program_kind::steps);
    if (++cursor_.tick_in_phase == phase().ticks) {
      cursor_ = {cursor_.step, cursor_.phase + 1};
    }
    if (command().is_one_tick) {
      stage_ = stage::done;
    } else if (cursor_.phase < script().phases.size()) {
      begin_tick(result);
    } else if (script().state_hash != hash_scope::nothing) {
      pe().ask(query::hash{script().state_hash});
      stage_ = stage::hashing;
    } else {
      end_step(result);
    }
  }

  void end_step(const reply& result) {
    cursor_ = {cursor_.step + 1};
    stage_ = result.steps.size() == command().steps ? stage::done : stage::feeding;
  }

  stage stage_ = stage::feeding;
  tick_cursor cursor_;
};

}  // namespace

std::unique_ptr<synchroniser> make_lockstep(pe_state& pe, const host_command::run& command) {
  return std::make_unique<lockstep>(pe, command);
}

}  // namespace ganglion
