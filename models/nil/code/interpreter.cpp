#include "nil/code/interpreter.hpp"

#include <fmt/format.h>

#include <cmath>
#include <functional>

#include <ganglion/error.hpp>

#include "nil/code/maths_functions.hpp"

namespace ganglion::nil {

namespace {

constexpr std::uint32_t loops_between_looks = 1U << 12U;

double as_integer(double value) {
  if (!(value > INT32_MIN - 1.0 && value < INT32_MAX + 1.0)) {
    throw fault{std::isnan(value) ? "this is no number, so no int can hold it"
                                  : fmt::format("{} is more than an int can hold", value)};
  }
  return static_cast<std::int32_t>(value);
}

double divide_whole(double dividend, double divisor) {
  if (divisor == 0) {
    throw fault{"this divides an int by 0"};
  }
  return as_integer(dividend / divisor);
}

std::string_view name_at(const code& whole, offset place) {
  const std::string_view rest = std::string_view(whole.origin->text).substr(place);
  return rest.substr(0, rest.find_first_of("[,; \t\r\n"));
}

void require_within(const code& whole, const instruction& next, double index, double length) {
  if (index < 1 || index > length) {
    throw fault{describe_bad_index(static_cast<std::int64_t>(index), name_at(whole, next.place),
                                   static_cast<std::int64_t>(length))};
  }
}

void confine(const code& whole, const instruction& next, operands& stack) {
  const double length = stack.pop();
  require_within(whole, next, stack.top(), length);
}

void find_element(const code& whole, const instruction& next, double& index) {
  require_within(whole, next, index, next.b);
  index += next.a - 1.0;
}

void flatten(const code& whole, const instruction& next, operands& stack) {
  const double cols = stack.pop();
  const double rows = stack.pop();
  const double col = stack.pop();
  double& row = stack.top();
  if (row < 1 || row > rows || col < 1 || col > cols) {
    throw fault{fmt::format("the index {}:{} lies outside {}[1..{}:1..{}]", row, col,
                            name_at(whole, next.place), rows, cols)};
  }
  row = (row - 1) * cols + col;
}

void store(const instruction& next, std::span<double> memory, operands& stack) {
  const double value = stack.pop();
  const auto address = static_cast<std::size_t>(stack.pop());
  memory[address] = value;
  if (next.a != 0) {
    memory[address + next.a] = 1;
  }
}

void apply_maths(const maths_function& function, operands& stack) {
  const double second = function.arity == 2 ? stack.pop() : 0;
  stack.top() = function.of(stack.top(), second);
}

void operate(op what, operands& stack) {
  const auto combine = [&](auto operation) {
    const double right = stack.pop();
    stack.top() = operation(stack.top(), right);
  };
  const auto of_integers = [&](auto operation) {
    return combine([&](double left, double right) { return as_integer(operation(left, right)); });
  };
  const auto of_reals = [&](auto operation) {
    return combine([&](double left, double right) {
      return operation(static_cast<float>(left), static_cast<float>(right));
    });
  };
  switch (what) {
    case op::add_integers:
      return of_integers(std::plus());
    case op::subtract_integers:
      return of_integers(std::minus());
    case op::multiply_integers:
      return of_integers(std::multiplies());
    case op::divide_integers:
      return combine(divide_whole);
    case op::add_reals:
      return of_reals(std::plus());
    case op::subtract_reals:
      return of_reals(std::minus());
    case op::multiply_reals:
      return of_reals(std::multiplies());
    case op::divide_reals:
      return of_reals(std::divides());
    case op::less:
      return combine(std::less());
    case op::less_or_equal:
      return combine(std::less_equal());
    case op::greater:
      return combine(std::greater());
    case op::greater_or_equal:
      return combine(std::greater_equal());
    case op::equal:
      return combine(std::equal_to());
    case op::unequal:
      return combine(std::not_equal_to());
    default:
      return;
  }
}

}  // namespace

std::string describe_bad_index(std::int64_t index, std::string_view vector, std::int64_t length) {
  return fmt::format("the index {} lies outside {}[1..{}]", index, vector, length);
}

void interpret(const code& whole, std::size_t start, std::span<double> memory, operands& stack,
               surroundings& around) {
  const instruction* next = nullptr;
  stack.clear();
  try {
    for (std::size_t at = start, loops = 0; (next = &whole.instructions[at++])->what != op::halt;) {
      switch (next->what) {
        case op::push:
          stack.push(next->number);
          break;
        case op::duplicate:
          stack.push(stack.top());
          break;
        case op::load:
          stack.push(memory[next->a]);
          break;
        case op::element:
          find_element(whole, *next, stack.top());
          break;
        case op::confine:
          confine(whole, *next, stack);
          break;
        case op::flatten:
          flatten(whole, *next, stack);
          break;
        case op::load_at:
          stack.top() = memory[static_cast<std::size_t>(stack.top())];
          break;
        case op::store_at:
          store(*next, memory, stack);
          break;
        case op::to_real:
          stack.top() = static_cast<float>(stack.top());
          break;
        case op::to_integer:
          stack.top() = as_integer(stack.top());
          break;
        case op::negate:
          stack.top() = -stack.top();
          break;
        case op::is_zero:
          stack.top() = static_cast<double>(stack.top() == 0);
          break;
        case op::maths:
          apply_maths(maths_functions()[next->a], stack);
          break;
        case op::chance: {
          const double high = stack.pop();
          stack.top() += (high - stack.top()) * around.draw();
          break;
        }
        case op::jump:
          at = next->a;
          break;
        case op::jump_if_zero:
          at = stack.pop() == 0 ? next->a : at;
          break;
        case op::loop:
          at = next->a;
          if (++loops % loops_between_looks == 0) {
            around.look_up(at);
          }
          break;
        case op::request:
          around.carry_out(*next, whole, stack);
          break;
        default:
          operate(next->what, stack);
      }
    }
  } catch (const fault& found) {
    throw run_error(whole.origin->message(next->place, found.why) + found.details);
  }
}

}  // namespace ganglion::nil
