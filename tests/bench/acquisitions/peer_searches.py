"""BoTorch and Optuna on one thread."""
import warnings

import numpy as np
import optuna
import torch
from botorch.acquisition import analytic
from botorch.acquisition.joint_entropy_search import qJointEntropySearch
from botorch.acquisition.max_value_entropy_search import qLowerBoundMaxValueEntropy
from botorch.acquisition.predictive_entropy_search import qPredictiveEntropySearch
from botorch.acquisition.thompson_sampling import PathwiseThompsonSampling
from botorch.acquisition.utils import get_optimal_samples
from botorch.exceptions.errors import OptimizationGradientError
from botorch.fit import fit_gpytorch_mll
from botorch.models import SingleTaskGP
from botorch.optim import optimize_acqf
from gpytorch.mlls import ExactMarginalLogLikelihood

OPTIMA = 12  # as many as gaintune draws

torch.set_num_threads(1)
torch.set_default_dtype(torch.float64)
optuna.logging.set_verbosity(optuna.logging.ERROR)
warnings.simplefilter("ignore")


class BoTorch:
    """Each fit starts from the last."""

    def __init__(self, acquisition, dimensions, seed, logarithm=False):
        torch.manual_seed(seed)
        self.acquisition, self.logarithm = acquisition, logarithm
        self.bounds = torch.tensor([[0.0] * dimensions, [1.0] * dimensions])
        self.points, self.costs, self.fitted = [], [], {}

    def tell(self, point, cost):
        self.points.append(point)
        self.costs.append(cost)

    def ask(self):
        costs = np.log(self.costs) if self.logarithm else np.array(self.costs)
        rewards = -torch.tensor(costs).unsqueeze(-1)
        model = SingleTaskGP(torch.tensor(np.array(self.points)), rewards)
        model.load_state_dict({**model.state_dict(), **self.fitted})
        fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
        self.fitted = {name: value.detach() for name, value in model.named_parameters()}
        rule = self.rule(model, rewards.max())
        try:
            return self.maximise(rule, with_grad=True)
        except OptimizationGradientError:  # PES's gradient can be NaN
            return self.maximise(rule, with_grad=False)

    def maximise(self, rule, with_grad):
        # All raw samples at once would take JES 49 GB at 1,000 trials.
        batch = 512 if len(self.points) < 500 or self.acquisition == "mes" else 8
        point, _ = optimize_acqf(rule, self.bounds, q=1, num_restarts=4, raw_samples=512,
                                 options={"maxiter": 200, "with_grad": with_grad,
                                          "init_batch_limit": batch},
                                 retry_on_optimization_warning=False)
        return point[0].detach().numpy()

    def rule(self, model, best):
        def optima():
            return [x.detach() for x in get_optimal_samples(model, self.bounds, OPTIMA)]

        return {
            "ei": lambda: analytic.LogExpectedImprovement(model, best),
            "pi": lambda: analytic.LogProbabilityOfImprovement(model, best),
            "ucb": lambda: analytic.UpperConfidenceBound(model, beta=4.0),  # two deviations
            "thompson": lambda: PathwiseThompsonSampling(model),
            "mes": lambda: qLowerBoundMaxValueEntropy(
                model, torch.rand(1000, self.bounds.shape[1]), num_mv_samples=OPTIMA),
            "jes": lambda: qJointEntropySearch(model, *optima()),
            "pes": lambda: qPredictiveEntropySearch(model, optima()[0]),
        }[self.acquisition]()


class Optuna:
    def __init__(self, dimensions, seed):
        self.study = optuna.create_study(sampler=optuna.samplers.GPSampler(seed=seed))
        self.space = {f"x{i}": optuna.distributions.FloatDistribution(0, 1)
                      for i in range(dimensions)}
        self.asked = None

    def tell(self, point, cost):
        if self.asked is None:
            self.study.add_trial(optuna.trial.create_trial(
                params=dict(zip(self.space, map(float, point))), distributions=self.space,
                value=float(cost)))
        else:
            self.study.tell(self.asked, float(cost))
        self.asked = None

    def ask(self):
        self.asked = self.study.ask(self.space)
        return np.array([self.asked.params[name] for name in self.space])
