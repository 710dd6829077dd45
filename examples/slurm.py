"""The simulation of slurm.json. srun carries its input and output to and from a node."""
import json
import os
import sys


def simulate(kp: float, kd: float, dt: float = 1e-4) -> float:
    """Replace this with your own. It is the cost of a mass's step response, with a slow motor."""
    position = speed = force = cost = 0.0
    for _ in range(round(5 / dt)):
        force += dt / 0.03 * (kp * (1 - position) - kd * speed - force)
        speed += dt * force
        position += dt * speed
        cost += dt * ((1 - position) ** 2 + 0.001 * force**2)
    return cost


for line in sys.stdin:
    request = json.loads(line)
    if "trial" in request:  # and not a stop, which comes too late for so short an episode
        print(json.dumps({"status": "completed", "cost": simulate(**request["parameters"]),
                          "metrics": {"job": int(os.environ.get("SLURM_JOB_ID", 0))}}), flush=True)
