#include "commands/commands.hpp"
#include "terminal/terminal.hpp"

namespace ganglion::frontend {

void describe_machine(const file_request& file, const machine_request& asked,
                      const registry& types) {
  const machine_survey found =
      survey_machine(read_untrusted_experiment(file, types, print_note), asked, types);
  print(file.as_json ? as_text(found.figures) : as_lines(found.facts));
}

}  // namespace ganglion::frontend
