#include <fmt/format.h>
#include <unistd.h>

#include <ganglion/detail/wording.hpp>

#include "commands/commands.hpp"
#include "commands/stop_signals.hpp"
#include "jobs/sweep_run.hpp"
#include "output/csv.hpp"
#include "terminal/progress_bar.hpp"
#include "terminal/terminal.hpp"

namespace ganglion::frontend {

void sweep_experiment(const file_request& file, const sweep_request& how, registry& types) {
  const sweep_plan plan(file, how.varied, types);
  sweep_run sweep(plan, types, file, how.shown, how.out);
  std::optional<progress_bar> bar(std::in_place);
  const bool is_whole = sweep.run({.threads = how.threads, .should_stop = catch_stop_signals()},
                                  [&](const progress& now) {
                                    if (isatty(STDERR_FILENO) != 0) {
                                      bar->on_progress(now);
                                    }
                                  });
  bar.reset();
  const sweep_table& table = sweep.table();
  if (file.as_json) {
    print(as_text(table.as_json()));
  } else if (how.as_csv) {
    print(as_csv(table.in_full()));
  } else {
    print_columns(table.as_cells());
  }
  sweep.save();
  print_notes(sweep.notes());
  if (how.out && !file.as_json && !how.as_csv) {
    print({{"report", sweep.report().string()}});
  }
  if (sweep.loss()) {
    throw run_error(*sweep.loss());
  }
  if (!is_whole) {
    throw interrupted(fmt::format("stopped after {} of {}", with_commas(table.size()),
                                  counted(plan.point_count(), "point")));
  }
  if (const auto failure = sweep.failure()) {
    throw run_error(*failure);
  }
}

}  // namespace ganglion::frontend
