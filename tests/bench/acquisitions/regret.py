"""Each acquisition's regret beside that of BoTorch's same method, from the same opening points.

BoTorch's runs are kept in the build folder; delete them to run them again.
"""
import argparse
import json

import numpy as np
from scipy.stats import wilcoxon

from ours import our_regret
from problems import BRANIN, BUILD, HARTMANN, POLE

CACHE = BUILD / "bench/botorch"
PROBLEMS = (BRANIN, HARTMANN, POLE)
SHARED = ("ei", "pi", "ucb", "thompson", "mes", "jes", "pes")
SEEDS = range(10)


def botorch_regret(acquisition, problem, seed, may_run=True):
    file = CACHE / f"{acquisition}-{problem.name}-{problem.opening}-{problem.trials}-{seed}.json"
    if not file.exists():
        if not may_run:
            return None
        from peer_searches import BoTorch  # which takes seconds
        peer = BoTorch(acquisition, problem.dimensions, seed, logarithm=problem.spans_decades)
        costs = problem.campaign(peer, seed)
        CACHE.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(costs))
    return min(json.loads(file.read_text())) - problem.minimum


def cell(acquisition, problem, may_run):
    """Both medians, and the seeds on which ours is lower. A star marks a difference at p < 0.05."""
    ours = {seed: our_regret({"acquisition": acquisition}, problem, seed) for seed in SEEDS}
    theirs = {seed: botorch_regret(acquisition, problem, seed, may_run)
              for seed in SEEDS if acquisition in SHARED}
    pairs = np.array([(ours[seed], found) for seed, found in theirs.items() if found is not None])
    scale = 100 / problem.minimum if problem is POLE else 1
    if len(pairs) == 0:
        return f"{scale * np.median(list(ours.values())):.2g}"
    a, b = scale * pairs.T
    star = "*" if wilcoxon(a, b).pvalue < 0.05 else ""
    return f"{np.median(a):.2g} / {np.median(b):.2g} ({sum(a < b)} of {len(a)}){star}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stored", action="store_true",
                        help="compare only on the seeds that BoTorch has already run")
    may_run = not parser.parse_args().stored
    print("| acquisition | Branin | Hartmann-6 | pole, % |\n|---|---|---|---|")
    for acquisition in (*SHARED, "es", "random"):
        cells = [cell(acquisition, problem, may_run) for problem in PROBLEMS]
        print(f"| `{acquisition}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
