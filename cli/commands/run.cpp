#include <fmt/core.h>
#include <unistd.h>

#include <ganglion/error.hpp>

#include "commands/commands.hpp"
#include "commands/last_resort.hpp"
#include "commands/local_workers.hpp"
#include "commands/stop_signals.hpp"
#include "output/progress_bar.hpp"
#include "output/result.hpp"
#include "output/saved_results.hpp"
#include "output/trace_file.hpp"

namespace ganglion::cli {

namespace {

experiment_result run_or_say_how_to_resume(experiment& trial, run_options options,
                                           const checkpoint_options& saving) {
  try {
    return trial.run(std::move(options), saving);
  } catch (const interrupted& stop) {
    if (!saving.file) {
      throw;
    }
    throw interrupted(
        fmt::format("{}, and saved '{}'; go on with --resume", stop.what(), saving.file->string()));
  }
}

}  // namespace

void run_experiment(const file_request& file, const run_request& how, const registry& types) {
  setting settings = read_experiment(file, types);
  const std::size_t threads =
      how.threads.value_or(std::max<std::size_t>(core_count() / how.processes.value_or(1), 1));
  std::optional<local_workers> workers;
  if (how.processes) {
    workers.emplace(*how.processes - 1, threads).list_in(settings);
  }
  experiment trial(std::move(settings), types, threads);
  print_notes(trial.notes());

  // Outputs are opened after the input is found good, and before any time is spent on it.
  std::optional<output_folder> folder;
  if (how.out) {
    folder.emplace(*how.out);
  }
  std::optional<last_resort> ending(std::in_place);  // It must outlast the closing of the trace.
  run_options options{.threads = threads,
                      .on_worker_lost = [&](const std::string& message) { ending->arm(message); }};
  std::optional<trace_file> trace;
  if (how.trace) {
    options.observers.push_back(&trace.emplace(*how.trace));
  }
  std::optional<progress_bar> bar;
  if (isatty(STDERR_FILENO) != 0) {
    options.observers.push_back(&bar.emplace());
  }

  options.should_stop = catch_stop_signals();
  const experiment_result result = run_or_say_how_to_resume(trial, std::move(options), how.saving);
  ending.reset();
  bar.reset();
  workers.reset();
  print_notes(result.notes);
  if (trace) {
    trace->close();
  }
  // First, so that a full disk does not lose the figures too.
  if (file.as_json) {
    print(as_text(result_json(trial, result)));
  } else {
    print(summarise(trial, result));
  }
  if (folder) {
    print_notes(save_results(*folder, std::filesystem::path(file.file).filename(), trial, result));
    if (!file.as_json) {
      print({{"report", (std::filesystem::path(*how.out) / "report.html").string()}});
    }
  }
}

}  // namespace ganglion::cli
