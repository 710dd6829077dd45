"""A task's noisy episodes and true costs, from the program that simulator.cpp builds."""
import json
import math
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from task import Point, Task

BUILD = Path(os.environ.get("GAINTUNE_BUILD", Path(__file__).resolve().parents[3] / "build"))
PROGRAM = BUILD / "tests/bench_simulator"

# No run of the benchmark has this seed, so no method sees the episodes that judge it.
TRUTH_SEED = 2**52
TRUTH_EPISODES = 24
# Metrics are noisy and optima lie on the bounds, so no method can land just inside each time.
CONSTRAINT_SLACK = 0.05


@dataclass(frozen=True)
class Reading:
    cost: float
    violations: list[float]

    @property
    def feasible(self) -> bool:
        return all(violation <= 0 for violation in self.violations)


class Simulator:
    def __init__(self, task: Task) -> None:
        self.task = task
        self._process = subprocess.Popen(
            [PROGRAM, task.file], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def __enter__(self) -> "Simulator":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()

    def episodes(self, point: Point, seed: int, trial: int, count: int = 1) -> Reading | None:
        """The mean of `count` trials from `trial` on, or None if any is unstable."""
        assert self._process.stdin and self._process.stdout
        request = {"parameters": point, "seed": seed, "trial": trial, "count": count}
        print(json.dumps(request), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        if not line:
            raise RuntimeError(f"the simulator failed on {self.task.name} at {point}")
        results = json.loads(line)
        if results[-1] is None:
            return None
        metrics = {name: fmean(result["metrics"][name] for result in results)
                   for name in self.task.constraints}
        return Reading(fmean(result["cost"] for result in results), self.task.violations(metrics))

    def truth(self, point: Point, count: int = TRUTH_EPISODES) -> Reading | None:
        return self.episodes(point, TRUTH_SEED, 1, count)

    def true_cost(self, point: Point) -> float:
        """Infinite if any of the fixed episodes is unstable, or their mean misses a constraint."""
        reading = self.truth(point)
        if reading is None or any(v > math.log1p(CONSTRAINT_SLACK) for v in reading.violations):
            return math.inf
        return reading.cost
