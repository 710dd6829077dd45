"""A peer's trials, in the form that suits a Gaussian process, and the opening that both share."""
import math
from statistics import pstdev

from scipy.stats.qmc import Sobol

from simulator import Reading, Simulator
from task import Point

OPENING_REACH = 0.1


class Observations:
    def __init__(self, simulator: Simulator, seed: int) -> None:
        self.task = simulator.task
        self.points: list[Point] = []
        self.readings: list[Reading | None] = []
        self._simulator = simulator
        self._seed = seed

    def spent(self) -> bool:
        return len(self.points) >= self.task.budget

    def measure(self, point: Point) -> Reading | None:
        """Runs the next trial, with the noise that gaintune meets in its trial of that number."""
        self.points.append(point)
        self.readings.append(self._simulator.episodes(point, self._seed, len(self.points)))
        return self.readings[-1]

    def open(self) -> None:
        """The start, then Sobol points near it. They reach further while none is stable."""
        size = len(self.task.parameters)
        centre = self.task.to_unit(self.task.start())
        self.measure(self.task.start())
        reach = OPENING_REACH
        for shares in Sobol(size, seed=self._seed).random_base2(self.task.budget.bit_length()):
            stable = len(self.readings) - self.readings.count(None)
            if self.spent() or (stable >= 2 and len(self.points) >= min(size + 2, 10)):
                return
            if stable == 0:
                reach *= 1.3
            box = [(max(x - reach, 0), min(x + reach, 1)) for x in centre]
            self.measure(self.task.from_unit(
                low + (high - low) * share for (low, high), share in zip(box, shares)))

    def log_costs(self) -> list[float]:
        """An unstable trial counts as a little worse than the worst so far."""
        seen = [math.log(reading.cost) for reading in self.readings if reading]
        penalty = max(seen) + max(0.25 * pstdev(seen), 0.05)
        return [math.log(reading.cost) if reading else penalty for reading in self.readings]

    def feasible(self) -> list[int]:
        return [i for i, reading in enumerate(self.readings) if reading and reading.feasible]

    def tried(self) -> list[Point | None]:
        return [point if reading else None for point, reading in zip(self.points, self.readings)]
