"""The tuning tasks: campaign files in tasks/SET/, each with its optimum beside it."""
import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().with_name("tasks")
SETS = ("tuning", "held-out")

Point = dict[str, float]


@dataclass(frozen=True)
class Parameter:
    name: str
    low: float
    high: float
    log: bool
    start: float

    def to_unit(self, value: float) -> float:
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def from_unit(self, share: float) -> float:
        if self.log:
            value = self.low * math.pow(self.high / self.low, share)
        else:
            value = self.low + (self.high - self.low) * share
        return min(max(value, self.low), self.high)


@dataclass(frozen=True)
class Optimum:
    parameters: Point
    cost: float


class Task:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.name = file.stem
        self.set = file.parent.name
        self.optimum_file = file.with_suffix(".optimum")
        self.campaign = json.loads(re.sub(r"(?m)^\s*//.*", "", file.read_text()))
        self.budget: int = self.campaign["budget"]["trials"]
        self.constraints: dict[str, dict[str, float]] = self.campaign.get("constraints", {})
        self.parameters = [
            Parameter(name, given["min"], given["max"], given.get("scale") == "log", given["start"])
            for name, given in self.campaign["parameters"].items()]

    def start(self) -> Point:
        return {p.name: p.start for p in self.parameters}

    def optimum(self) -> Optimum:
        return Optimum(**json.loads(self.optimum_file.read_text()))

    def to_unit(self, point: Point) -> list[float]:
        return [p.to_unit(point[p.name]) for p in self.parameters]

    def from_unit(self, shares: Iterable[float]) -> Point:
        return {p.name: p.from_unit(float(share)) for p, share in zip(self.parameters, shares)}

    def violations(self, metrics: Mapping[str, float]) -> list[float]:
        """The log of the factor by which each bound is overstepped; 0 or less where it is met."""
        return [math.log(metrics[name] / bound if side == "max" else bound / metrics[name])
                for name, bounds in self.constraints.items() for side, bound in bounds.items()]


def all_tasks() -> list[Task]:
    return [task for name in SETS for task in sorted(
        map(Task, (FOLDER / name).glob("*.json")), key=lambda t: (len(t.parameters), t.name))]
