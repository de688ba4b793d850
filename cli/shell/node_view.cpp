#include "shell/node_view.hpp"

#include <fmt/format.h>

#include "shell/text_map.hpp"
#include "terminal/terminal.hpp"

namespace ganglion::frontend {

namespace {

/// Most commands are a statement of NIL in other words.
class node_view final : public view {
public:
  node_view(host& net, nil_program& program) : net_(&net), program_(&program) {}

  void show(arguments& words) override {
    if (words.left() == 0 || words.accept("net")) {
      words.finish();
      for (const std::string& line : program_->list_nodes(net_)) {
        print(line + "\n");
      }
      return;
    }
    for (const char* kind : {"layer", "unit", "node"}) {
      if (words.left() > 1) {
        words.accept(kind);
      }
    }
    for (const std::size_t node : take_last_nodes(words)) {
      run(fmt::format("output readst nde[{}]", node));
    }
  }

  void draw(arguments& words) override {
    std::vector<float> values;
    for (const std::size_t node : take_last_nodes(words)) {
      values.push_back(program_->first_output(*net_, node));
    }
    print(draw_as_text(values, 0));
  }

  void set(arguments& words) override {
    const std::string target = words.word("a link, or a weight such as nde[3].w[1]");
    const float value = words.real("a number");
    words.finish();
    run(fmt::format("{} {} = {:#}", target.starts_with("nde[") ? "ldconst" : "input", target,
                    value));
  }

  void clamp(arguments& words) override { set_clamps(words, true); }
  void release(arguments& words) override { set_clamps(words, false); }

  void connect(arguments& words) override {
    const std::string link = words.word("a link");
    const std::string vector = words.word("a node's input vector, such as nde[4].x");
    words.finish();
    run(fmt::format("join {}({})", link, vector));
  }

  void disconnect(arguments& words) override {
    const std::string link = words.word("a link");
    for (const std::size_t node : take_last_nodes(words)) {
      run(fmt::format("delete {}(,nde[{}])", link, node));
    }
  }

  void tell_if_connected(arguments& words) override {
    const std::vector<std::size_t> writers = take_nodes(words);
    const std::vector<std::size_t> readers = take_last_nodes(words);
    std::size_t joined = 0;
    for (const std::size_t writer : writers) {
      joined += std::ranges::count_if(readers, [&](std::size_t reader) {
        return program_->is_connected(*net_, writer, reader);
      });
    }
    print_joined(joined, writers.size() * readers.size());
  }

  void reset() override { program_->reset(*net_); }
  void shake(float temperature) override { program_->shake(*net_, temperature); }

private:
  void run(const std::string& statement) { print_notes(program_->execute(*net_, "", statement)); }

  /// From "nde[3]", "3" or a function's name.
  std::vector<std::size_t> take_nodes(arguments& words) {
    std::string text = words.word("a node such as nde[3], or a function");
    if (text.starts_with("nde[") && text.ends_with(']')) {
      text = text.substr(4, text.size() - 5);
    } else if (std::isdigit(static_cast<unsigned char>(text.front())) == 0) {
      return program_->nodes_of(text);
    }
    return {read_count(text, "a node's number")};
  }

  std::vector<std::size_t> take_last_nodes(arguments& words) {
    std::vector<std::size_t> nodes = take_nodes(words);
    words.finish();
    return nodes;
  }

  void set_clamps(arguments& words, bool is_clamped) {
    for (const std::size_t node : take_last_nodes(words)) {
      program_->set_clamp(*net_, node, is_clamped);
    }
  }

  host* net_;
  nil_program* program_;
};

}  // namespace

std::unique_ptr<view> view_nodes(host& net, nil_program& program) {
  return std::make_unique<node_view>(net, program);
}

void run_statements(host& net, nil_program& program, const std::string& statements) {
  print_notes(program.execute(net, "command", statements));
}

}  // namespace ganglion::frontend
