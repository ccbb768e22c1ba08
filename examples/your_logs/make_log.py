"""Writes tank.csv: a synthetic log of a hot-water tank, run by an operator who acts at random."""

from pathlib import Path

import numpy as np

EPISODES, STEPS = 30, 40
STATE = "litres,temperature"
HEADER = f"episode,{STATE},action,reward,next_litres,next_temperature,terminated,truncated"


def step(litres, temperature, action, rng):
    """Water is drawn off and cools. It is worth most at 60 °C, and an empty tank ends the run."""
    reward = np.exp(-(((temperature - 60) / 15) ** 2)) - 0.2 * (action != "wait")
    if action == "fill":
        added = min(200, 1000 - litres)
        litres, temperature = litres + added, (litres * temperature + added * 15) / (litres + added)
    temperature += 8 * (action == "heat") - 0.04 * (temperature - 15) + rng.normal(0, 0.5)
    litres = max(0, round(litres - rng.uniform(20, 80)))
    return litres, round(temperature, 1), round(reward if litres else -5, 3)


def rows(rng):
    for episode in range(EPISODES):
        litres, temperature = int(rng.integers(200, 900)), round(rng.uniform(20, 80), 1)
        for number in range(1, STEPS + 1):
            # Nobody fills a tank that is nearly full, so the log cannot say what that does.
            action = rng.choice(["heat", "wait"] + ["fill"] * (litres < 600))
            *following, reward = step(litres, temperature, action, rng)
            empty = following[0] == 0
            out_of_time = number == STEPS and not empty
            yield episode, litres, temperature, action, reward, *following, empty, out_of_time
            litres, temperature = following
            if empty:
                break


lines = [",".join(map(str, row)) for row in rows(np.random.default_rng(0))]
Path("tank.csv").write_text("\n".join([HEADER, *lines, ""]))
