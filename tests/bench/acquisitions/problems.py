"""Costs to minimise over the unit cube."""
import json
import math
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import numpy as np
from scipy.stats import qmc

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("GAINTUNE_BUILD", ROOT / "build"))


@dataclass(frozen=True)
class Problem:
    name: str
    cost: Callable
    dimensions: int
    minimum: float
    opening: int
    trials: int
    spans_decades: bool = False

    def opening_points(self, seed):
        """The same for every contender."""
        power = math.ceil(math.log2(self.opening))
        return qmc.Sobol(self.dimensions, seed=seed).random_base2(power)[:self.opening]

    def campaign(self, contender, seed):
        """The costs, in order."""
        costs = []
        opening = self.opening_points(seed)
        for trial in range(self.trials):
            point = opening[trial] if trial < self.opening else contender.ask()
            costs.append(self.cost(point))
            contender.tell(point, costs[-1])
        return costs


def branin(unit):
    x, y = 15 * unit[0] - 5, 15 * unit[1]
    return ((y - 5.1 * x * x / (4 * math.pi ** 2) + 5 * x / math.pi - 6) ** 2
            + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x) + 10)


def hartmann(x):
    depths = np.array([1, 1.2, 3, 3.2])
    steepness = np.array([[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14],
                          [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14]])
    centres = np.array([[1312, 1696, 5569, 124, 8283, 5886], [2329, 4135, 8307, 3736, 1004, 9991],
                        [2348, 1451, 3522, 2883, 3047, 6650], [4047, 8828, 8732, 5743, 1091, 381]])
    return float(-depths @ np.exp(-(steepness * (x - centres / 1e4) ** 2).sum(axis=1)))


def pole(unit):
    """examples/pole.json. Each episode is a campaign's first, so all meet the same disturbance."""
    weights = [f"theta{i + 1}={min(10, 0.01 * 1000 ** float(u))!r}" for i, u in enumerate(unit)]
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [BUILD / "gaintune", "try", ROOT / "examples/pole.json", "--db", f"{folder}/pole.db",
             "--json", *weights], capture_output=True, check=True)
    return json.loads(done.stdout)["cost"]


def forty(x):
    """Ten Branin functions, five valleys of three parameters, and five waves, all shuffled."""
    x = x[np.random.default_rng(0).permutation(40)]
    triples = x[20:35].reshape(5, 3) - [0.3, 0.6, 0.7]
    return float(sum(branin(pair) - BRANIN.minimum for pair in x[:20].reshape(10, 2)) / 50
                 + (1 - np.cos(3 * triples.sum(axis=1))).sum() + (triples ** 2).sum()
                 + (1 - np.cos(7 * (x[35:] - 0.2))).sum() / 2)


def waves(x):
    """Of a point, or of each row."""
    i = np.arange(x.shape[-1])
    return (((np.sin(5 * x + i) + 4 * (x - 0.35) ** 2) / (1 + 0.3 * i)).sum(axis=-1)
            + (x[..., :-1] * x[..., 1:]).sum(axis=-1))


def noisy_waves(trials, dimensions, seed):
    """Uniform points, and their costs."""
    random = np.random.default_rng(seed)
    points = random.random((trials, dimensions))
    return points, waves(points) + 0.05 * random.normal(size=trials)


BRANIN = Problem("Branin", branin, 2, 0.39788736, opening=5, trials=20)
HARTMANN = Problem("Hartmann-6", hartmann, 6, -3.32236801, opening=15, trials=30)
# The pole's minimum is the lowest that Nelder-Mead found, near (0.414, 0.476).
POLE = Problem("pole", pole, 2, 0.03897484, opening=4, trials=10, spans_decades=True)
FORTY = Problem("forty", forty, 40, 0, opening=20, trials=200)
