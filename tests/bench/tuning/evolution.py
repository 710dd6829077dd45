"""CMA-ES in the unit cube, with the default rates of Hansen's tutorial (arXiv:1604.00772)."""
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Rank = tuple[float, float]


def reflect(x: Vector) -> Vector:
    return np.asarray(1 - np.abs(1 - np.mod(x, 2)))


def evolve(rank: Callable[[Vector], Rank], start: Vector, spread: float, evaluations: int,
           random: np.random.Generator) -> Vector:
    """The point of lowest rank that it meets."""
    n = len(start)
    brood = 6 + int(3 * math.log(n))
    weights = math.log((brood + 1) / 2) - np.log(np.arange(1, brood // 2 + 1))
    weights /= weights.sum()
    mass = 1 / float(weights @ weights)
    spread_rate = (mass + 2) / (n + mass + 5)
    path_rate = (4 + mass / n) / (n + 4 + 2 * mass / n)
    rank_one = 2 / ((n + 1.3)**2 + mass)
    rank_mu = min(1 - rank_one, 2 * (mass - 2 + 1 / mass) / ((n + 2)**2 + mass))
    usual_length = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))

    mean, covariance = start, np.eye(n)
    spread_path, path = np.zeros(n), np.zeros(n)
    best, best_rank = start, rank(start)
    for _ in range(evaluations // brood):
        variances, axes = np.linalg.eigh(covariance)
        draws = random.standard_normal((brood, n))
        steps = draws @ (axes * np.sqrt(np.maximum(variances, 0))) @ axes.T
        points = reflect(mean + spread * steps)
        ranks = [rank(x) for x in points]
        parents = sorted(range(brood), key=ranks.__getitem__)[:len(weights)]
        if ranks[parents[0]] < best_rank:
            best, best_rank = points[parents[0]], ranks[parents[0]]

        step = weights @ steps[parents]
        mean = mean + spread * step
        path = (1 - path_rate) * path + math.sqrt(path_rate * (2 - path_rate) * mass) * step
        covariance = ((1 - rank_one - rank_mu) * covariance + rank_one * np.outer(path, path)
                      + rank_mu * (steps[parents].T * weights) @ steps[parents])
        spread_path = ((1 - spread_rate) * spread_path + weights @ draws[parents]
                       * math.sqrt(spread_rate * (2 - spread_rate) * mass))
        surprise = float(np.linalg.norm(spread_path)) / usual_length - 1
        spread = min(spread * math.exp(spread_rate / (1 + spread_rate) * surprise), 0.5)
    return best
