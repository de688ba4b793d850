#pragma once

// An emulator of the UCL neurocomputer's processor element. docs/nil-targets.md says which parts
// are Bavan's and which are ours.

#include <array>
#include <cstdint>
#include <string_view>

#include <ganglion/nil_unit.hpp>

namespace ganglion::nil::ucl {

constexpr std::size_t memory_words = 1024;
constexpr unsigned address_bits = 12;

using word = std::int16_t;

enum class opcode : std::uint8_t {
  load,
  store,
  add,
  sub,
  mult,
  bit_and,
  bit_xor,
  div,
  shift,
  loadi,
  storei,
  jump,
  jumpz,
  jumpn,
  call,
  jumpi,
};
constexpr std::array<std::string_view, 16> mnemonics{
    "load",  "store", "add",    "sub",  "mult",  "and",   "xor",  "div",
    "shift", "loadi", "storei", "jump", "jumpz", "jumpn", "call", "jumpi"};

/// They lie above the memory.
enum class mapped : std::uint16_t {
  point = memory_words,  ///< `mult` shifts its product right, and `div` its dividend left, so far.
  channel,               ///< Of the packet that has interrupted.
  mantissa,              ///< Of a packet's value, coming or going.
  exponent,
  send,    ///< Storing a channel here sends a packet.
  random,  ///< Reads as a draw of 14 bits.
  fault,   ///< Storing a `trap` here ends the run.
  wait,    ///< Storing here leaves the PE idle.
};
constexpr std::array<std::string_view, 8> register_names{"point", "channel", "mantissa", "exponent",
                                                         "send",  "random",  "fault",    "wait"};

enum class trap : std::uint8_t { overflow, by_zero, bad_index, too_large, no_number };

/// mantissa * 2 ^ (exponent - 14), with a mantissa of 0 or of a size from 2^13 up to 2^14.
struct real {
  static constexpr int bits = 14;
  static constexpr word exponent_of_zero = -200;

  word mantissa = 0;
  word exponent = exponent_of_zero;

  /// Requires a finite value.
  static real nearest_to(double value);
  double value() const;
};

/// What the loader puts into a PE.
struct image {
  std::array<word, memory_words> words{};
  /// For the words of the program itself: where in the NIL text each comes from.
  std::array<std::optional<offset>, memory_words> places;
};

/// What lies beyond a PE.
class outside {
public:
  virtual ~outside() = default;
  virtual void send(word channel, real value) = 0;
  virtual word draw() = 0;
  /// Called at each jump back within the program. It may throw.
  virtual void go_round(offset place) = 0;
};

class processor {
public:
  /// Both must outlive it.
  processor(const image& program, outside& world)
      : program_(&program), world_(&world), memory_(program.words) {}

  /// Runs from an address until the PE waits. Throws `operation_fault` at a trap.
  void run(std::size_t start);
  /// A packet starts the service routine, which is at address 0.
  void interrupt(word channel, real value);

  word& at(std::size_t address) { return memory_.at(address); }
  std::uint64_t cycles() const { return cycles_; }

private:
  word& register_at(mapped which) {
    return registers_.at(static_cast<std::size_t>(which) - memory_words);
  }
  word read(std::size_t address);
  void write(std::size_t address, word value);
  std::int64_t calculate(opcode what, std::int64_t operand);
  void execute(opcode what, std::size_t address);
  [[noreturn]] void fail(trap why) const;

  const image* program_;
  outside* world_;
  std::array<word, memory_words> memory_;
  std::array<word, register_names.size()> registers_{};
  word accumulator_ = 0;
  std::size_t counter_ = 0;
  bool is_waiting_ = true;
  offset place_ = 0;
  std::uint64_t cycles_ = 0;
};

}  // namespace ganglion::nil::ucl
