#include <fmt/format.h>

#include <fmt/ranges.h>
#include <CLI/CLI.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <csignal>

#include <ganglion/detail/collectives.hpp>
#include <ganglion/error.hpp>
#include <ganglion/models.hpp>
#include <ganglion/plugin.hpp>

#include "commands/commands.hpp"
#include "commands/stop_signals.hpp"
#include "monitor/streams.hpp"
#include "terminal/terminal.hpp"

namespace ganglion::frontend {

namespace {

enum exit_status { done = 0, run_failed = 1, bad_input = 2, was_interrupted = 130 };

constexpr auto footer = R"(Examples:
  ganglion run examples/fruit-map.toml --out results
  ganglion run examples/fruit-map.toml --set machine.topology=ring --set machine.pes=8
  ganglion sweep examples/repair.toml --vary run.bound=0,2,8 --vary seed=1..3
  ganglion list som

Exit status: 0 done, 1 the run failed, 2 bad input, 130 interrupted.)";

void add_set_option(CLI::App& command, std::vector<std::string>& overrides,
                    const std::string& example) {
  command.add_option("--set", overrides, "Override a key, such as " + example)
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

CLI::App* add_file_command(CLI::App& app, const std::string& name, const std::string& summary,
                           file_request& request) {
  CLI::App* command = app.add_subcommand(name, summary)->footer("");
  command->add_option("FILE", request.file, "An experiment in TOML, or a NIL program")
      ->required()
      ->type_name("");
  add_set_option(*command, request.overrides, "model.rows=20");
  command->add_flag("--json", request.as_json, "Print one JSON object");
  return command;
}

void add_threads_option(CLI::App& command, auto& threads) {
  command.add_option("--threads", threads, "Threads to use; by default, one for each core")
      ->type_name("N")
      ->check(CLI::Range(1, int{threads_max}).description(""));
}

CLI::Option* add_path_option(CLI::App& command, const char* name, auto& path, const char* help) {
  return command
      .add_option_function<std::string>(
          name, [&](const std::string& given) { path = given; }, help)
      ->type_name("FILE");
}

void add_run_options(CLI::App& command, run_request& how) {
  add_threads_option(command, how.threads);
  command
      .add_option("--processes", how.processes,
                  "Spread the PEs over this process and N - 1 workers")
      ->type_name("N")
      ->check(CLI::Range(1, int{processes_max}).description(""));
  command.add_flag("--mpi", how.uses_mpi, "Spread the PEs over the ranks of mpirun or srun")
      ->excludes("--processes");
  command
      .add_option("--out", how.out, "Save result.json, the arrays and report.html in this folder")
      ->type_name("DIR");
  command.add_option("--trace", how.trace, "Write each update and each hop as a line of JSON")
      ->type_name("FILE");
  CLI::Option* checkpoint = add_path_option(command, "--checkpoint", how.saving.file,
                                            "Save the run here when it ends or is stopped");
  command.add_option("--checkpoint-every", how.saving.every, "Also save it after so many steps")
      ->type_name("STEPS")
      ->check(CLI::Range(std::int64_t{1}, INT64_MAX).description(""))
      ->needs(checkpoint);
  command
      .add_option("--stop-after", how.saving.stop_after, "End after this step of the experiment")
      ->type_name("STEP")
      ->check(CLI::Range(std::int64_t{0}, INT64_MAX).description(""));
  add_path_option(command, "--resume", how.saving.resume,
                  "Go on from a checkpoint, on any machine");
  CLI::Option* listen =
      command.add_option("--listen", how.port, "Serve a live page on loopback; 0 for any port")
          ->type_name("PORT")
          ->check(CLI::Range(0, UINT16_MAX).description(""));
  command.add_flag("--paused", how.starts_paused, "Wait before the first step, for a client")
      ->needs(listen);
  command
      .add_flag("--any-user", how.takes_any_user, "Let this computer's other users watch and steer")
      ->needs(listen);
}

void add_watch_options(CLI::App& command, watch_request& asked) {
  command.add_option("PORT", asked.address, "Of a run with --listen")->required()->type_name("");
  CLI::Option* events =
      command
          .add_option(
              "--events", asked.events,
              fmt::format("Any of {}; by default the first two", fmt::join(stream_names, ", ")))
          ->type_name("KIND,KIND")
          ->delimiter(',')
          ->allow_extra_args(false)
          ->check(CLI::IsMember(std::vector<std::string>(stream_names.begin(), stream_names.end()))
                      .description(""));
  command.add_option("--count", asked.count, "Detach after so many of them")
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{1}, INT64_MAX).description(""));
  command.add_flag("--json", asked.as_json, "Print each as a line of JSON");
  command
      .add_option("--send", asked.command,
                  "Only steer the run: pause, resume, step, step=N, until=N, bound=N or save")
      ->type_name("COMMAND")
      ->excludes(events);
}

/// An option's callback runs before that of its command.
void add_plugin_option(CLI::App& command, registry& types) {
  const auto load_all = [&types](const std::vector<std::string>& libraries) {
    for (const std::string& library : libraries) {
      load_plugin(types, library);
    }
  };
  command
      .add_option_function<std::vector<std::string>>("--plugin", load_all,
                                                     "Add the types of a shared library")
      ->type_name("LIBRARY")
      ->allow_extra_args(false);
}

void add_apply_options(CLI::App& command, apply_request& asked) {
  command.add_option("CHECKPOINT", asked.checkpoint, "Of a trained map, classifier or memory")
      ->required()
      ->type_name("");
  command.add_option("DATA", asked.rows, "New rows, with or without labels")
      ->required()
      ->type_name("");
  add_set_option(command, asked.overrides, "data.missing=drop");
  command.add_flag("--json", asked.as_json, "Print the rows and their traffic as JSON");
  add_threads_option(command, asked.threads);
}

void add_worker_options(CLI::App& command, worker_request& asked) {
  command
      .add_option("--address", asked.address.host,
                  "Where to listen; by default 127.0.0.1. Others need TLS")
      ->type_name("HOST");
  command
      .add_option("--port", asked.address.port,
                  fmt::format("By default {}; 0 for any that is free", default_worker_port))
      ->type_name("N");
  const auto add_pem = [&](const char* name, std::filesystem::path& file, const char* help) {
    return add_path_option(command, name, file, help)
        ->check(CLI::Validator(CLI::ExistingFile).description(""));
  };
  CLI::Option* certificate =
      add_pem("--certificate", asked.tls.certificate, "For TLS: this worker's, in PEM");
  for (CLI::Option* other :
       {add_pem("--key", asked.tls.key, "Its private key"),
        add_pem("--authority", asked.tls.authority, "That signs the hosts' certificates")}) {
    certificate->needs(other->needs(certificate));
  }
  add_threads_option(command, asked.threads);
  command.add_flag("--once", asked.is_for_one_run,
                   "Serve one run quietly, however long it pauses, and end");
}

void add_machine_options(CLI::App& command, machine_request& asked) {
  constexpr std::int64_t packet_bytes_max = 10'000'000'000;
  CLI::Option* route =
      command.add_option("--route", asked.route_ends, "Give the route between two nodes")
          ->type_name("NODE")
          ->expected(2)
          ->allow_extra_args(false);
  CLI::Option* bytes =
      command
          .add_option("--bytes", asked.bytes,
                      "Send packets of this size, along the route or in the pattern")
          ->type_name("N")
          ->check(CLI::Range(std::int64_t{0}, packet_bytes_max).description(""));
  command
      .add_option("--pattern", asked.pattern,
                  fmt::format("One of {}", fmt::join(collective_names, ", ")))
      ->type_name("NAME")
      ->needs(bytes)
      ->excludes(route);
}

void add_sweep_options(CLI::App& command, sweep_request& how) {
  command
      .add_option("--vary", how.varied,
                  "A key and its values, such as run.bound=0,2,8 or seed=1..5")
      ->type_name("KEY=A,B")
      ->allow_extra_args(false);
  command.add_option("--show", how.shown, "Figures for the table and plots, such as traffic.hops")
      ->type_name("KEY,KEY")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_flag("--csv", how.as_csv, "Print every figure as CSV")->excludes("--json");
  add_threads_option(command, how.threads);
  command.add_option("--out", how.out, "Save sweep.csv, sweep.json and report.html in this folder")
      ->type_name("DIR");
}

/// In the quotes that a shell needs to give the same arguments again.
std::string as_command_line(std::span<char* const> arguments) {
  constexpr std::string_view plain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,:/@";
  std::string line = "ganglion";
  bool is_port = false;
  for (const std::string word : arguments.subspan(1)) {
    // The same run, without waiting for someone to watch it.
    if (std::exchange(is_port, word == "--listen") || word.starts_with("--listen") ||
        word == "--paused" || word == "--any-user") {
      continue;
    }
    line += !word.empty() && word.find_first_not_of(plain) == std::string::npos
                ? " " + word
                : " '" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
  }
  return line;
}

int dispatch(int argc, char** argv) {
  registry types = builtin_registry();
  CLI::App app("Runs neural networks as actors, on a parallel machine that you describe.",
               "ganglion");
  app.set_version_flag("--version", types.edition);
  app.footer(footer)->require_subcommand(0, 1);

  file_request file{.command = as_command_line(std::span(argv, argc))};
  run_request how;
  CLI::App* run = add_file_command(app, "run", "Run an experiment", file);
  add_run_options(*run, how);
  run->callback([&] { run_experiment(file, how, types); });

  add_file_command(app, "check", "Validate an experiment and give its size, without running it",
                   file)
      ->callback([&] { check_experiment(file, types); });

  machine_request asked;
  CLI::App* machine = add_file_command(app, "machine", "Describe a file's [machine]", file);
  add_machine_options(*machine, asked);
  machine->callback([&] { describe_machine(file, asked, types); });

  sweep_request points;
  CLI::App* sweep =
      add_file_command(app, "sweep", "Run every combination of some keys' values", file);
  add_sweep_options(*sweep, points);
  sweep->callback([&] { sweep_experiment(file, points, types); });

  apply_request new_rows;
  CLI::App* apply =
      app.add_subcommand("apply", "Put new rows through a trained model, and print CSV");
  add_apply_options(*apply->footer(""), new_rows);
  apply->callback([&] { apply_model(new_rows, types); });

  std::size_t shell_threads = core_count();
  CLI::App* shell =
      app.add_subcommand("shell", "Steer a run by hand, or by a script on standard input");
  shell->footer("")
      ->add_option("FILE", file.file, "An experiment or a NIL program to load")
      ->type_name("");
  add_set_option(*shell, file.overrides, "run.mode=serial");
  add_threads_option(*shell, shell_threads);
  shell->callback([&] { run_shell(file, shell_threads, types); });

  worker_request service;
  CLI::App* serve =
      app.add_subcommand("worker", "Run PEs for hosts that list it in [machine] workers");
  add_worker_options(*serve->footer(""), service);
  serve->callback([&] { serve_as_worker(service, types); });

  std::string name;
  CLI::App* list = app.add_subcommand("list", "List the registered types, or one type's keys");
  list->footer("")->add_option("NAME", name, "Of a model or any other type")->type_name("");
  list->callback([&] { list_types(name, types); });

  for (CLI::App* command : app.get_subcommands({})) {
    add_plugin_option(*command, types);
  }

  std::string language;
  CLI::App* translate =
      app.add_subcommand("translate", "Print a NIL file's functions as C++ or as UCL assembly");
  translate->footer("")
      ->add_option("FILE", name, "A NIL program, or functions alone")
      ->required()
      ->type_name("");
  translate->add_option("--to", language, "cpp or ucl")
      ->required()
      ->type_name("NAME")
      ->check(CLI::IsMember({"cpp", "ucl"}).description(""));
  translate->callback([&] { translate_program(name, language); });

  watch_request watched;
  CLI::App* watch = app.add_subcommand("watch", "Attach to a run, and print what it does");
  add_watch_options(*watch->footer(""), watched);
  watch->callback([&] { watch_run(watched); });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? done : bad_input;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return bad_input;
  }
  return done;
}

int fail(exit_status status, const char* message) {
  flush_output();
  std::fprintf(stderr, "ganglion: %s\n", message);
  return status;
}

int status_of_command(int argc, char** argv) {
  try {
    return dispatch(argc, argv);
  } catch (const input_error& error) {
    return fail(bad_input, error.what());
  } catch (const interrupted& error) {
    return fail(was_interrupted, error.what());
  } catch (const std::bad_alloc&) {
    return fail(run_failed, "out of memory");
  } catch (const std::exception& error) {
    return fail(run_failed, error.what());
  } catch (...) {
    return fail(run_failed, "a plug-in threw something that is no std::exception");
  }
}

}  // namespace
}  // namespace ganglion::frontend

int main(int argc, char** argv) try {
  using namespace ganglion::frontend;
  std::signal(SIGXFSZ, SIG_IGN);  // A write past the size limit then fails like any other.
  relay_termination();
  const int status = status_of_command(argc, argv);
  flush_output();
  return output_fault()
             ? fail(run_failed,
                    ("cannot write to standard output: " + output_fault().message()).c_str())
             : status;
} catch (const std::exception& error) {
  return ganglion::frontend::fail(ganglion::frontend::run_failed, error.what());
}
