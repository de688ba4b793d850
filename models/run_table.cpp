#include "run_table.hpp"

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

namespace ganglion {

std::optional<std::uint64_t> read_lockstep_run(model_setup& setup, std::string_view steps_help,
                                               std::string steps_fallback) {
  setup.read_timing({{mode::synchronous}});
  return read_step_limit(setup, steps_help, std::move(steps_fallback));
}

std::optional<std::uint64_t> read_step_limit(model_setup& setup, std::string_view steps_help,
                                             std::string steps_fallback) {
  parameters& keys = setup.table("run");
  constexpr auto only = R"("steps")";
  if (const setting* end = keys.optional("until", "the only one for this model", only, only);
      end != nullptr && end->as_text() != "steps") {
    end->refuse(fmt::format("this model takes only {}", only));
  }
  constexpr integer_rule rule{.min = 0};
  const setting* steps =
      keys.optional("steps", steps_help, describe(rule), std::move(steps_fallback));
  return steps != nullptr ? std::optional(steps->as_integer(rule)) : std::nullopt;
}

std::vector<mode> all_modes(mode first) {
  std::vector modes{mode::synchronous, mode::serial, mode::random_serial, mode::bounded,
                    mode::asynchronous};
  std::stable_partition(modes.begin(), modes.end(), [&](mode each) { return each == first; });
  return modes;
}

relaxing_run::relaxing_run(model_setup& setup, const defaults& model)
    : timing_(setup.read_timing(model.timings)),
      steps_(setup.table("run").count("steps", "updates of each unit",
                                      {.fallback = model.steps, .min = 0})),
      until_(timing_.clock == clock_kind::free ? until::steps : model.end) {
  const setting* end = setup.table("run").optional(
      "until", "fixpoint ends early, at a fixpoint or a cycle", R"("steps", "fixpoint")",
      model.end == until::steps ? R"("steps")" : R"("fixpoint")");
  setup.table("run").assume("until", until_ == until::steps ? "steps" : "fixpoint");
  if (end != nullptr) {
    until_ = static_cast<until>(end->as_choice({"steps", "fixpoint"}));
    if (until_ == until::fixpoint && timing_.clock == clock_kind::free) {
      end->refuse(R"(the free clock has no moment at which to look for one; use "steps")");
    }
  }
}

void relaxing_run::run(host& net, plan step, std::string activity) {
  net.announce(std::move(activity), steps_);
  end_ = relax(net, in_its_mode(std::move(step)), steps_, until_);
  steps_at_end_ = net.steps();
}

relaxation relaxing_run::present(const host& net) const {
  // Steps by hand may have taken it anywhere.
  return net.steps() > steps_at_end_.value_or(net.steps()) ? relaxation() : end_;
}

void relaxing_run::add_results(findings& found, const host& net) const {
  constexpr std::array course_names{"moving", "fixpoint", "cycle"};
  const relaxation end = present(net);
  found.results.push_back({"state", course_names.at(static_cast<std::size_t>(end.course))});
  if (end.course == course::cycle) {
    found.results.push_back({"period", static_cast<std::int64_t>(end.period)});
  } else if (end.steps) {
    found.results.push_back({"settled_after", static_cast<std::int64_t>(*end.steps)});
  }
  found.results.push_back({"max_lead", static_cast<std::int64_t>(net.lead_max())});
  if (until_ == until::fixpoint && end_.course != course::fixpoint) {
    found.shortfalls.push_back("no fixpoint was reached: the net " +
                               (end_.course == course::cycle
                                    ? "is in a cycle of " + counted(end_.period, "step")
                                    : "still moves after " + counted(net.steps(), "step")));
  }
}

}  // namespace ganglion
