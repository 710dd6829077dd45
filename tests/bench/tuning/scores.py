"""The three scores, for one task and over several, and their table."""
from dataclasses import dataclass
from statistics import fmean, geometric_mean, median

from judge import Verdict
from task import Task

TOLERANCE = 0.1
# The most that a run's excess counts for, which is also that of gains that cannot be used.
MOST_EXCESS = 10.0

# By method and task; a verdict for each seed.
Results = dict[str, dict[Task, list[Verdict]]]


@dataclass(frozen=True)
class Score:
    runs: int
    reached: int
    trials: float
    unstable: float
    excess: float
    covered: list[bool]


def excess(cost: float, optimum: float) -> float:
    return min(max(cost / optimum - 1, 0), MOST_EXCESS)


def score(task: Task, verdicts: list[Verdict]) -> Score:
    optimum = task.optimum().cost
    arrivals = [next((trial for trial, cost in enumerate(verdict.lowest, 1)
                      if excess(cost, optimum) <= TOLERANCE), None) for verdict in verdicts]
    return Score(
        runs=len(verdicts),
        reached=len(arrivals) - arrivals.count(None),
        trials=geometric_mean(trial or 2 * task.budget for trial in arrivals),
        unstable=fmean(verdict.unstable for verdict in verdicts),
        excess=median(excess(verdict.final, optimum) for verdict in verdicts),
        covered=[verdict.covered for verdict in verdicts if verdict.covered is not None])


def overall(scores: list[Score]) -> Score:
    return Score(
        runs=sum(s.runs for s in scores),
        reached=sum(s.reached for s in scores),
        trials=geometric_mean(s.trials for s in scores),
        unstable=fmean(s.unstable for s in scores),
        excess=fmean(s.excess for s in scores),
        covered=[covered for s in scores for covered in s.covered])


def row(name: str, method: str, s: Score) -> list[str]:
    return [name, method, f"{s.trials:.1f}", f"{s.unstable:.1f}", f"{s.excess:.1%}",
            f"{s.reached}/{s.runs}", f"{sum(s.covered)}/{len(s.covered)}" if s.covered else ""]


def table(tasks: list[Task], results: Results) -> str:
    """In Markdown: each task, then each set if there are several, then all."""
    groups = {task.name: [task] for task in tasks}
    sets = {f"**{task.set}**": [t for t in tasks if t.set == task.set] for task in tasks}
    if len(sets) > 1:
        groups |= sets
    if len(tasks) > 1:
        groups["**all**"] = tasks
    rows = [["task", "method", "trials", "unstable", "excess", "reached", "covered"]]
    for name, members in groups.items():
        rows += [row(name, method, overall([score(task, verdicts[task]) for task in members]))
                 for method, verdicts in results.items()]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, cells, widths))} |" for cells in rows)
