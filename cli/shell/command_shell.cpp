#include "shell/command_shell.hpp"

#include <sstream>

#include <fmt/format.h>
#include <boost/algorithm/string/predicate.hpp>

#include <ganglion/detail/wording.hpp>

#include "shell/node_view.hpp"

namespace ganglion::frontend {

namespace {

constexpr std::uint64_t fixpoint_steps = 10'000;

constexpr auto closing_help = R"(
UNITS are a layer, cells[3], cells[2:5], worm[AVAL, 7] or a unit's id. Put a name that has a blank in "quotes".
In a NIL program a function stands for a layer, and nde[3] for a unit. There you may also type:
  set LINK VALUE, set nde[3].w[1] VALUE, connect LINK nde[4].x, disconnect LINK nde[4]
  any statements of the manipulation part, such as: input a = 1.0; run_net; output b;
)";

/// The last word of a command.
std::optional<std::uint64_t> take_steps(arguments& words) {
  const auto steps = words.count_if_any("a number of steps");
  words.finish();
  return steps;
}

}  // namespace

std::span<const command_shell::command> command_shell::commands() {
  static constexpr std::array all{
      command{"load", "[FILE [KEY=VALUE...]]",
              "Build an experiment or a NIL program, or the last one anew. Any other file is a "
              "checkpoint of it",
              [](command_shell& shell, arguments& words) { shell.load(words); }},
      command{"save", "FILE", "Write a checkpoint",
              [](command_shell& shell, arguments& words) {
                const std::string file = words.word("a file's name");
                words.finish();
                shell.bench().save(file);
              }},
      command{"run", "[STEPS]",
              "Go on with the model's run, by default to its end. Ctrl-C pauses it",
              [](command_shell& shell, arguments& words) {
                const auto steps = take_steps(words);
                shell.is_going_ = false;
                shell.bench().run(steps);
              }},
      command{"go", "", "The same in the background, while you look and change",
              [](command_shell& shell, arguments& words) {
                words.finish();
                shell.bench();
                shell.is_going_ = true;
              }},
      command{"stop", "", "Pause that",
              [](command_shell& shell, arguments& words) {
                words.finish();
                shell.is_going_ = false;
                shell.bench().print_place();
              }},
      command{"step", "[STEPS]",
              "One step of the run if it is under way, and else of the net by itself",
              [](command_shell& shell, arguments& words) {
                shell.bench().step(take_steps(words).value_or(1));
              }},
      command{"micro-step", "[TURNS]", "Give the next unit its turn",
              [](command_shell& shell, arguments& words) {
                shell.bench().micro_step(take_steps(words).value_or(1));
              }},
      command{"to", "fixpoint [STEPS]",
              "Step the net by itself until it rests or cycles, for up to 10,000 steps",
              [](command_shell& shell, arguments& words) {
                if (!words.accept("fixpoint")) {
                  throw input_error("the command is `to fixpoint`");
                }
                shell.bench().to_fixpoint(take_steps(words).value_or(fixpoint_steps));
              }},
      command{"bound", "[UPDATES]",
              "Show or change how far units may run ahead, in the bounded mode",
              [](command_shell& shell, arguments& words) {
                const auto bound = words.count_if_any("a number of updates");
                words.finish();
                shell.bench().bound(bound);
              }},
      command{"reset", "", "Bring back the first state. Weights and edits stay",
              [](command_shell& shell, arguments& words) {
                words.finish();
                shell.view_to_change().reset();
              }},
      command{"shake", "[TEMPERATURE]", "Disturb the outputs, by default with 1",
              [](command_shell& shell, arguments& words) {
                const float temperature = words.left() > 0 ? words.real("a temperature") : 1;
                words.finish();
                shell.view_to_change().shake(temperature);
              }},
      command{"show", "[net | layer NAME | unit UNITS]",
              "List the layers, summarise one, or give a unit's fields, sites and weights",
              [](command_shell& shell, arguments& words) { shell.bench().view().show(words); }},
      command{"draw", "LAYER [FIELD [LANE]]", "Draw a layer's outputs as a map",
              [](command_shell& shell, arguments& words) { shell.bench().view().draw(words); }},
      command{"set", "UNITS [FIELD] VALUE", "Change an output or another field",
              [](command_shell& shell, arguments& words) { shell.view_to_change().set(words); }},
      command{"clamp", "UNITS [VALUE]", "Freeze units",
              [](command_shell& shell, arguments& words) { shell.view_to_change().clamp(words); }},
      command{
          "release", "UNITS", "Let them fire again",
          [](command_shell& shell, arguments& words) { shell.view_to_change().release(words); }},
      command{
          "connect", "FROM TO [WEIGHT [SITE]]",
          "Connect each pair, in place of any connection that it has",
          [](command_shell& shell, arguments& words) { shell.view_to_change().connect(words); }},
      command{
          "disconnect", "FROM TO [SITE]", "Remove the connection of each pair",
          [](command_shell& shell, arguments& words) { shell.view_to_change().disconnect(words); }},
      command{"connected", "FROM TO", "Say whether a pair is connected, or how many are",
              [](command_shell& shell, arguments& words) {
                shell.bench().view().tell_if_connected(words);
              }},
      command{"help", "[COMMAND]", "Print this",
              [](command_shell&, arguments& words) { help(words); }},
      command{"quit", "", "Leave, as Ctrl-D does",
              [](command_shell& shell, arguments&) { shell.has_quit_ = true; }}};
  return all;
}

workbench& command_shell::bench() {
  if (!bench_) {
    throw input_error("nothing is loaded; start with `load FILE`");
  }
  return *bench_;
}

view& command_shell::view_to_change() {
  bench().note_change();
  return bench().view();
}

// In TOML, a line that starts with a word has an equals sign after it.
bool command_shell::is_script(const std::string& file) {
  std::istringstream lines(boost::iends_with(file, ".nil") ||
                                   !std::filesystem::is_regular_file(file)
                               ? ""
                               : read_small_file(file));
  for (std::string line; std::getline(lines, line);) {
    std::string first;
    std::string second;
    std::istringstream(line) >> first >> second;
    if (!first.empty() && !first.starts_with('#')) {
      return std::ranges::count(commands(), first, &command::name) > 0 && !second.starts_with('=');
    }
  }
  return false;
}

void command_shell::replace_bench(const file_request& file,
                                  const std::optional<std::filesystem::path>& saved) {
  auto next = std::make_unique<workbench>(file, *types_, options_, saved);
  bench_ = std::move(next);  // The old one's observers must let go of their files first.
  bench_->begin();
}

void command_shell::open(const file_request& file) {
  is_going_ = false;
  if (is_script(file.file)) {
    throw input_error(
        fmt::format("{0} is a script, and no experiment; give it on standard input, as in "
                    "`ganglion shell EXPERIMENT < {0}`",
                    file.file));
  }
  replace_bench(file, std::nullopt);
}

void command_shell::load(arguments& words) {
  file_request file = words.left() > 0 ? file_request{words.word("a file")} : bench().file();
  if (!bench_ || file.file == bench_->file().file || boost::iends_with(file.file, ".toml") ||
      boost::iends_with(file.file, ".nil")) {
    while (words.left() > 0) {
      file.overrides.push_back(words.word("KEY=VALUE"));
    }
    return open(file);
  }
  words.finish();
  is_going_ = false;
  // NIL's own `save` keeps the net alone, with no place in a run.
  if (nil_program* program = bench_->program();
      program != nullptr && !read_checkpoint(file.file).files_hash) {
    return program->load(bench_->net(), file.file);
  }
  replace_bench(bench_->file(), file.file);
}

void command_shell::help(arguments& words) {
  const std::string wanted = words.peek();
  std::vector<std::vector<std::string>> rows;
  for (const command& each : commands()) {
    if (wanted.empty() || wanted == each.name) {
      rows.push_back({fmt::format("{} {}", each.name, each.usage), std::string(each.summary)});
    }
  }
  if (rows.empty()) {
    throw input_error("there is no command " + excerpt(wanted));
  }
  print_columns(rows);
  print(wanted.empty() ? closing_help : "");
}

void command_shell::carry_out(const std::string& line) {
  arguments words(line);
  std::string name = words.word("a command");
  name = name == "exit" ? "quit" : name;
  const auto found = std::ranges::find(commands(), name, &command::name);
  const bool may_be_statement =
      words.left() > 0 || name == "run_net" || name.find(":=") != std::string::npos;
  const bool is_statement = (found == commands().end() && may_be_statement) ||
                            line.find(';') != std::string::npos || words.peek().starts_with(":=");
  if (is_statement && bench_ && bench_->program() != nullptr) {
    return run_statements(bench_->net(), *bench_->program(), line);
  }
  if (found == commands().end()) {
    std::vector<std::string> names;
    for (const command& each : commands()) {
      names.emplace_back(each.name);
    }
    throw input_error(
        fmt::format("there is no command {}; {}", excerpt(name), suggest(name, names)));
  }
  if (std::ranges::count(line, '"') % 2 != 0) {
    throw input_error("a double quote is not closed");
  }
  found->action(*this, words);
}

// A run in the background pauses for each command, so the net has one user at a time.
bool command_shell::obey(const std::string& line) {
  const std::size_t first = line.find_first_not_of(" \t");
  is_going_ = bench_ && bench_->halt();
  const auto go_on = [&] {
    if (std::exchange(is_going_, false) && !has_quit_) {
      bench_->go();
    }
  };
  try {
    if (first != std::string::npos && line[first] != '#') {
      carry_out(line);
    }
  } catch (const input_error&) {
    go_on();
    throw;
  }
  go_on();
  return !has_quit_;
}

void command_shell::finish() {
  if (bench_) {
    bench_->halt();
    bench_->close_observers();
  }
}

}  // namespace ganglion::frontend
