"""BoTorch's LogEI in a trust region, after TuRBO (Eriksson et al. 2019)."""
import torch
from botorch.acquisition.analytic import LogConstrainedExpectedImprovement, LogExpectedImprovement
from botorch.fit import fit_gpytorch_mll
from botorch.models import ModelListGP, SingleTaskGP
from botorch.models.transforms import Standardize
from botorch.models.utils.gpytorch_modules import get_covar_module_with_dim_scaled_prior
from botorch.optim import optimize_acqf
from gpytorch.mlls import ExactMarginalLogLikelihood

from observations import Observations
from task import Point


class TrustRegion:
    """Its side doubles after a row of successes and halves after a row of failures."""

    FIRST, LEAST, MOST = 0.4, 0.02, 1.6

    def __init__(self, size: int) -> None:
        self._side = self.FIRST
        self._patience = max(4, size)
        self._successes = self._failures = 0

    def update(self, improved: bool) -> None:
        self._successes = self._successes + 1 if improved else 0
        self._failures = 0 if improved else self._failures + 1
        if self._successes == 3:
            self._side, self._successes = min(2 * self._side, self.MOST), 0
        if self._failures == self._patience:
            self._side, self._failures = self._side / 2, 0
        if self._side < self.LEAST:
            self._side = self.FIRST

    def bounds(self, centre: torch.Tensor, lengthscales: torch.Tensor) -> torch.Tensor:
        reach = self._side / 2 * lengthscales / lengthscales.log().mean().exp()
        return torch.stack([centre - reach, centre + reach]).clamp(0, 1)


def fitted(x: torch.Tensor, values: list[float]) -> SingleTaskGP:
    model = SingleTaskGP(
        x, torch.tensor(values, dtype=torch.double).unsqueeze(-1), outcome_transform=Standardize(1),
        covar_module=get_covar_module_with_dim_scaled_prior(x.shape[1], use_rbf_kernel=False))
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    return model


class Belief:
    """Models of minus the log cost and of each constraint, and the trial that they favour."""

    def __init__(self, seen: Observations) -> None:
        self.x = torch.tensor([seen.task.to_unit(p) for p in seen.points], dtype=torch.double)
        self.merit = fitted(self.x, [-cost for cost in seen.log_costs()])
        stable = [i for i, reading in enumerate(seen.readings) if reading]
        self.constraints = [fitted(self.x[stable], list(column))
                            for column in zip(*(r.violations for r in seen.readings if r))]
        with torch.no_grad():
            means = self.merit.posterior(self.x).mean.flatten().tolist()
            overstepped = [model.posterior(self.x).mean.flatten() > 0 for model in self.constraints]
        feasible = [i for i in seen.feasible() if not any(over[i] for over in overstepped)]
        self.best = max(feasible or seen.feasible() or stable, key=means.__getitem__)
        self.best_merit = means[self.best]

    def propose(self, region: TrustRegion) -> list[float]:
        if self.constraints:
            acquisition = LogConstrainedExpectedImprovement(
                ModelListGP(self.merit, *self.constraints), self.best_merit, objective_index=0,
                constraints={i + 1: (None, 0.0) for i in range(len(self.constraints))})
        else:
            acquisition = LogExpectedImprovement(self.merit, self.best_merit)
        lengthscales = self.merit.covar_module.lengthscale.detach().flatten()
        x, _ = optimize_acqf(acquisition, region.bounds(self.x[self.best], lengthscales), q=1,
                             num_restarts=5, raw_samples=512, options={"maxiter": 100})
        return list(x.flatten().tolist())


def tune(seen: Observations, seed: int) -> Point | None:
    """Recommends the feasible trial with the best posterior mean."""
    torch.manual_seed(seed)
    region = TrustRegion(len(seen.task.parameters))
    while not seen.spent():
        lowest = min((r.cost for r in seen.readings if r and r.feasible), default=torch.inf)
        reading = seen.measure(seen.task.from_unit(Belief(seen).propose(region)))
        region.update(reading is not None and reading.feasible and reading.cost < 0.999 * lowest)
    return seen.points[Belief(seen).best] if seen.feasible() else None
