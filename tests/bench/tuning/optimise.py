"""Finds the tasks' optima by a long search on fixed episodes, and stores them beside the tasks.

A stored optimum is replaced only by a better one, or by its own new cost if the task has changed.
"""
import argparse
import json
import math
from dataclasses import asdict
from functools import partial

import numpy as np

from evolution import Rank, Vector, evolve
from simulator import TRUTH_EPISODES, Simulator
from task import Optimum, Task, all_tasks


def rank(simulator: Simulator, episodes: int, x: Vector) -> Rank:
    """Feasible points come first, by cost; then the stable ones, by how far they miss."""
    reading = simulator.truth(simulator.task.from_unit(x), episodes)
    if reading is None:
        return math.inf, math.inf
    return sum(max(violation, 0) for violation in reading.violations), reading.cost


def search(task: Task, effort: float, restarts: int, seed: int) -> Optimum:
    """Restarts on two episodes find the basin; more episodes then settle the place in it."""
    random = np.random.default_rng(seed)
    size = len(task.parameters)
    evaluations = effort * size
    with Simulator(task) as simulator:
        rough, fine, exact = (partial(rank, simulator, n) for n in (2, 6, TRUTH_EPISODES))
        start = np.array(task.to_unit(task.start()))
        origins = [start] + [min(random.random((20 * size, size)), key=rough)
                             for _ in range(restarts - 1)]
        found = [evolve(rough, x, 0.15, int(120 * evaluations), random) for x in origins]
        if task.optimum_file.exists():
            stored = np.clip(task.to_unit(task.optimum().parameters), 0, 1)
            found += [stored, evolve(rough, stored, 0.05, int(120 * evaluations), random)]
        found.append(evolve(fine, min(found, key=fine), 0.03, int(40 * evaluations), random))
        found.append(evolve(exact, min(found, key=exact), 0.015, int(20 * evaluations), random))
        point = task.from_unit(min(found, key=exact))
        return Optimum(point, simulator.true_cost(point))


def main() -> None:
    tasks = all_tasks()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", metavar="TASK", choices=[t.name for t in tasks])
    parser.add_argument("--effort", type=float, default=1, help="scales the length of each search")
    parser.add_argument("--restarts", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for task in tasks:
        if options.only and task.name not in options.only:
            continue
        optimum = search(task, options.effort, options.restarts, options.seed)
        if math.isinf(optimum.cost):
            raise SystemExit(f"{task.name}: found no stable and feasible point")
        task.optimum_file.write_text(json.dumps(asdict(optimum), indent=2) + "\n")
        print(f"{task.name}: {optimum.cost:.6g}", flush=True)


if __name__ == "__main__":
    main()
