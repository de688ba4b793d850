#include "nil/code/interpreter.hpp"

#include <fmt/format.h>

#include <cmath>
#include <functional>

#include <ganglion/error.hpp>

#include "nil/code/maths_functions.hpp"

namespace ganglion::nil {

namespace {

constexpr std::uint32_t loops_between_looks = 1U << 12U;

std::int32_t pop_integer(operands& stack) {
  return static_cast<std::int32_t>(stack.pop());
}

void confine(const instruction& next, operands& stack) {
  const std::int32_t length = pop_integer(stack);
  stack.push(within(pop_integer(stack), length, next.place));
}

void find_element(const instruction& next, operands& stack) {
  stack.push(next.a - 1.0 +
             within(pop_integer(stack), static_cast<std::int32_t>(next.b), next.place));
}

void flatten_index(const instruction& next, operands& stack) {
  const std::int32_t cols = pop_integer(stack);
  const std::int32_t rows = pop_integer(stack);
  const std::int32_t col = pop_integer(stack);
  stack.push(flatten(pop_integer(stack), col, rows, cols, next.place));
}

void store(std::span<double> memory, operands& stack) {
  const double value = stack.pop();
  memory[static_cast<std::size_t>(stack.pop())] = value;
}

void apply_maths(const maths_function& function, operands& stack) {
  const double second = function.arity == 2 ? stack.pop() : 0;
  stack.top() = function.of(stack.top(), second);
}

void operate(op what, offset place, operands& stack) {
  const auto combine = [&](auto operation) {
    const double right = stack.pop();
    stack.top() = operation(stack.top(), right);
  };
  const auto of_integers = [&](auto operation) {
    return combine([&](double left, double right) { return whole(operation(left, right), place); });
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
      return combine([&](double left, double right) { return quotient(left, right, place); });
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

std::string describe(const operation_fault& found, const source& origin) {
  const std::string_view rest = std::string_view(origin.text).substr(found.place);
  return origin.message(found.place, fmt::format(fmt::runtime(found.why),
                                                 rest.substr(0, rest.find_first_of("[,; \t\r\n"))));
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
          find_element(*next, stack);
          break;
        case op::confine:
          confine(*next, stack);
          break;
        case op::flatten:
          flatten_index(*next, stack);
          break;
        case op::load_at:
          stack.top() = memory[static_cast<std::size_t>(stack.top())];
          break;
        case op::store_at:
          store(memory, stack);
          break;
        case op::to_real:
          stack.top() = static_cast<float>(stack.top());
          break;
        case op::to_integer:
          stack.top() = nil::whole(stack.top(), next->place);
          break;
        case op::negate:
          stack.top() = -stack.top();
          break;
        case op::is_zero:
          stack.top() = static_cast<double>(stack.top() == 0);
          break;
        case op::maths:
          apply_maths(maths_functions.at(next->a), stack);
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
          operate(next->what, next->place, stack);
      }
    }
  } catch (const fault& found) {
    throw run_error(whole.origin->message(next->place, found.why) + found.details);
  } catch (const operation_fault& found) {
    throw run_error(describe(found, *whole.origin));
  }
}

}  // namespace ganglion::nil
