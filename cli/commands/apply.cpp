#include <fmt/format.h>

#include <ganglion/experiment.hpp>
#include <ganglion/io/dialect.hpp>

#include "commands/commands.hpp"
#include "commands/stop_signals.hpp"
#include "input/overrides.hpp"
#include "output/csv.hpp"
#include "output/terminal.hpp"

namespace ganglion::cli {

namespace {

/// The keys that say how to read the new rows, and how to run them. Others made the net what it is.
void require_changeable(const setting& value) {
  constexpr std::array changeable{
      "run",          "machine",        "data.encoding", "data.separator",
      "data.decimal", "data.thousands", "data.header",   "data.skip",
      "data.comment", "data.format",    "data.strict",   "data.missing"};
  const auto covers = [&](std::string_view key) {
    return (value.origin().key + ".").starts_with(std::string(key) + ".");
  };
  if (std::ranges::none_of(changeable, covers)) {
    value.refuse(
        "training has fixed this; apply takes [run], [machine], and from [data] missing and the "
        "keys that say how a file is written");
  }
}

setting with_new_rows(setting settings, const std::string& file) {
  if (const setting* data = settings.find("data")) {
    setting table = *data;
    if (const setting* train = data->find("train"); train != nullptr && has_path(*train)) {
      for (const setting& key : train->as_table()) {
        table.set(key.name(), key);
      }
      table.erase("path");
    }
    // With no origin, its path starts here, and messages name no key.
    table.set("test", file).set_origin({});
    // These told of the training file's top. If the new one's differed, rows would vanish unseen.
    table.erase("skip");
    table.erase("header");
    settings.set("data", std::move(table));
  }
  return settings;
}

}  // namespace

void apply_model(const apply_request& asked, const registry& types) {
  checkpoint trained = read_checkpoint(asked.checkpoint);
  setting settings = with_new_rows(trained.experiment, asked.rows);
  const std::vector<setting> overrides = parse_overrides({.overrides = asked.overrides});
  std::ranges::for_each(overrides, require_changeable);
  apply_overrides(settings, overrides, types);

  experiment trial(std::move(settings), types, asked.threads, trained);
  const bool has_ended = !trained.place;
  const std::uint64_t steps = trained.net.steps;
  const std::function<bool()> is_asked_to_stop = catch_stop_signals();
  const named_table answers =
      trial.apply(std::move(trained), {.threads = asked.threads, .should_stop = is_asked_to_stop});
  if (!has_ended) {
    print_notes({fmt::format("{} was saved after step {}, before its run had ended",
                             asked.checkpoint, steps)});
  }
  print_notes(trial.notes());
  print(as_csv(answers));
  if (is_asked_to_stop()) {
    throw interrupted("asked to stop as the last rows went through; the answers are whole");
  }
}

}  // namespace ganglion::cli
