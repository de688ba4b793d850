#include "nil/ucl/assembler.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include <ganglion/io/text.hpp>

namespace ganglion::nil::ucl {

namespace {

template <class Number>
std::optional<Number> try_number(std::string_view text) {
  Number value{};
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
  return fault == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

class assembler {
public:
  assembly assemble(std::string_view text) {
    for (std::size_t index = 0; index < register_names.size(); ++index) {
      made_.labels.emplace(register_names.at(index), memory_words + index);
    }
    for (const std::string_view line : words_of(text, "\n")) {
      for (const std::string_view statement : words_of(line.substr(0, line.find(';')), "|")) {
        read(words_of(statement));
      }
    }
    place_ = std::nullopt;
    add_literals();
    if (made_.size <= memory_words) {
      for (const pending_word& each : words_) {
        made_.image.words.at(each.address) =
            static_cast<word>((each.opcode << address_bits) + value_of(each.operand));
        made_.image.places.at(each.address) = each.place;
      }
    }
    return std::move(made_);
  }

private:
  struct pending_word {
    std::size_t address;
    std::int64_t opcode;
    std::string operand;
    std::optional<offset> place;
  };

  void add(std::string operand, opcode what = {}) {
    words_.push_back({made_.size++, static_cast<std::int64_t>(what), std::move(operand), place_});
  }

  void read(std::span<const std::string_view> words) {
    if (!words.empty() && words[0].ends_with(':')) {
      if (!made_.labels.emplace(words[0].substr(0, words[0].size() - 1), made_.size).second) {
        throw std::logic_error("the assembly repeats the label " + std::string(words[0]));
      }
      words = words.subspan(1);
    }
    if (words.empty()) {
      return;
    }
    const std::string operand(words.back());
    const auto* const known = std::ranges::find(mnemonics, words[0]);
    if (words[0] == ".at") {
      place_ = try_number<offset>(operand);
    } else if (words[0] == ".space") {
      made_.size += value_of(operand);
    } else if (words[0] == ".word") {
      add(operand);
    } else if (known != mnemonics.end()) {
      add(operand, static_cast<opcode>(known - mnemonics.begin()));
    } else {
      add("=" + operand, opcode::load);
      add(std::string(words[0]), opcode::call);
    }
  }

  /// Each is its own label. The list grows on the way, since the address of a real is a literal
  /// too.
  void add_literals() {
    for (std::size_t done = 0; done < words_.size();) {
      const std::string literal = words_[done++].operand;
      if ((literal[0] != '=' && literal[0] != '#') ||
          !made_.labels.emplace(literal, made_.size).second) {
        continue;
      }
      if (literal[0] == '=') {
        add(literal.substr(1));
      } else {
        const real value = real::nearest_to(try_number<double>(literal.substr(1)).value());
        add(std::to_string(value.mantissa));
        add(std::to_string(value.exponent));
      }
    }
  }

  std::int64_t value_of(std::string_view operand) const {
    if (const auto label = made_.labels.find(operand); label != made_.labels.end()) {
      return static_cast<std::int64_t>(label->second);
    }
    if (const auto number = try_number<std::int64_t>(operand)) {
      return *number;
    }
    const std::size_t sign = operand.find_first_of("+-");
    if (sign == std::string_view::npos) {
      throw std::logic_error("the assembly lacks the label " + std::string(operand));
    }
    return value_of(operand.substr(0, sign)) +
           (operand[sign] == '+' ? 1 : -1) * value_of(operand.substr(sign + 1));
  }

  assembly made_;
  std::vector<pending_word> words_;
  std::optional<offset> place_;
};

}  // namespace

assembly assemble(std::string_view text) {
  return assembler().assemble(text);
}

}  // namespace ganglion::nil::ucl
