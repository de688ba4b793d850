// One epoch of 784-128-10 in FANN. Usage: with_fann ROWS.f32, with inputs and then targets.

#include <floatfann.h>
#include <stdio.h>

#include "clock.h"

enum { inputs = 784, hidden = 128, outputs = 10 };

int main(int argc, char** argv) {
  FILE* file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (!file) {
    return 2;
  }
  struct fann* net = fann_create_standard(3, inputs, hidden, outputs);
  fann_set_activation_function_hidden(net, FANN_SIGMOID);
  fann_set_activation_function_output(net, FANN_SIGMOID);
  fann_set_learning_rate(net, 0.01F);
  fann_set_learning_momentum(net, 0.9F);
  double seconds = 0;
  for (float row[inputs + outputs]; fread(row, sizeof(row), 1, file) == 1;) {
    const double start = seconds_now();
    fann_train(net, row, row + inputs);
    seconds += seconds_now() - start;
  }
  printf("{\"seconds\": %f, \"check\": %f}\n", seconds, fann_get_MSE(net));
}
