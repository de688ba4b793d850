#pragma once

// Each command prints its result to standard output, and throws if it fails. A registry that is not
// const gains the plug-ins that the experiment names.

#include <ganglion/checkpoint.hpp>
#include <ganglion/host.hpp>
#include <ganglion/worker.hpp>

#include "input/experiment_file.hpp"
#include "jobs/machine_survey.hpp"
#include "jobs/run_job.hpp"

namespace ganglion::frontend {

struct run_request : run_outputs {
  std::optional<std::size_t> threads;  ///< In each process.
  std::optional<std::size_t> processes;
  std::optional<std::uint16_t> port;  ///< Of the monitor.
  bool uses_mpi = false;
  bool starts_paused = false;
  bool takes_any_user = false;
};

struct watch_request {
  std::string address;
  std::vector<std::string> events{"frame", "text"};
  std::optional<std::uint64_t> count;  ///< Of those events, after which to detach.
  std::optional<std::string> command;  ///< In place of watching, such as "pause" or "step=10".
  bool as_json = false;
};

struct apply_request {
  std::string checkpoint;
  std::string rows;
  std::vector<std::string> overrides;  ///< Each is KEY=VALUE.
  std::size_t threads = core_count();
  bool as_json = false;
};

struct worker_request {
  endpoint address = worker_options().address;
  tls_files tls;  ///< Empty without TLS.
  std::size_t threads = core_count();
  bool is_for_one_run = false;
};

struct sweep_request {
  std::vector<std::string> varied;  ///< Each is KEY=A,B.
  std::vector<std::string> shown;
  bool as_csv = false;
  std::size_t threads = core_count();
  std::optional<std::string> out;
};

void run_experiment(const file_request& file, const run_request& how, registry& types);
void watch_run(const watch_request& asked);
void apply_model(const apply_request& asked, const registry& types);
void serve_as_worker(const worker_request& asked, const registry& types);
/// `file` may have no name.
void run_shell(const file_request& file, std::size_t threads, const registry& types);
void check_experiment(const file_request& file, const registry& types);
void describe_machine(const file_request& file, const machine_request& asked,
                      const registry& types);
void sweep_experiment(const file_request& file, const sweep_request& how, registry& types);
/// `language` is "cpp" or "ucl".
void translate_program(const std::string& file, const std::string& language);
/// Without a `name`, gives every type in a line.
void list_types(const std::string& name, const registry& types);

}  // namespace ganglion::frontend
