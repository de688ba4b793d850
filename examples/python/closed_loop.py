#!/usr/bin/python3
"""A spiking net steers a cart after a moving target. Every 10 ms it is told the gap, and its spikes push the cart."""
import numpy as np

import ganglion

SIDE, STEPS_IN_A_TURN = 50, 100

# The first half of each layer stands for the left, and the second for the right.
LEFT, RIGHT = f"[:{SIDE}]", f"[{SIDE}:]"
experiment = {
    "model": {"kind": "spiking"},
    "layer": [{"name": "eyes", "unit": "poisson", "size": 2 * SIDE, "rate": 0},
              {"name": "motors", "unit": "if_curr_exp", "size": 2 * SIDE, "i_offset": {"uniform": [0.4, 0.75]}}],
    "connect": [{"from": source, "to": target, "pattern": "random", "probability": 0.3, "weight": weight}
                for own, other in [(LEFT, RIGHT), (RIGHT, LEFT)]
                for source, target, weight in [("eyes" + own, "motors" + own, 0.1),
                                               ("motors" + own, "motors" + other, -0.05)]],
}
targets = np.sin(np.arange(400) * 2 * np.pi / 200)
cart, gaps = 0.0, []
with ganglion.Simulation(experiment) as sim:
    for target in targets:
        gaps.append(target - cart)
        sim["eyes.rate"] = np.repeat(np.clip([-gaps[-1], gaps[-1]], 0, 1) * 400, SIDE)
        sim.run(STEPS_IN_A_TURN)
        fired = sim.spikes("motors", clear=True)[:, 1]
        cart += 0.002 * np.where(fired < SIDE, -1, 1).sum()
print(f"mean gap {np.abs(gaps).mean():.2f}; for a cart that stands still, {np.abs(targets).mean():.2f}")
