#include "nil/compiler/library.hpp"

namespace ganglion::nil {

const std::shared_ptr<const source>& library() {
  static const auto text = std::make_shared<const source>(source{"the library", R"(
fun relay(x[n]) -> (y[n])
int i;
{ x => { i := 1; do (i <= n) -> y[i] := x[i]; i := i + 1; od } }

fun sum(x[n]) -> (y[1])
int i;
{ x => { y[1] := 0; i := 1; do (i <= n) -> y[1] := y[1] + x[i]; i := i + 1; od } }

fun linear(x[n] ival: w[n], bias[1]) -> (y[1])
int i;
{ x => { y[1] := bias[1]; i := 1; do (i <= n) -> y[1] := y[1] + w[i] * x[i]; i := i + 1; od } }

fun logistic(x[n] ival: w[n], bias[1]) -> (y[1])
int i; real net;
{ x => { net := bias[1]; i := 1; do (i <= n) -> net := net + w[i] * x[i]; i := i + 1; od
         y[1] := sigmoid(net); } }

fun threshold(x[n] ival: w[n], theta[1]) -> (y[1])
int i; real net;
{ x => { net := 0; i := 1; do (i <= n) -> net := net + w[i] * x[i]; i := i + 1; od
         y[1] := net >= theta[1]; } }

fun distance(x[n] ival: w[n]) -> (y[1])
int i; real squares;
{ x => { squares := 0; i := 1;
         do (i <= n) -> squares := squares + (x[i] - w[i]) * (x[i] - w[i]); i := i + 1; od
         y[1] := sqrt(squares); } }

fun winner(x[n]) -> (y[1])
int i, least;
{ x => { least := 1; i := 2;
         do (i <= n) -> if (x[i] < x[least]) -> least := i; fi i := i + 1; od
         y[1] := least; } }

fun delta(x[n], target[1], recall[1] ival: w[n], bias[1], rate[1]) -> (y[1])
int i; real net, change;
{
  x, recall => { y[1] := bias[1]; i := 1; do (i <= n) -> y[1] := y[1] + w[i] * x[i]; i := i + 1; od }
  x, target => { net := bias[1]; i := 1; do (i <= n) -> net := net + w[i] * x[i]; i := i + 1; od
                 change := rate[1] * (target[1] - net);
                 bias[1] := bias[1] + change;
                 i := 1; do (i <= n) -> w[i] := w[i] + change * x[i]; i := i + 1; od }
}
)"});
  return text;
}

}  // namespace ganglion::nil
