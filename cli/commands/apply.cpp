#include "commands/commands.hpp"
#include "commands/stop_signals.hpp"
#include "jobs/applying.hpp"
#include "output/csv.hpp"
#include "output/traffic.hpp"
#include "terminal/terminal.hpp"

namespace ganglion::frontend {

void apply_model(const apply_request& asked, const registry& types) {
  const std::function<bool()> is_asked_to_stop = catch_stop_signals();
  const applied_rows found = apply_checkpoint(
      asked.checkpoint, asked.rows, parse_overrides({.overrides = asked.overrides}), types,
      {.threads = asked.threads, .should_stop = is_asked_to_stop});
  print_notes(found.notes);
  print(asked.as_json ? as_text({{"rows", table_json(found.answers)},
                                 {"traffic", traffic_json(found.traffic)}})
                      : as_csv(found.answers));
  if (is_asked_to_stop()) {
    throw interrupted("asked to stop as the last rows went through; the answers are whole");
  }
}

}  // namespace ganglion::frontend
