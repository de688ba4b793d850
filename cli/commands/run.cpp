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

experiment_result run_to_result(run_job& job, run_options options, const checkpoint_options& saving,
                                const std::function<void()>& on_stop) {
  try {
    return job.run(std::move(options));
  } catch (const interrupted& stop) {
    on_stop();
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
  std::optional<local_workers> workers;
  if (how.processes) {
    workers.emplace(*how.processes - 1, threads, types.plugins).list_in(settings);
  }
  std::optional<monitor_server> server;
  if (how.port) {
    open_monitor(server.emplace(*how.port, how.takes_any_user), how.starts_paused);
  }
  experiment trial(std::move(settings), types, threads, how.saving.resume);
  print_notes(trial.notes());
  const std::string title = std::filesystem::path(file.file).filename();

  run_outputs outputs = static_cast<const run_outputs&>(how);
  outputs.saving.on_note = print_note;
  std::optional<last_resort> ending(std::in_place);  // It must outlast the closing of the trace.
  run_job job(trial, file.file, std::move(outputs));
  run_options options{.threads = threads,
                      .on_worker_lost = [&](const std::string& message) { ending->arm(message); }};
  std::optional<monitor> live;
  if (server) {
    options.observers.push_back(&live.emplace(*server, title, trial));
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
  const auto tell_clients = [&](const char* outcome) {
    if (server) {
      server->set_outcome(outcome);
    }
  };
  const experiment_result result =
      run_to_result(job, std::move(options), how.saving, [&] { tell_clients("stopped"); });
  ending.reset();
  bar.reset();
  workers.reset();
  print_notes(result.notes);
  std::FILE* const summary_stream = prints_itself ? stderr : stdout;
  // First, so that a full disk does not lose the figures too.
  if (file.as_json) {
    print(as_text(result_json(trial, result)));
  } else {
    print(summarise(trial, result), summary_stream);
  }
  std::vector<std::string> notes;
  const auto report = job.save(result, notes);
  print_notes(notes);
  if (report && !file.as_json) {
    print({{"report", report->string()}}, summary_stream);
  }
  if (job.failure()) {
    throw run_error(*job.failure());
  }
  tell_clients("ended");
  if (is_asked_to_stop()) {
    throw interrupted("asked to stop as the run ended; its results are whole");
  }
}

}  // namespace ganglion::frontend
