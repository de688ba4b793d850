#include "nil/native/cpp_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "nil/code/maths_functions.hpp"

namespace ganglion::nil {

namespace {

/// How tightly an expression holds together.
enum class binding { logic, relation, sum, product, value };

struct expression {
  std::string text;
  nil::binding binding = binding::value;
  bool draws = false;

  std::string within(nil::binding least) && {
    return binding >= least ? std::move(text) : "(" + text + ")";
  }
};

class cpp_process_writer {
public:
  cpp_process_writer(const form::function& whole, const form::process& code)
      : whole_(&whole), results_(code.slots) {
    for (const form::operation& next : code.operations) {
      write(next);
    }
  }

  std::string text(std::size_t number) const {
    std::string handles;
    std::string locals;
    for (const std::size_t index : handles_) {
      const form::variable& owner = whole_->variables[index];
      handles +=
          fmt::format("  const auto {}_of = parts.{};\n", handle_name(index), handle_source(owner));
      // Found before any branch, so that the loop can become vector instructions.
      locals +=
          fmt::format("    auto&& {0} = {0}_of[u];  // {1}\n", handle_name(index), owner.name);
    }
    for (const std::size_t index : cells_) {
      locals += declare_cell(index);
    }
    return fmt::format(
        "unit_loop process_{}(const unit_parts& parts) {{\n{}"
        "  return parts.loop([=, &parts](unit u) {{\n{}{}{}{}  }});\n}}\n\n",
        number, handles, locals, draws_ ? "    std::uint32_t draws = 0;\n" : "",
        loops_ ? "    std::uint64_t rounds = 0;\n" : "", body_);
  }

private:
  using action = form::action;

  std::string handle_name(std::size_t index) const {
    constexpr std::array stems{"in", "weight", "out", "", "", "spikes"};
    const form::variable& owner = whole_->variables[index];
    return fmt::format("{}{}", stems.at(static_cast<std::size_t>(owner.role)),
                       owner.column.value() + 1);
  }

  std::string handle_source(const form::variable& owner) const {
    const bool spikes = whole_->carrier == form::carrier::neuron;
    const char* list = spikes && owner.role == role::output ? "variables" : "outputs";
    if (owner.role == role::input) {
      list = spikes ? "spike_inputs" : "sites";
    }
    return fmt::format("{}[{}]", owner.role == role::weight ? "weights" : list,
                       owner.column.value());
  }

  std::string declare_cell(std::size_t index) const {
    const form::variable& owner = whole_->variables[index];
    const char* const type = owner.type == form::number_type::real ? "float" : "std::int32_t";
    if (owner.temporary) {
      return fmt::format("    {} v{} = 0;  // {}\n", type, index + 1, owner.name);
    }
    std::string more;
    if (owner.column) {
      more = fmt::format(
          fmt::runtime(owner.role == role::input ? ", parts.column_of({}_of, u)" : ", &{}"),
          handle_name(index));
    } else if (const std::size_t distance = whole_->flag_distance(owner); distance > 0) {
      more = fmt::format(", nullptr, {}", distance);
    }
    return fmt::format("    const cell<{}> v{}{{&parts.memory[u][{}]{}}};  // {}\n", type,
                       index + 1, owner.first, more, owner.name);
  }

  /// Reads an element, or with a `value` assigns it.
  std::string reach(std::size_t variable, const std::string& index,
                    const std::optional<std::string>& value = {}) {
    const form::variable& owner = whole_->variables[variable];
    if (owner.column) {
      handles_.insert(variable);
    }
    if (owner.column && index == "1") {
      return fmt::format("{}{}", handle_name(variable), value ? " = " + *value : "");
    }
    cells_.insert(variable);
    if (owner.temporary) {
      return fmt::format("v{}{}", variable + 1, value ? " = " + *value : "");
    }
    return fmt::format("v{}{}.{}", variable + 1, owner.is_array ? "[" + index + "]" : "",
                       value ? "set(" + *value + ")" : "get()");
  }

  expression take(const form::operand& value) {
    if (value.is == form::operand::kind::result) {
      return std::move(results_[value.at]);
    }
    if (value.is == form::operand::kind::element) {
      return {reach(value.at, std::to_string(value.index))};
    }
    return {value.is_real() ? fmt::format("{:#}F", static_cast<float>(value.number))
                            : fmt::format("{:.0f}", value.number),
            std::signbit(value.number) ? binding::product : binding::value};
  }

  static expression join(std::vector<expression>& sides, std::string_view sign, binding level) {
    // Sums and products lean left. Any other chain is bracketed, for the reader.
    const auto tighter = static_cast<binding>(static_cast<int>(level) + 1);
    std::string text = std::move(sides[0]).within(level >= binding::sum ? level : tighter);
    text += fmt::format(" {} {}", sign, std::move(sides[1]).within(tighter));
    return {std::move(text), level};
  }

  static void widen(expression& side) { side = {"double(" + side.text + ")"}; }

  static std::string listed(const std::vector<expression>& sides) {
    std::string text;
    for (const expression& side : sides) {
      text += (text.empty() ? "" : ", ") + side.text;
    }
    return text;
  }

  static expression narrowed(const form::operation& next, const std::string& number) {
    return {next.result.is_real() ? fmt::format("float({})", number)
                                  : fmt::format("whole({}, {})", number, next.place)};
  }

  static expression arithmetic(const form::operation& next, std::vector<expression>& sides) {
    const auto position =
        static_cast<std::size_t>(next.what) - static_cast<std::size_t>(action::add);
    if (!next.result.is_real() && next.what == action::divide) {
      return {fmt::format("quotient({}, {})", listed(sides), next.place)};
    }
    if (!next.result.is_real()) {
      widen(sides[0]);
    }
    expression joined = join(sides, std::string_view("+-*/").substr(position, 1),
                             position < 2 ? binding::sum : binding::product);
    return next.result.is_real() ? joined : narrowed(next, joined.text);
  }

  static expression comparison(const form::operation& next, std::vector<expression>& sides) {
    constexpr std::array signs{"<", "<=", ">", ">=", "==", "!="};
    if (next.operands[0].type != next.operands[1].type) {
      widen(sides[0]);
    }
    return join(
        sides,
        signs.at(static_cast<std::size_t>(next.what) - static_cast<std::size_t>(action::less)),
        binding::relation);
  }

  static std::string index_of(const form::operation& next, const std::vector<expression>& sides) {
    return sides.size() == (next.what == action::load ? 1 : 2)
               ? sides[0].text
               : fmt::format("within({}, {}, {})", sides[0].text, sides.back().text, next.place);
  }

  expression express(const form::operation& next, std::vector<expression>& sides) {
    switch (next.what) {
      case action::load:
        return {reach(next.subject, index_of(next, sides))};
      case action::store:
        return {reach(next.subject, index_of(next, sides), sides[1].text)};
      case action::convert:
        return narrowed(next, sides[0].text);
      case action::negate:
        return next.result.is_real()
                   ? expression{fmt::format("-{}", std::move(sides[0]).within(binding::value)),
                                binding::product}
                   : narrowed(next, "-double(" + sides[0].text + ")");
      case action::call:
        return narrowed(next, fmt::format("functions::{}({})",
                                          maths_functions.at(next.subject).name, listed(sides)));
      case action::chance:
        draws_ = true;
        return {fmt::format("parts.chance({}, u, draws)", listed(sides)), binding::value, true};
      case action::flatten:
        return {fmt::format("flatten({}, {})", listed(sides), next.place)};
      case action::both:
        return join(sides, "&&", binding::logic);
      case action::either:
        return join(sides, "||", binding::logic);
      default:
        return next.what >= action::less ? comparison(next, sides) : arithmetic(next, sides);
    }
  }

  expression evaluate(const form::operation& next) {
    std::vector<expression> sides;
    sides.reserve(next.operands.size());
    for (const form::operand& value : next.operands) {
      sides.push_back(take(value));
    }
    // C++ leaves the order of operands open, and that of two draws matters. Only the first two
    // operands can draw.
    const auto drawing = std::ranges::count_if(sides, &expression::draws);
    std::optional<std::string> first;
    if (drawing > 1 && next.what < action::when) {
      first = std::exchange(sides[0], {"first"}).text;
    }
    expression made = express(next, sides);
    if (first) {
      made = {fmt::format("[&, first = {}] {{ return {}; }}()", *first, made.text)};
    }
    made.draws |= drawing > 0;
    return made;
  }

  void line(std::string_view text, int deeper = 0) {
    depth_ -= text.starts_with('}') ? 1 : 0;
    body_ += fmt::format("{:{}}{}\n", "", 2 * std::min(depth_, 20), text);
    depth_ += deeper;
  }

  void write(const form::operation& next) {
    switch (next.what) {
      case action::store:
        return line(evaluate(next).text + ";");
      case action::when:
        return line(fmt::format("if ({}) {{", take(next.operands[0]).text), 1);
      case action::otherwise:
        return line("} else {", 1);
      case action::leave_unless:
        return line(fmt::format("while ({}) {{", take(next.operands[0]).text), 1);
      case action::again:
        loops_ = true;
        line(fmt::format("parts.go_round(rounds, 1, {});", next.place));
        [[fallthrough]];
      case action::end:
        return line("}");
      case action::repeat:
      case action::and_then:
      case action::or_else:
        return;
      default:
        results_[next.result.at] = evaluate(next);
    }
  }

  const form::function* whole_;
  std::vector<expression> results_;  ///< By slot.
  std::set<std::size_t> handles_;    ///< The variables that are reached by one.
  std::set<std::size_t> cells_;
  std::string body_;
  int depth_ = 2;
  bool draws_ = false;
  bool loops_ = false;
};

}  // namespace

std::string exported_name(std::size_t number) {
  return fmt::format("ganglion_nil_function_{}", number);
}

std::string write_cpp(std::span<const form::function> functions) {
  std::string text =
      "// Translated from NIL. The last argument of a check is its place in the program's text.\n\n"
      "#include <ganglion/nil_unit.hpp>\n\nusing namespace ganglion;\nusing namespace "
      "ganglion::nil;\n";
  for (std::size_t number = 1; number <= functions.size(); ++number) {
    const form::function& each = functions[number - 1];
    std::vector<std::string> makers;
    text += fmt::format("\n// {}\nnamespace function_{} {{\n\n", each.name, number);
    for (const form::process& code : each.processes) {
      makers.push_back(fmt::format("process_{}", makers.size() + 1));
      text += "static " + cpp_process_writer(each, code).text(makers.size());
    }
    text += fmt::format("extern \"C\" const process_maker {}[]{{{}}};\n\n}}\n",
                        exported_name(number), fmt::join(makers, ", "));
  }
  return text;
}

}  // namespace ganglion::nil
