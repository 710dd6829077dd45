"""The plants against published values, and against SciPy."""
import numpy as np
import pytest
from scipy import integrate, linalg, signal


def one_episode(lab, rig, episode, law, **more):
    lab.run({"parameters": {"k": {"min": 0, "max": 1, "start": 0}}, "rig": rig, "episode": episode,
             "controller": {"law": law}, "cost": "0", "budget": {"trials": 1}, **more})
    signals = {}
    for name, data in lab.sql("SELECT name, data FROM signals ORDER BY part"):
        signals[name] = np.append(signals.get(name, []), np.frombuffer(data, "<f8"))
    return signals


CART_POLE = {
    "plant": "equations",
    "constants": {"J": 5.79246825e-4, "c": "0.0804*0.147/(2*J)"},
    "states": {"x": "v", "v": "u - v", "a": "w",
               "w": "c*(9.81*sin(a) - (u - v)*cos(a)) - 0.0022*w/J"},
}


def test_tunecontrols_cart_pole_costs_its_published_value(lab):
    lab.run({
        "parameters": {"k3": {"min": -50, "max": -30, "start": -40},
                       "k4": {"min": -10, "max": -2.5, "start": -6.25}},
        "rig": CART_POLE,
        "episode": {"duration": 30, "dt": 0.02,
                    "references": {"r": "-2*(t > 1.99) + 4*(t > 9.99) - 2*(t > 19.99)"}},
        "controller": {
            "lqr": {"plant": CART_POLE, "continuous": True, "Q": [10, 10, 10, 10], "R": [1],
                    "gains": [["f1", "f2", "f3", "f4"]]},
            "law": ["u = clamp(f1*(x - r) + f2*v - k3*a - k4*w, -10, 10)"]},
        "cost": "mean(10*(abs(x - r) + abs(v) + abs(a) + abs(w)) + abs(u))",
        "budget": {"trials": 1}})
    (trial,) = lab.json("trials")
    assert trial["cost"] == pytest.approx(8.2734, abs=5e-5)
    assert list(trial["gains"].values()) == pytest.approx(
        [3.16227766, 6.22777786, 35.13889183, 4.22556948], abs=1e-7)


def test_the_mass_with_saturation_lag_and_a_fractional_delay(lab):
    rig = {"plant": "mass", "mass": 2, "damping": 0.7, "stiffness": 5, "lag": 0.08,
           "delay": 0.035, "saturation": 3}
    got = one_episode(lab, rig, {"duration": 4, "dt": 0.01}, ["u = 10"])
    _, step = signal.step(([3], np.polymul([2, 0.7, 5], [0.08, 1])), T=np.arange(800) * 0.005)
    assert np.array_equal(got["t"], np.arange(400) * 0.01)
    assert not got["y"][:4].any()
    assert got["y"][4:] == pytest.approx(step[1::2][:396], abs=1e-7)


def test_the_pole_falls_and_is_filtered_as_scipy_says(lab):
    rig = {"plant": "pole", "pole": "long", "noise": 0, "angle": 0.2}
    got = one_episode(lab, rig, {"duration": 2, "dt": 0.005}, ["u = 1"])
    r, inertia = 0.636666256657899, 0.117671340663077

    def slope(_, x):
        return x[1], (9.81 * np.sin(x[0]) - np.cos(x[0])) / r - 0.011603721783265 * x[1] / inertia

    angle = integrate.solve_ivp(slope, (0, 2), (0.2, 0), t_eval=got["t"],
                                rtol=1e-11, atol=1e-12).y[0]
    assert angle.max() > 3
    assert got["angle"] == pytest.approx(
        0.2 + signal.lfilter(*signal.butter(2, 10, fs=200), angle - 0.2), abs=1e-6)
    assert got["position"] == pytest.approx(got["t"] ** 2 / 2)


def test_noise_has_its_deviation_over_a_long_episode(lab):
    rig = {"plant": "equations", "states": {"x": {"start": "c", "derivative": "push"}},
           "constants": {"c": 5}, "disturbances": {"push": "2*noise()"},
           "sensors": {"true_x": "x", "y": "x + 0.3*noise()"}}
    got = one_episode(lab, rig, {"duration": 500, "dt": 0.01}, ["u = 0"])
    assert len(got["y"]) == 50000 and got["true_x"][0] == 5
    assert np.std(got["y"] - got["true_x"]) == pytest.approx(0.3, rel=0.02)
    assert np.std(np.diff(got["true_x"])) == pytest.approx(0.02, rel=0.02)


@pytest.mark.parametrize("continuous", [False, True])
def test_lqr_gains_with_two_inputs_and_full_weights_are_scipys(lab, continuous):
    a, b = np.array([[0, 1], [-9.81 * np.cos(2), -0.2]]), np.array([[0.5, 0], [1, 2]])
    q, r = np.array([[3, 1], [1, 2]]), np.diag([0.1, 7])
    plant = {"plant": "equations", "inputs": ["p", "q"], "operating_point": {"x": 2},
             "states": {"x": "v + 0.5*p", "v": "-9.81*sin(x) - 0.2*v + p + 2*q"}}
    lqr = {"plant": plant, "continuous": continuous, "Q": [["3 + k", 1], [1, 2]], "R": [0.1, 7],
           "gains": [["a", "b"], ["c", "d"]]}
    one_episode(lab, plant, {"duration": 1, "dt": 0.05}, [],
                controller={"lqr": lqr, "law": ["p = 0", "q = 0"]})
    if continuous:
        k = linalg.solve(r, b.T @ linalg.solve_continuous_are(a, b, q, r))
    else:
        a, b, *_ = signal.cont2discrete((a, b, np.eye(2), 0 * b), 0.05)
        x = linalg.solve_discrete_are(a, b, q, r)
        k = linalg.solve(r + b.T @ x @ b, b.T @ x @ a)
    assert list(lab.json("trials")[0]["gains"].values()) == pytest.approx(-k.ravel(), rel=1e-9)


def test_an_output_that_is_not_finite_never_reaches_the_plant(lab):
    got = one_episode(lab, {"plant": "mass"}, {"duration": 1, "dt": 0.1},
                      ["u = clamp(sqrt(0.25 - t), -1, 1)"])
    assert len(got["u"]) == 4
    assert lab.sql("SELECT status, reason FROM attempts") == [
        ("unstable", "u was not finite at t = 0.3")]
