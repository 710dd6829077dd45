"""What the bounded model of a long campaign loses, against an exact one.

Each model has the same fixed hyperparameters and names the minimum of its mean. The table gives how
far the true cost there lies above the true minimum.
"""
import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from ours import Gaintune
from problems import noisy_waves, waves

DIMENSIONS, SEEDS = 6, range(5)
LENGTHSCALE, AMPLITUDE, NOISE = 1.2, 4, 0.05
SEARCH = {"kernel": {"name": "matern52", "lengthscale": LENGTHSCALE, "amplitude": AMPLITUDE},
          "acquisition": {"name": "ucb", "deviations": 0}, "noise": NOISE, "cost_scale": 1}


def covariance(a, b):
    r = cdist(a, b) * (5 ** 0.5 / LENGTHSCALE)
    return AMPLITUDE ** 2 * (1 + r * (1 + r / 3)) * np.exp(-r)


def lowest(function, points, costs):
    return min((minimize(function, start, bounds=[(0, 1)] * DIMENSIONS, options={"eps": 1e-5})
                for start in points[np.argsort(costs)[:5]]), key=lambda found: found.fun).x


def exact_choice(points, costs):
    matrix = covariance(points, points)
    matrix[np.diag_indices_from(matrix)] += NOISE ** 2
    weights = cho_solve(cho_factor(matrix.T, overwrite_a=True), costs - costs.mean())
    return lowest(lambda x: covariance(x[None], points)[0] @ weights, points, costs)


def our_choice(points, costs):
    with Gaintune(SEARCH, DIMENSIONS, 0) as ours:
        for point, cost in zip(points, costs):
            ours.tell(point, cost)
        return ours.ask()


def main():
    print("| trials | gaintune | exact | best reading |\n|---|---|---|---|")
    for trials in (1000, 3000, 10000):
        excess = []
        for seed in SEEDS:
            points, costs = noisy_waves(trials, DIMENSIONS, seed)
            choices = [our_choice(points, costs), exact_choice(points, costs),
                       points[costs.argmin()]]
            excess.append(waves(np.array(choices)) - waves(lowest(waves, points, costs)))
        print(f"| {trials} | {' | '.join(f'{x:.4f}' for x in np.mean(excess, axis=0))} |",
              flush=True)


if __name__ == "__main__":
    main()
