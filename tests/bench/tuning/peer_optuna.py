"""Optuna's GPSampler."""
import warnings

import optuna
from optuna.distributions import FloatDistribution

from observations import Observations
from task import Point

optuna.logging.set_verbosity(optuna.logging.WARNING)
warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)


def tune(seen: Observations, seed: int) -> Point | None:
    """Recommends the lowest feasible reading, because the sampler keeps its model private."""
    space = {p.name: FloatDistribution(p.low, p.high, log=p.log) for p in seen.task.parameters}
    sampler = optuna.samplers.GPSampler(
        seed=seed, n_startup_trials=0,
        constraints_func=(lambda t: t.user_attrs["violations"]) if seen.task.constraints else None)
    while not seen.spent():
        # A told value is final, and that of the unstable trials moves; so each step has a study.
        study = optuna.create_study(sampler=sampler)
        worst = [max(column) for column in zip(*(r.violations for r in seen.readings if r))]
        for point, reading, cost in zip(seen.points, seen.readings, seen.log_costs()):
            study.enqueue_trial(point, {"violations": reading.violations if reading else worst})
            study.tell(study.ask(space), cost)
        seen.measure(study.ask(space).params)
    feasible = seen.feasible()
    return seen.points[min(feasible, key=seen.log_costs().__getitem__)] if feasible else None
