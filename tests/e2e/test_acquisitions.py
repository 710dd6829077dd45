"""The acquisitions and kernels, in whole campaigns."""
import itertools
import math

import pytest

from harness import bowl, external_campaign, mass_campaign

FAMILY = [("ucb", "matern32"), ("thompson", "rq"), ("mes", "additive"), ("jes", "matern52"),
          ("pes", "se")]


def hard_campaign(acquisition, kernel):
    """High gains are unstable, and the cheapest stable ones overshoot."""
    return mass_campaign(
        parameters={"kp": {"min": 1, "max": 200, "scale": "log", "type": "integer"},
                    "kd": {"min": 0, "max": 20, "step": 0.25},
                    "share": {"choices": [0.5, 1, 2]}},
        controller={"law": ["u = kp*(r - y) - share*kd*v"], "outputs": ["u"]},
        constraints={"over": {"max": 0.02}},
        search={"acquisition": acquisition, "kernel": kernel}, budget={"trials": 40})


@pytest.mark.parametrize("acquisition, kernel", FAMILY)
def test_a_search_keeps_to_steps_learns_what_fails_and_resumes_exactly(lab, acquisition, kernel):
    lab.run(hard_campaign(acquisition, kernel))
    lab("run", "c.json", "--db", "broken.db", "--trials", 17)
    lab("run", "c.json", "--db", "broken.db")
    assert lab.results("broken.db") == lab.results()

    assert set(lab.column("SELECT origin FROM trials WHERE trial > 10")) == {"search"}
    for kp, kd, share in lab.sql("SELECT kp, kd, share FROM trials"):
        assert kp % 1 == 0 and kd % 0.25 == 0 and share in (0.5, 1, 2)

    lab("run", "c.json", "--db", "random.db", "--set", "search.acquisition=random")
    # The optimum is on the constraint's edge, so only gross misses count against a search.
    late = ("SELECT total(status = 'unstable'), total(over > 0.1), "
            "min(CASE WHEN feasible THEN cost END) FROM trials WHERE trial > 10")
    (unstable, misses, cost), = lab.sql(late)
    (blind_unstable, blind_misses, blind_cost), = lab.sql(late, "random.db")
    assert unstable <= blind_unstable / 2
    assert unstable + misses <= (blind_unstable + blind_misses) / 2
    assert cost < 0.8 * blind_cost


@pytest.mark.parametrize("acquisition", ["ei", "es", *(name for name, _ in FAMILY)])
def test_pending_trials_are_kept_apart(lab, acquisition):
    _, client = lab.serve(
        external_campaign(search={"acquisition": acquisition}, budget={"trials": 20}))
    for _ in range(8):
        asked = client("ask")
        client("tell", trial=asked["trial"], cost=bowl(asked["parameters"]))
    pending = [client("ask", another=True)["parameters"] for _ in range(4)]
    places = [(point["kp"] / 10, math.log10(point["kd"]) / 2) for point in pending]
    assert min(math.dist(*pair) for pair in itertools.combinations(places, 2)) > 0.02


def test_the_default_search_dares_each_word_after_a_failure(lab):
    campaign = mass_campaign(search={"twin": False}, limits={"y": {"max": 1.3}},
                             cost="integral((y - r)^2 + 0.001*u^2)*if(mode == 2, 0.6, 1)",
                             budget={"trials": 30})
    campaign["parameters"]["mode"] = {"choices": ["soft", "firm", "hard"], "start": "soft"}
    lab.write(campaign)
    modes = [lab.json("run", "--seed", seed, "--db", f"{seed}.db")["parameters"]["mode"]
             for seed in range(8)]
    assert modes.count("hard") >= 7
