#include "nil/host/host_interpreter.hpp"

#include <fmt/format.h>

#include "nil/host/saved_nets.hpp"
#include "nil/net/listing.hpp"

namespace ganglion::nil {

namespace {

link_id pop_link(operands& stack) {
  return id_at<link_id>(stack.pop_whole());
}

}  // namespace

host_interpreter::host_interpreter(const program& whole, live_nodes& nodes, step_driver pace,
                                   std::filesystem::path folder, std::uint64_t seed)
    : program_(&whole),
      nodes_(&nodes),
      steps_(pace),
      files_(std::move(folder)),
      random_(seed, "nil host") {}

void host_interpreter::run_program() {
  net().skip_to_bookmark();
  if (net().is_catching_up() && is_between_steps_) {
    net().pause();
  }
  runs_program_ = true;
  execute(program_->manipulation, start_);
}

void host_interpreter::run_commands(const code& commands) {
  runs_program_ = false;
  execute(commands, 0);
}

void host_interpreter::execute(const code& whole, std::size_t start) {
  variables_.resize(program_->variables.cells);
  builder_ = {};
  line_.clear();
  try {
    try {
      interpret(whole, start, variables_, stack_, *this);
    } catch (const run_error&) {
      nodes_->catch_up();  // A node may have failed before the host did.
      throw;
    }
    nodes_->catch_up();
  } catch (const out_of_steps&) {
    warnings_.emplace_back("run.steps has ended the program before its end");
  } catch (const run_error& error) {
    // A node in an endless loop gives up by failing.
    if (net().is_asked_to_stop()) {
      throw abandoned(error.what());
    }
    throw;
  }
  nodes_->states().flush();
}

void host_interpreter::mark(std::size_t start, bool is_between_steps) {
  if (runs_program_) {
    start_ = start;
    is_between_steps_ = is_between_steps;
  }
}

void host_interpreter::look_up(std::size_t next) {
  nodes_->catch_up();
  if (net().is_asked_to_stop()) {
    mark(next, true);
    nodes_->states().flush();
    net().pause();
  }
}

void host_interpreter::carry_out(const instruction& request, const code& whole, operands& stack) {
  if (request.verb != verb::link && request.verb != verb::input && request.verb != verb::run_net) {
    nodes_->catch_up();
  }
  if (request.verb <= verb::make_node) {
    if (const auto node = builder_.carry_out(request, whole, stack)) {
      nodes_->add(*node, *whole.origin);
    }
  } else if (request.verb <= verb::go) {
    steer(request, whole, stack);
  } else if (request.verb <= verb::end_line) {
    inspect(request, whole, stack);
  } else if (request.verb <= verb::remove) {
    edit(request, whole, stack);
  } else {
    use_file(request, stack);
  }
}

void host_interpreter::steer(const instruction& request, const code& whole, operands& stack) {
  switch (request.verb) {
    case verb::text:
      return stack.push(intern(whole.texts[request.a]));
    case verb::link: {
      std::array<std::int64_t, 2> subscripts{};
      for (std::size_t axis = request.b; axis-- > 0;) {
        subscripts.at(axis) = stack.pop_whole();
      }
      const std::string& name = whole.texts[request.a];
      netlist& list = nodes_->list();
      // The places of the shell's statements are not the program's.
      const link_id id =
          runs_program_ ? list.link_named_at(request.place, name, subscripts, request.b)
                        : list.link_named(link_name(name, std::span(subscripts).first(request.b)));
      return stack.push(static_cast<double>(index_of(id)));
    }
    case verb::link_value:
      return stack.push(nodes_->latest(pop_link(stack)).value);
    case verb::input:
      return input(request, whole, stack);
    case verb::get:
      mark(request.a, false);
      return stack.push(steps_.get(pop_link(stack)));
    case verb::run_net:
      mark(request.a, false);
      if (steps_.is_stopped) {
        warn(whole, request.place, "the net is stopped, so this runs nothing");
      }
      return steps_.run_net();
    default:
      steps_.is_stopped = request.verb == verb::stop;
  }
}

void host_interpreter::input(const instruction& request, const code& whole, operands& stack) {
  const auto value = static_cast<float>(stack.pop());
  const link_id id = pop_link(stack);
  nodes_->input(id, value);
  if (const link& wire = nodes_->list().at(id); wire.readers.empty()) {
    warn(whole, request.place, "no node reads the link " + wire.name);
  }
}

void host_interpreter::warn(const code& whole, offset place, const std::string& why) {
  if (!runs_program_ || warned_at_.insert(place).second) {
    const std::string message = whole.origin->message(place, why);
    if (const std::string line = message.substr(0, message.find('\n'));
        std::ranges::count(warnings_, line) == 0) {
      warnings_.push_back(line);
    }
  }
}

std::vector<std::uint32_t> host_interpreter::pop_nodes(const instruction& request,
                                                       operands& stack) {
  if (request.b != 0) {
    return {nodes_->node_numbered(stack.pop_whole())};
  }
  std::vector<std::uint32_t> all;
  for (std::uint32_t node = 0; node < nodes_->list().nodes().size(); ++node) {
    if (!nodes_->list().nodes()[node].is_removed) {
      all.push_back(node);
    }
  }
  return all;
}

void host_interpreter::read_status(std::uint32_t node) {
  for (const parameter& vector : nodes_->list().nodes()[node].type->parameters) {
    for (std::uint32_t cell = vector.cells.first; cell < vector.cells.first + vector.cells.size;
         ++cell) {
      statuses_[{node, cell}] = nodes_->value_in(node, cell);
    }
  }
}

void host_interpreter::inspect(const instruction& request, const code& whole, operands& stack) {
  const auto pop_element = [&] {
    const std::int64_t index = stack.pop_whole();
    const std::uint32_t node = nodes_->node_numbered(stack.pop_whole());
    return std::pair(node, nodes_->cell_of(node, whole.texts[request.a], index));
  };
  if (request.verb == verb::node_value) {
    const auto element = pop_element();
    const auto read = request.b != 0 ? statuses_.find(element) : statuses_.end();
    stack.push(read != statuses_.end() ? read->second
                                       : nodes_->value_in(element.first, element.second));
  } else if (request.verb == verb::set_node_value) {
    const double value = stack.pop();
    const auto [node, cell] = pop_element();
    nodes_->set_weight(node, cell, value);
  } else if (request.verb == verb::read_status) {
    std::ranges::for_each(pop_nodes(request, stack),
                          [&](std::uint32_t node) { read_status(node); });
  } else if (request.verb == verb::print_status) {
    for (const std::uint32_t node : pop_nodes(request, stack)) {
      for (std::string& line : describe_status(*nodes_, node)) {
        line_ = std::move(line);
        end_line();
      }
    }
  } else if (request.verb == verb::print) {
    print(static_cast<type>(request.a), stack.pop());
  } else {
    end_line();
  }
}

void host_interpreter::print(type kind, double value) {
  if (kind == type::real) {
    line_ += std::isnan(value)
                 ? "nan"
                 : fmt::format("{:.6f}", value);  // Its sign differs between machines.
  } else if (kind == type::integer) {
    line_ += std::to_string(static_cast<std::int64_t>(value));
  } else if (kind == type::character) {
    line_ += static_cast<char>(static_cast<std::int64_t>(value));
  } else {
    line_ += texts_.at(static_cast<std::size_t>(value));
  }
}

void host_interpreter::end_line() {
  net().say(line_);
  if (printed_.size() < lines_kept_max) {
    printed_.push_back(line_);
  }
  line_.clear();
}

void host_interpreter::edit(const instruction& request, const code& whole, operands& stack) {
  const auto index = request.verb == verb::join && request.b != 0 ? std::optional(stack.pop_whole())
                                                                  : std::nullopt;
  const std::uint32_t node = nodes_->node_numbered(stack.pop_whole());
  if (request.verb == verb::join) {
    nodes_->join(pop_link(stack), node, whole.texts[request.a], index);
  } else if (request.verb == verb::cut_at_reader) {
    nodes_->cut_at_reader(pop_link(stack), node);
  } else if (request.verb == verb::cut_at_writer) {
    nodes_->cut_at_writer(pop_link(stack), node);
  } else {
    nodes_->remove(node);
  }
}

void host_interpreter::use_file(const instruction& request, operands& stack) {
  const std::string name = texts_.at(stack.pop_whole());
  const auto kind = static_cast<type>(request.a);
  if (request.verb == verb::save) {
    if (auto note = save_net(*nodes_, *program_, files_.path_of(name))) {
      warnings_.push_back(std::move(*note));
    }
  } else if (request.verb == verb::load) {
    load_net(*nodes_, *program_, files_.path_of(name));
    statuses_.clear();
  } else if (request.verb == verb::is_at_end) {
    stack.push(files_.is_at_end(name) ? 1 : 0);
  } else if (kind == type::text) {
    stack.push(intern(files_.word(name)));
  } else {
    stack.push(kind == type::character ? files_.character(name)
                                       : files_.number(name, kind == type::integer));
  }
}

double host_interpreter::intern(const std::string& text) {
  for (std::size_t known = text_numbers_.size(); known < texts_.size(); ++known) {
    text_numbers_[texts_[known]] = known;
  }
  const auto [entry, is_new] = text_numbers_.try_emplace(text, texts_.size());
  if (is_new) {
    texts_.push_back(text);
  }
  return static_cast<double>(entry->second);
}

// It may be called while the program runs, so `variables_` must stay where it is.
void host_interpreter::remember(memo& notes) {
  remember_net(notes, *nodes_, *program_);
  files_.remember(notes);
  std::vector<double> variables = variables_;
  std::vector<std::array<double, 3>> statuses;
  statuses.reserve(statuses_.size());
  for (const auto& [element, value] : statuses_) {
    statuses.push_back(
        {static_cast<double>(element.first), static_cast<double>(element.second), value});
  }
  notes("nil.start", start_);
  notes("nil.is_between_steps", is_between_steps_);
  notes("nil.is_stopped", steps_.is_stopped);
  notes("nil.draws", draws_);
  notes("nil.variables", variables);
  notes("nil.texts", texts_);
  notes("nil.statuses", statuses);
  notes("nil.printed", printed_);
  notes("nil.warnings", warnings_);
  variables_.resize(std::max(variables_.size(), variables.size()));
  std::ranges::copy(variables, variables_.begin());
  for (const auto& [node, cell, value] : statuses) {
    statuses_[{node, cell}] = value;
  }
}

}  // namespace ganglion::nil
