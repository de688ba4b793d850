#include "nil/ucl/processor.hpp"

#include <algorithm>
#include <cmath>

namespace ganglion::nil::ucl {

namespace {

/// `mult` and `div` go through a word bit by bit.
constexpr std::uint64_t word_bits = 16;
constexpr int exponent_min = -125;
constexpr int exponent_max = 128;

/// To the left, or for a negative count to the right, rounding halves away from 0.
std::int64_t shifted(std::int64_t value, std::int64_t count) {
  const std::int64_t scale = std::int64_t{1} << std::min<std::int64_t>(std::abs(count), 32);
  return count >= 0 ? value * scale : (value + (value < 0 ? -scale : scale) / 2) / scale;
}

}  // namespace

real real::nearest_to(double value) {
  int power = 0;
  double size = std::round(std::ldexp(std::frexp(value, &power), bits));
  if (std::fabs(size) == 1U << bits) {
    size = power < exponent_max ? size / 2 : size - std::copysign(1, size);
    power = std::min(power + 1, exponent_max);
  }
  return size == 0 || power < exponent_min
             ? real()
             : real{static_cast<word>(size), static_cast<word>(power)};
}

double real::value() const {
  return std::ldexp(mantissa, exponent - bits);
}

void processor::fail(trap why) const {
  constexpr std::array reasons{"this overflows a word of the PE, which holds -32,768 to 32,767",
                               "this divides by 0", "the index lies outside {}",
                               "this overflows the PE's reals, which end at 3.4e38",
                               "this gives no number, and the PE has no NaN"};
  throw operation_fault{place_, reasons.at(static_cast<std::size_t>(why))};
}

word processor::read(std::size_t address) {
  ++cycles_;
  if (address < memory_words) {
    return memory_.at(address);
  }
  const auto which = static_cast<mapped>(address);
  return which == mapped::random ? world_->draw() : register_at(which);
}

void processor::write(std::size_t address, word value) {
  ++cycles_;
  if (address < memory_words) {
    memory_.at(address) = value;
    return;
  }
  const auto which = static_cast<mapped>(address);
  register_at(which) = value;
  is_waiting_ = which == mapped::wait;
  if (which == mapped::send) {
    world_->send(value, {register_at(mapped::mantissa), register_at(mapped::exponent)});
  } else if (which == mapped::fault) {
    fail(static_cast<trap>(value));
  }
}

std::int64_t processor::calculate(opcode what, std::int64_t operand) {
  cycles_ += what == opcode::mult || what == opcode::div ? word_bits : 0;
  switch (what) {
    case opcode::add:
      return accumulator_ + operand;
    case opcode::sub:
      return accumulator_ - operand;
    case opcode::mult:
      return shifted(accumulator_ * operand, -register_at(mapped::point));
    case opcode::div:
      if (operand == 0) {
        fail(trap::by_zero);
      }
      return shifted(accumulator_, register_at(mapped::point)) / operand;
    case opcode::bit_and:
      return accumulator_ & operand;
    case opcode::bit_xor:
      return accumulator_ ^ operand;
    case opcode::shift:
      return shifted(accumulator_, operand);
    case opcode::loadi:
      return read(operand);
    default:
      return operand;
  }
}

void processor::execute(opcode what, std::size_t address) {
  switch (what) {
    case opcode::store:
      return write(address, accumulator_);
    case opcode::storei:
      return write(read(address), accumulator_);
    case opcode::jump:
      if (address < counter_ && program_->places.at(address)) {
        world_->go_round(place_);
      }
      counter_ = address;
      return;
    case opcode::jumpz:
      counter_ = accumulator_ == 0 ? address : counter_;
      return;
    case opcode::jumpn:
      counter_ = accumulator_ < 0 ? address : counter_;
      return;
    case opcode::call:
      return write(address, static_cast<word>(std::exchange(counter_, address + 1)));
    case opcode::jumpi:
      counter_ = read(address);
      return;
    default:
      const std::int64_t result = calculate(what, read(address));
      if (!std::in_range<word>(result)) {
        fail(trap::overflow);
      }
      accumulator_ = static_cast<word>(result);
  }
}

void processor::run(std::size_t start) {
  counter_ = start;
  for (is_waiting_ = false; !is_waiting_;) {
    place_ = program_->places.at(counter_).value_or(place_);
    const auto instruction = static_cast<std::uint16_t>(read(counter_++));
    execute(static_cast<opcode>(instruction >> address_bits), instruction % (1U << address_bits));
  }
}

void processor::interrupt(word channel, real value) {
  register_at(mapped::channel) = channel;
  register_at(mapped::mantissa) = value.mantissa;
  register_at(mapped::exponent) = value.exponent;
  run(0);
}

}  // namespace ganglion::nil::ucl
