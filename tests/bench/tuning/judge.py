"""What a method did on a task, and what that was truly worth."""
import math
from dataclasses import dataclass

from simulator import Simulator
from task import Point

# Gains that look this much worse than the best so far, on a few episodes, get no more of them.
GLANCE_EPISODES = 3
GLANCE_MARGIN = 1.25
# An interval can be narrower than the error in a mean of the usual number of episodes.
INTERVAL_EPISODES = 120


@dataclass(frozen=True)
class Run:
    tried: list[Point | None]  # None for a trial that was unstable.
    recommended: Point | None
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Verdict:
    lowest: list[float]  # After each trial of the budget, the least true cost of those tried.
    unstable: int
    final: float  # The true cost of the recommendation.
    covered: bool | None  # Its interval holds its true cost; None without an interval.


def lowest_costs(simulator: Simulator, tried: list[Point | None]) -> list[float]:
    lowest, costs = math.inf, []
    for point in tried:
        if point:
            glance = simulator.truth(point, GLANCE_EPISODES)
            if glance and glance.cost < GLANCE_MARGIN * lowest:
                lowest = min(lowest, simulator.true_cost(point))
        costs.append(lowest)
    return costs + [lowest] * (simulator.task.budget - len(costs))


def judge(simulator: Simulator, run: Run) -> Verdict:
    final = simulator.true_cost(run.recommended) if run.recommended else math.inf
    covered = None
    if run.recommended and run.interval:
        truth = simulator.truth(run.recommended, INTERVAL_EPISODES)
        covered = truth is not None and run.interval[0] <= truth.cost <= run.interval[1]
    return Verdict(lowest_costs(simulator, run.tried), run.tried.count(None), final, covered)
