"""Writes reference.json: what scikit-learn and BoTorch make of one small data set.

It needs both, so the tests read its output and do not run it.
"""
import json
from pathlib import Path

import botorch
import gpytorch
import numpy as np
import sklearn
import torch
from botorch.acquisition.analytic import LogExpectedImprovement
from botorch.acquisition.max_value_entropy_search import qLowerBoundMaxValueEntropy
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

LENGTHSCALES = np.array([0.3, 0.6, 1.1])
AMPLITUDE, NOISE, ALPHA = 1.3, 0.15, 0.7
INCUMBENT, MINIMA = -1.0, [-1.05, -1.3, -1.9]

random = np.random.default_rng(0)
points = random.random((70, 3)).round(3)
values = (np.sin(6 * points[:, 0]) + points[:, 1] * points[:, 2]
          + NOISE * random.normal(size=len(points))).round(3)
probes = random.uniform([0.65, 0, 0], [1, 0.5, 1], (8, 3)).round(3)  # round the minimum


def best_level(covariance):
    """Neither library fits a constant mean at fixed hyperparameters."""
    solved = np.linalg.solve(covariance + NOISE ** 2 * np.eye(len(points)), np.ones(len(points)))
    return solved @ values / solved.sum()


def from_sklearn(profile):
    kernel = kernels.ConstantKernel(AMPLITUDE ** 2) * profile
    level = best_level(kernel(points / LENGTHSCALES))
    model = GaussianProcessRegressor(kernel, alpha=NOISE ** 2, optimizer=None)
    model.fit(points / LENGTHSCALES, values - level)
    mean, covariance = model.predict(probes / LENGTHSCALES, return_cov=True)
    return {"level": level, "log_likelihood": model.log_marginal_likelihood(),
            "mean": (mean + level).tolist(), "variance": covariance.diagonal().tolist(),
            "covariance_with_first": covariance[0].tolist()}


def from_botorch(level):
    """With the Matern 5/2 kernel. BoTorch maximises, so it gets the values negated."""
    torch.set_default_dtype(torch.float64)
    model = botorch.models.SingleTaskGP(
        torch.tensor(points), -torch.tensor(values).unsqueeze(-1), outcome_transform=None,
        covar_module=gpytorch.kernels.ScaleKernel(gpytorch.kernels.MaternKernel(ard_num_dims=3)))
    model.covar_module.base_kernel.lengthscale = torch.tensor(LENGTHSCALES)
    model.covar_module.outputscale = AMPLITUDE ** 2
    model.likelihood.noise = NOISE ** 2
    model.mean_module.constant = -level
    gibbon = qLowerBoundMaxValueEntropy(model.eval(), torch.tensor(probes), len(MINIMA))
    gibbon.posterior_max_values = -torch.tensor(MINIMA).unsqueeze(-1)
    batch = torch.tensor(probes).unsqueeze(1)
    return {"log_ei": LogExpectedImprovement(model, -INCUMBENT)(batch).tolist(),
            "gibbon": gibbon(batch).tolist()}


def main():
    profiles = {"se": kernels.RBF(), "matern32": kernels.Matern(nu=1.5),
                "matern52": kernels.Matern(nu=2.5), "rq": kernels.RationalQuadratic(alpha=ALPHA)}
    models = {name: from_sklearn(profile) for name, profile in profiles.items()}
    reference = {
        "made_with": f"scikit-learn {sklearn.__version__}, BoTorch {botorch.__version__}",
        "points": points.T.ravel().tolist(), "values": values.tolist(),
        "probes": probes.T.ravel().tolist(), "lengthscales": LENGTHSCALES.tolist(),
        "amplitude": AMPLITUDE, "noise": NOISE, "alpha": ALPHA, "incumbent": INCUMBENT,
        "minima": MINIMA, **models, **from_botorch(models["matern52"]["level"])}
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in reference.items()]
    Path(__file__).with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
