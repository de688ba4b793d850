#include "nil/ucl/routines.hpp"

#include <array>
#include <ranges>
#include <set>

#include <ganglion/io/text.hpp>

namespace ganglion::nil::ucl {

namespace {

// An int is in the accumulator, and a second one in `other`. A real is in F, which is the words fm
// and fe, and the accumulator has the address of a second one. A routine starts with the word to
// which `call` writes the way back. The first label of each entry is the one that others name.
constexpr auto routines = std::to_array<std::string_view>(
    {"pointer: .space 1",
     "other: .space 1",
     "place: .space 1",
     "t: .space 1",
     "fm: .space 1",
     "fe: .space 1",
     "om: .space 1",
     "oe: .space 1",
     "by_zero: load =1 | store fault",
     "bad_index: load =2 | store fault",
     "too_large: load =3 | store fault",
     "no_number: load =4 | store fault",
     R"(is_negative: .word 0
  jumpn is_negative+4 | load =0 | jumpi is_negative | load =1 | jumpi is_negative)",
     R"(is_zero: .word 0
  jumpz is_zero+4 | load =0 | jumpi is_zero | load =1 | jumpi is_zero)",
     R"(within: .word 0  ; an index must be from 1 to `other`
  store t | jumpn bad_index | jumpz bad_index | load other | sub t | jumpn bad_index
  load t | jumpi within)",
     R"(abs: .word 0
  jumpn abs+3 | jumpi abs | mult =-1 | jumpi abs)",
     R"(min: .word 0
  store t | sub other | jumpn min+6 | load other | jumpi min | load t | jumpi min)",
     R"(max: .word 0
  store t | sub other | jumpn max+6 | load t | jumpi max | load other | jumpi max)",
     R"(mod: .word 0
  store t | div other | mult other | store other | load t | sub other | jumpi mod)",
     R"(fetch: .word 0  ; puts the second real in om and oe
  store pointer | loadi pointer | store om | load pointer | add =1 | store pointer
  loadi pointer | store oe | jumpi fetch)",
     R"(fload: .word 0
  call fetch | store fe | load om | store fm | jumpi fload)",
     R"(fstore: .word 0
  store pointer | load fm | storei pointer | load pointer | add =1 | store pointer
  load fe | storei pointer | jumpi fstore)",
     R"(normal: .word 0  ; makes F of the mantissa in the accumulator, and fe
normal_test: store fm | jumpz normal_zero | jumpn normal_sign | jump normal_size
normal_sign: load =0 | sub fm
normal_size: sub =8192 | jumpn normal_double | sub =8192 | jumpn normal_range
  load fe | add =1 | store fe | load fm | shift =-1 | jump normal_test
normal_double: load fe | sub =1 | store fe | load fm | add fm | jump normal_test
normal_range: load =128 | sub fe | jumpn too_large | load fe | add =125 | jumpn normal_zero
  jumpi normal
normal_zero: load =0 | store fm | load =-200 | store fe | jumpi normal)",
     R"(sum: .word 0  ; adds om and oe to F
  load oe | sub fe | jumpn sum_second
  load fe | sub oe | store t | load oe | store fe | load fm | shift t | add om | jump sum_end
sum_second: store t | load om | shift t | add fm
sum_end: call normal | jumpi sum)",
     R"(fadd: .word 0
  call fetch | call sum | jumpi fadd)",
     R"(fsub: .word 0
  call fetch | load =0 | sub om | store om | call sum | jumpi fsub)",
     R"(fmul: .word 0
  call fetch | add fe | sub =1 | store fe | load =13 | store point | load fm | mult om | store fm
  load =0 | store point | load fm | call normal | jumpi fmul)",
     R"(fdiv: .word 0
  call fetch | load fe | sub oe | store fe | load =14 | store point | load fm | div om | store fm
  load =0 | store point | load fm | call normal | jumpi fdiv)",
     R"(fneg: .word 0
  load =0 | sub fm | store fm | jumpi fneg)",
     R"(fabs: .word 0
  load fm | call abs | store fm | jumpi fabs)",
     R"(float: .word 0  ; from an int to a real
  store fm | load =14 | store fe | load fm | call normal | jumpi float)",
     R"(round: .word 0
  load fe | sub =14 | store t | load fm | shift t | jumpi round)",
     R"(fix: .word 0  ; from a real to an int, without its fraction
  load fe | jumpn fix_zero | load =14 | sub fe | jumpn fix_whole
  store t | load =1 | shift t | store t | load fm | div t | jumpi fix
fix_whole: call round | jumpi fix
fix_zero: load =0 | jumpi fix)",
     R"(floor: .word 0
  fstore floor_x | call fix | store floor_n | call float | fsub floor_x
  load =0 | sub fm | call is_negative | store t | load floor_n | sub t | jumpi floor
floor_x: .space 2 | floor_n: .space 1)",
     R"(ceil: .word 0
  call fneg | call floor | mult =-1 | jumpi ceil)",
     R"(pair: .word 0  ; keeps the two arguments in `first` and `second`, and leaves the first in F
  store place | fstore first | load place | call fload | fstore second | fload first | jumpi pair
first: .space 2 | second: .space 2)",
     R"(fmin: .word 0
  call pair | fsub second | load fm | jumpn fmin_first | fload second | jumpi fmin
fmin_first: fload first | jumpi fmin)",
     R"(fmax: .word 0
  call pair | fsub second | load fm | jumpn fmax_second | fload first | jumpi fmax
fmax_second: fload second | jumpi fmax)",
     R"(fmod: .word 0
  call pair | fdiv second | call fix | call float | fmul second | call fneg | fadd first | jumpi fmod)",
     R"(fchance: .word 0
  call pair | fload second | fsub first | fstore second
  load random | call float | fmul #6.103515625e-5 | fmul second | fadd first | jumpi fchance)",
     R"(fexp: .word 0  ; 2 to the n, times a series in what is left
  load fe | sub =8 | jumpn exp_near | load =0 | sub fm | jumpn too_large | fload #0 | jumpi fexp
exp_near: fstore exp_x | fmul #1.442695 | call round | store exp_n | call float
  fmul #-0.693147 | fadd exp_x | fstore exp_x
  fmul #0.0416667 | fadd #0.166667 | fmul exp_x | fadd #0.5 | fmul exp_x | fadd #1 | fmul exp_x | fadd #1
  load fe | add exp_n | store fe | load fm | call normal | jumpi fexp
exp_x: .space 2 | exp_n: .space 1)",
     R"(flog: .word 0  ; from the exponent, and a series in z = (m - 1) / (m + 1)
  load fm | jumpn no_number | jumpz too_large | load fe | sub =1 | store log_n | load =1 | store fe
  fstore log_z | fadd #1 | fstore log_y | fload log_z | fsub #1 | fdiv log_y | fstore log_z
  fmul log_z | fstore log_y | fmul #0.285714 | fadd #0.4 | fmul log_y | fadd #0.666667 | fmul log_y
  fadd #2 | fmul log_z | fstore log_z | load log_n | call float | fmul #0.693147 | fadd log_z | jumpi flog
log_z: .space 2 | log_y: .space 2 | log_n: .space 1)",
     R"(fsqrt: .word 0  ; five of Newton's steps
  load fm | jumpn no_number | jumpz sqrt_end | fstore sqrt_x | load fe | div =2 | store fe | load =-5
sqrt_step: store sqrt_n | fstore sqrt_y | fload sqrt_x | fdiv sqrt_y | fadd sqrt_y | fmul #0.5
  load sqrt_n | add =1 | jumpn sqrt_step
sqrt_end: jumpi fsqrt
sqrt_x: .space 2 | sqrt_y: .space 2 | sqrt_n: .space 1)",
     R"(fpow: .word 0
  call pair | load =0 | store pow_n | load second | jumpz pow_one
  load first | jumpz pow_zero | jumpn pow_negative
pow_size: fload first | call fabs | call flog | fmul second | call fexp
  load pow_n | and =1 | jumpz pow_end | call fneg
pow_end: jumpi fpow
pow_negative: fload second | call fix | store pow_n | call float | fsub second
  load fm | jumpz pow_size | jump no_number
pow_one: fload #1 | jumpi fpow
pow_zero: load second | jumpn by_zero | jumpi fpow
pow_n: .space 1)",
     R"(fsin: .word 0  ; Taylor's series, within half a turn
  fstore sin_x | fmul #0.159155 | call round | call float | fmul #-6.283185 | fadd sin_x
  fstore sin_term | fstore sin_sum | fmul sin_term | call fneg | fstore sin_x | load =2 | store sin_n
sin_step: load sin_n | add =1 | mult sin_n | call float | fstore sin_part
  fload sin_term | fmul sin_x | fdiv sin_part | fstore sin_term | fadd sin_sum | fstore sin_sum
  load sin_n | add =2 | store sin_n | sub =16 | jumpn sin_step | jumpi fsin
sin_x: .space 2 | sin_term: .space 2 | sin_sum: .space 2 | sin_part: .space 2 | sin_n: .space 1)",
     R"(fcos: .word 0
  fadd #1.570796 | call fsin | jumpi fcos)",
     R"(fsigmoid: .word 0  ; beyond 64 the size makes no difference, and exp would overflow
  load fe | sub =7 | jumpn sigmoid_near | load =6 | store fe
sigmoid_near: call fneg | call fexp | fadd #1 | fstore sigmoid_x | fload #1 | fdiv sigmoid_x
  jumpi fsigmoid
sigmoid_x: .space 2)",
     R"(ftanh: .word 0
  load fe | add =1 | store fe | call fsigmoid | fmul #2 | fsub #1 | jumpi ftanh)"});

void add_words(std::string_view text, std::set<std::string_view>& words) {
  for (const std::string_view line : words_of(text, "\n")) {
    for (const std::string_view word : words_of(line.substr(0, line.find(';')), " |=+-")) {
      words.insert(word);
    }
  }
}

}  // namespace

std::string routines_for(std::string_view program) {
  std::set<std::string_view> named;
  add_words(program, named);
  // Each names only those before it.
  std::string text;
  for (const std::string_view routine : std::views::reverse(routines)) {
    if (named.contains(routine.substr(0, routine.find(':')))) {
      add_words(routine, named);
      text.append(routine).append("\n");
    }
  }
  return text;
}

}  // namespace ganglion::nil::ucl
