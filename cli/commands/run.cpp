#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include <ganglion/cluster.hpp>

#include "commands/commands.hpp"
#include "commands/last_resort.hpp"
#include "commands/local_workers.hpp"
#include "commands/stop_signals.hpp"
#include "monitor/monitor.hpp"
#include "output/result.hpp"
#include "terminal/progress_bar.hpp"
#include "terminal/terminal.hpp"

namespace ganglion::frontend {

namespace {

experiment_result run_to_result(run_job& job, run_options options, run_steerer* steerer,
                                const checkpoint_options& saving) {
  try {
    return job.run(std::move(options), steerer);
  } catch (const interrupted& stop) {
    if (!saving.file || dynamic_cast<const abandoned*>(&stop) != nullptr) {
      throw;
    }
    throw interrupted(
        fmt::format("{}, and saved '{}'; go on with --resume", stop.what(), saving.file->string()));
  }
}

void open_monitor(monitor_server& server, bool starts_paused) {
  if (starts_paused) {
    server.steering().pause();
  }
  fmt::print(stderr, "{} at http://127.0.0.1:{}/\n", starts_paused ? "paused" : "watch it",
             server.port());
}

void serve_rank_0(cluster& ranks, const file_request& file, std::size_t threads, registry& types) {
  // A batch system signals all ranks together, and rank 0 needs this one in order to save.
  std::signal(SIGINT, SIG_IGN);
  on_termination([](int) {});
  try {
    read_experiment(file, types);  // For its plug-ins.
  } catch (const input_error&) {   // NOLINT(bugprone-empty-catch)
    // Rank 0 says what is wrong with the file, or which type this rank then lacks.
  }
  ranks.serve(types, threads);
}

/// `server` may be null.
void run_and_save(setting settings, const file_request& file, const run_request& how,
                  const registry& types, std::size_t threads, monitor_server* server) {
  std::optional<local_workers> workers;
  if (how.processes) {
    workers.emplace(*how.processes - 1, threads, types.plugins).list_in(settings);
  }
  experiment trial(std::move(settings), types, threads, how.saving.resume);
  print_notes(trial.notes());

  run_outputs outputs = static_cast<const run_outputs&>(how);
  outputs.saving.on_note = print_note;
  std::optional<last_resort> ending(std::in_place);  // It must outlast the closing of the trace.
  run_job job(trial, file, std::move(outputs), server != nullptr);
  run_options options{.threads = threads,
                      .on_worker_lost = [&](const std::string& message) { ending->arm(message); }};
  std::optional<monitor> live;
  if (server != nullptr) {
    options.observers.push_back(&live.emplace(*server, file.file, trial));
  }
  std::optional<progress_bar> bar;
  text_printer printer;
  const bool prints_itself = trial.driver().prints_its_result() && !file.as_json;
  if (prints_itself) {
    options.observers.push_back(&printer);
  } else if (isatty(STDERR_FILENO) != 0) {
    options.observers.push_back(&bar.emplace());
  }

  const std::function<bool()> is_asked_to_stop = options.should_stop = catch_stop_signals();
  experiment_result result =
      run_to_result(job, std::move(options), live ? &*live : nullptr, how.saving);
  if (live) {
    std::ranges::copy(live->notes(), std::back_inserter(result.notes));
  }
  ending.reset();
  bar.reset();
  workers.reset();
  print_notes(result.notes);
  std::FILE* const summary_stream = prints_itself ? stderr : stdout;
  // First, so that a full disk does not lose the figures too.
  const std::vector<fact> summary = summarise(trial, result);
  if (file.as_json) {
    print(as_text(result_json(trial, result)));
  } else {
    print(summary, summary_stream);
  }
  std::vector<std::string> notes;
  const auto report = job.save(result, notes);
  print_notes(notes);
  if (report && !file.as_json) {
    const std::size_t width = std::ranges::max(summary, {}, [](const fact& line) {
                                return line.name.size();
                              }).name.size();
    print({{fmt::format("{:{}}", "report", width), report->string()}}, summary_stream);
  }
  if (server != nullptr && holds(server->wanted(), stream::report)) {
    server->add_greeting(as_text({{"event", "report"}, {"report", job.report(result)}}),
                         stream::report);
  }
  if (job.failure()) {
    throw run_error(*job.failure());
  }
  if (is_asked_to_stop()) {
    throw interrupted("asked to stop as the run ended; its results are whole");
  }
}

}  // namespace

void run_experiment(const file_request& file, const run_request& how, registry& types) {
  std::optional<cluster> ranks;
  if (how.uses_mpi) {
    ranks.emplace();
  }
  const std::size_t threads = how.threads.value_or(
      ranks ? ranks->core_share()
            : std::max<std::size_t>(core_count() / how.processes.value_or(1), 1));
  if (ranks && ranks->rank() > 0) {
    return serve_rank_0(*ranks, file, threads, types);
  }
  setting settings = read_experiment(file, types);
  if (!how.port) {
    return run_and_save(std::move(settings), file, how, types, threads, nullptr);
  }
  monitor_server server(*how.port, how.takes_any_user);
  open_monitor(server, how.starts_paused);
  try {
    run_and_save(std::move(settings), file, how, types, threads, &server);
    server.set_outcome("ended");
  } catch (const interrupted& stop) {
    server.set_outcome("stopped", stop.what());
    throw;
  } catch (const std::exception& error) {
    server.set_outcome("failed", error.what());
    throw;
  }
}

}  // namespace ganglion::frontend
