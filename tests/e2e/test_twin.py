"""The twin as users meet it: with a plant, a program and a device, in `status`, and on resume."""
import json
import math
import socket

import pytest

from harness import mass_campaign, wait_until


def external(**changes):
    return mass_campaign(rig={"driver": "external", "signals": ["y", "v", "u"]}, **changes)


def episode(kp, kd, device_gain=1.0):
    """A unit mass with no noise, as mass_campaign's law would drive it."""
    signals = {"t": [], "y": [], "v": [], "u": []}
    y = v = 0.0
    for k in range(60):
        u = device_gain * kp * (1 - y) - kd * v
        for name, value in zip(signals, (k * 0.05, y, v, u)):
            signals[name].append(value)
        y, v = y + 0.05 * v + 0.05**2 / 2 * u, v + 0.05 * u
    return signals


def tell_episodes(lab, count, spoil=lambda signals: None, **device):
    for _ in range(count):
        asked = lab.json("ask")
        signals = episode(**asked["parameters"], **device)
        spoil(signals)
        rows = [",".join(signals), *(",".join(map(repr, row)) for row in zip(*signals.values()))]
        (lab.folder / "episode.csv").write_text("\n".join(rows))
        lab("tell", "c.json", asked["trial"], "--signals", "episode.csv")


def test_with_a_plant_five_trials_do_what_thirty_do_without_the_twin(lab):
    lab.run(mass_campaign(rig={"plant": "mass", "noise": 0.001, "delay": 0.05},
                          budget={"trials": 5}))
    assert lab.json("status")["twin"] == {"in_use": True}
    assert "twin            in use" in lab("status", "c.json").stdout
    lab("run", "c.json", "--db", "plain.db", "--trials", 30, "--set", "search.twin=false")
    plain = lab.json("best", file="plain.db")["cost"]["mean"]
    assert lab.json("best")["cost"]["mean"] < 1.04 * plain
    assert lab.json("status", file="plain.db")["twin"]["reason"] == "it is turned off"

    foretold = lab.sql("SELECT value, cost FROM attempt_values JOIN attempts USING (attempt) "
                       "WHERE kind = 'forecast' AND name = 'twin_cost' AND trial = 4")
    assert math.isclose(*foretold[0], rel_tol=0.1)


def test_a_campaign_with_the_twin_resumes_into_the_very_same_trials(lab):
    lab.run(mass_campaign(budget={"trials": 14}), "--db", "whole.db")
    for trials in range(1, 15):
        lab("run", "c.json", "--trials", trials)
    assert lab.results() == lab.results("whole.db")
    assert lab.column("SELECT count(*) FROM attempts WHERE twin = 'in use'") == [13]


def test_signals_that_are_told_feed_the_twin(lab):
    lab.write(external())
    tell_episodes(lab, 5)
    assert lab.json("status")["twin"] == {"in_use": True}

    def cost(signals):
        return sum(0.05 * ((y - 1)**2 + 0.001 * u**2) for y, u in zip(signals["y"], signals["u"]))

    least = min(cost(episode(kp, kd / 2)) for kp in range(10, 50) for kd in range(8, 24))
    assert cost(episode(**lab.json("best")["parameters"])) < 1.03 * least


@pytest.mark.parametrize("changes, device, reason", [
    ({}, {"device_gain": 3}, 'the law does not match the device: it misses the recorded "u" by'),
    ({"search": {"acquisition": "ei"}}, {}, "an acquisition is named"),
])
def test_status_says_why_the_twin_is_not_in_use(lab, changes, device, reason):
    lab.write(external(**changes))
    tell_episodes(lab, 2, **device)
    assert "not in use: " + reason in lab("status", "c.json").stdout


def test_status_says_that_the_output_is_not_recorded(lab):
    lab.write(mass_campaign(rig={"driver": "external", "signals": ["y", "v"]}))
    tell_episodes(lab, 2, lambda signals: signals.pop("u"))
    assert lab.json("status")["twin"]["reason"] == 'the output "u" is not recorded'


def test_the_twin_cannot_be_asked_of_a_textbook_method(lab):
    refused = lab.run(mass_campaign(search={"twin": True, "acquisition": "es"}), status=2)
    assert "search.twin: the twin is part of the default search" in refused.stderr


def test_best_is_the_same_from_a_run_and_from_its_database(lab):
    lab.write(external())
    tell_episodes(lab, 4)
    at_rest = lab.json("best")
    lab.start("run", "c.json")
    path = wait_until(lambda: lab.json("status").get("socket"))
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(path)
        client.sendall(b'{"jsonrpc": "2.0", "id": 1, "method": "best"}\n')
        assert json.loads(client.makefile().readline())["result"] == at_rest


@pytest.mark.parametrize("twin", [True, False])
def test_a_campaign_ends_when_little_is_left_to_gain(lab, twin):
    campaign = mass_campaign(budget={"trials": 80, "min_gain_percent": 5}, search={"twin": twin})
    assert "more trials are unlikely to gain 5%" in lab.run(campaign).stderr
    stopped = lab.json("status")["trials"]
    assert 9 <= stopped < 60
    early = lab.json("best")["cost"]["mean"]
    lab("run", "c.json")
    assert lab.json("status")["trials"] == stopped

    lab.run({**campaign, "budget": {"trials": 80}})
    assert lab.json("status")["trials"] == 80
    assert lab.json("best")["cost"]["mean"] > 0.95 * early


def test_wider_ranges_and_narrower_ones_are_searched_anew(lab):
    def run(most, **budget):
        campaign = mass_campaign(rig={"plant": "mass", "noise": 0.001}, budget=budget)
        campaign["parameters"]["kp"]["max"] = most
        lab.run(campaign)
        return lab.json("best")

    narrow = run(6, trials=40, min_gain_percent=5)
    wide = run(200, trials=40, min_gain_percent=5)
    assert wide["cost"]["mean"] < 0.8 * narrow["cost"]["mean"]
    done = lab.json("status")["trials"]
    run(4, trials=done + 4)
    latest = lab.sql(f"SELECT kp FROM trials WHERE trial > {done} ORDER BY cost")
    assert latest[0][0] == pytest.approx(4, rel=0.02)


def test_a_limit_that_is_touched_but_never_passed_is_no_risk(lab):
    law = {"law": ["u = clamp(kp*(r - y) - kd*v, -5, 5)"], "outputs": ["u"]}
    lab.run(mass_campaign(rig={"plant": "mass", "noise": 0}, controller=law,
                          limits={"y": {"min": 0}, "u": {"min": -5, "max": 5}}))
    assert min(lab.column("SELECT value FROM attempt_values WHERE name = 'twin_stable'")) > 0.95


@pytest.mark.parametrize("kind, options", [("serial", []), ("can", ["--can"])])
def test_a_device_that_gets_its_setpoint_late_still_has_a_twin(lab, kind, options):
    lab.write(mass_campaign(rig={"plant": "mass", "noise": 0.001},
                            episode={"duration": 4, "dt": 0.02, "references": {"r": "t >= 0.5"}}))
    lab.start("emulate", "c.json", "--speed", 8, *options).stdout.readline()
    lab("run", f"c-{kind}.json")
    assert lab.column("SELECT twin FROM attempts WHERE trial > 2", f"c-{kind}.db") == 4 * ["in use"]
    best = lab.json("best", file=f"c-{kind}.json")
    assert best["cost"]["mean"] < 0.5 * best["baseline"]["cost"]["mean"]
