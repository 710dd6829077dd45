"""gaintune's search, through bench_suggestion."""
import json
import subprocess

import numpy as np

from problems import BUILD


class Gaintune:
    def __init__(self, search, dimensions, seed):
        self.process = subprocess.Popen(
            [BUILD / "tests/bench_suggestion", str(dimensions), str(seed),
             json.dumps({"initial": 2, **search})],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.seconds = self.mebibytes = None  # of the last suggestion

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def tell(self, point, cost):
        print(*map(float, point), float(cost), file=self.process.stdin)

    def ask(self):
        print(file=self.process.stdin, flush=True)
        self.seconds, self.mebibytes, *point = map(float, self.process.stdout.readline().split())
        return np.array(point)


def our_regret(search, problem, seed):
    """Of the best trial."""
    with Gaintune(search, problem.dimensions, seed) as ours:
        return min(problem.campaign(ours, seed)) - problem.minimum
