"""Each acquisition's regret beside that of BoTorch's same method, from the same opening points.

BoTorch's runs are kept in the build folder; delete them to run them again.
"""
import json

from problems import BUILD

CACHE = BUILD / "bench/botorch"


def campaign(contender, problem, seed):
    """The costs, in order."""
    costs = []
    opening = problem.opening_points(seed)
    for trial in range(problem.trials):
        point = opening[trial] if trial < problem.opening else contender.ask()
        costs.append(problem.cost(point))
        contender.tell(point, costs[-1])
    return costs


def botorch_campaign(acquisition, problem, seed):
    file = CACHE / f"{acquisition}-{problem.name}-{problem.opening}-{problem.trials}-{seed}.json"
    if not file.exists():
        from peers import BoTorch
        peer = BoTorch(acquisition, problem.dimensions, seed, logarithm=problem.spans_decades)
        costs = campaign(peer, problem, seed)
        CACHE.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(costs))
    return json.loads(file.read_text())
