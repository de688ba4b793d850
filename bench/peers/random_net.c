// Sigmoid units with 32 random inputs each, for 20 steps, with OpenMP. Compile with -DUNITS=...

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"

enum { units = UNITS, fan_in = 32, steps = 20 };

static int sources[units][fan_in];
static float weights[units][fan_in];
static float outputs[2][units];

int main(void) {
  for (int unit = 0; unit < units; ++unit) {
    outputs[0][unit] = (float)drand48();
    for (int j = 0; j < fan_in; ++j) {
      sources[unit][j] = (int)(lrand48() % units);
      weights[unit][j] = (float)drand48() - 0.5F;
    }
  }
  const double start = seconds_now();
  for (int step = 0; step < steps; ++step) {
    const float* last = outputs[step % 2];
    float* next = outputs[1 - step % 2];
#pragma omp parallel for
    for (int unit = 0; unit < units; ++unit) {
      float sum = 0;
      for (int j = 0; j < fan_in; ++j) {
        sum += weights[unit][j] * last[sources[unit][j]];
      }
      next[unit] = 1 / (1 + expf(-sum));
    }
  }
  printf("{\"seconds\": %f, \"check\": %f}\n", seconds_now() - start, outputs[0][0]);
}
