"""One pass of a 20x20 map in MiniSom. Usage: with_minisom.py ROWS.npy"""
import json
import sys
import time

import numpy as np
from minisom import MiniSom

rows = np.load(sys.argv[1])
som = MiniSom(20, 20, rows.shape[1], sigma=10, learning_rate=0.5, random_seed=1)
som.random_weights_init(rows)
start = time.perf_counter()
som.train(rows, len(rows))
print(json.dumps({"seconds": time.perf_counter() - start}))
