#include "shell/line_editor.hpp"

#include <histedit.h>

#include <cerrno>
#include <clocale>
#include <cstdlib>

namespace ganglion::frontend {

namespace {

constexpr int history_lines_max = 1000;

const char* prompt(EditLine* /*editor*/) {
  return "ganglion> ";
}

}  // namespace

struct line_editor::state {
  std::unique_ptr<History, void (*)(History*)> lines{history_init(), history_end};
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor{el_init("ganglion", stdin, stdout, stderr),
                                                        el_end};
  HistEvent event{};
  std::string file;
};

line_editor::line_editor() {
  std::setlocale(LC_CTYPE, "");  // So that names may have any letters.
  state_ = std::make_unique<state>();
  history(state_->lines.get(), &state_->event, H_SETSIZE, history_lines_max);
  history(state_->lines.get(), &state_->event, H_SETUNIQUE, 1);
  if (const char* home = std::getenv("HOME")) {
    state_->file = std::string(home) + "/.ganglion_history";
    history(state_->lines.get(), &state_->event, H_LOAD, state_->file.c_str());
  }
  el_set(state_->editor.get(), EL_EDITOR, "emacs");
  el_set(state_->editor.get(), EL_PROMPT, prompt);
  el_set(state_->editor.get(), EL_HIST, history, state_->lines.get());
  el_set(state_->editor.get(), EL_SIGNAL, 1);
  el_source(state_->editor.get(), nullptr);
}

line_editor::~line_editor() = default;

std::optional<std::string> line_editor::read() {
  int length = 0;
  const char* typed = el_gets(state_->editor.get(), &length);
  if (typed == nullptr) {
    const bool was_interrupted = length < 0 && errno == EINTR;
    std::putchar('\n');
    return was_interrupted ? std::optional("") : std::nullopt;
  }
  std::string line(typed);
  line.erase(line.find_last_not_of(" \t\r\n") + 1);
  if (!line.empty()) {
    history(state_->lines.get(), &state_->event, H_ENTER, line.c_str());
    history(state_->lines.get(), &state_->event, H_SAVE, state_->file.c_str());
  }
  return line;
}

}  // namespace ganglion::frontend
