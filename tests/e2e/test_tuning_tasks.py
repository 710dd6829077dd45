"""The benchmark's tasks are valid campaigns, and their stored optima still hold."""
import pytest

from simulator import Simulator
from task import all_tasks


@pytest.mark.parametrize("task", all_tasks(), ids=lambda task: task.name)
def test_a_task_is_valid_and_its_optimum_is_reproduced(lab, task):
    lab("check", task.file, "--db", "c.db")
    optimum = task.optimum()
    values = [f"{name}={value!r}" for name, value in optimum.parameters.items()]
    tried = lab.json("try", *values, "--db", "c.db", "--seed", 7, file=task.file)
    with Simulator(task) as simulator:
        assert simulator.episodes(optimum.parameters, seed=7, trial=1).cost == tried["cost"]
        # Another CPU rounds otherwise, which a quantised sensor turns into other noise.
        assert simulator.true_cost(optimum.parameters) == pytest.approx(optimum.cost, rel=0.02)
        assert simulator.true_cost(task.start()) > 1.5 * optimum.cost
