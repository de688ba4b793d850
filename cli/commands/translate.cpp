#include <ganglion/nil.hpp>

#include "commands/commands.hpp"
#include "terminal/terminal.hpp"

namespace ganglion::frontend {

void translate_program(const std::string& file, const std::string& language) {
  const setting path(file);
  print(translate_nil(file, path.file_contents(),
                      language == "ucl" ? nil_translation::ucl : nil_translation::cpp));
}

}  // namespace ganglion::frontend
