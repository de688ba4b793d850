"""examples/nil/xor.nil in plain Python, which is what one would write without a compiler."""
import json
import time
from math import exp


def fire(inputs, weights):
    return 1 / (1 + exp(-sum(x * w for x, w in zip(inputs, weights))))


def moved(weights, inputs, error):
    return [w + 0.1 * error * x for w, x in zip(weights, inputs)]


start = time.perf_counter()
hidden, last = [3.1, 2.1, 2.5], [1.2, 2.6, 1.27, 1.7]
for _ in range(4000):
    for a, b in ((0, 0), (0, 1), (1, 0), (1, 1)):
        h = fire((a, b, 1), hidden)
        y = fire((a, h, b, 1), last)
        miss = y * (1 - y) * ((a ^ b) - y)
        last = moved(last, (a, h, b, 1), miss)
        hidden = moved(hidden, (a, b, 1), h * (1 - h) * miss * last[1])
print(json.dumps({"seconds": time.perf_counter() - start, "weights": hidden + last}))
