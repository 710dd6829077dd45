"""ask and tell, as commands and over the socket."""
import itertools
import json
import math
import random
import signal
import sqlite3
import sys
import threading
import time

import pytest

from harness import Refused, bowl, external_campaign, mass_campaign, wait_until


def by_commands(lab, *words):
    while "done" not in (asked := lab.json("ask", *words)):
        lab("tell", "c.json", asked["trial"], "--cost", bowl(asked["parameters"]), *words)


def test_commands_and_the_socket_make_the_same_trials_and_leave_one_file(lab):
    lab.write(external_campaign(budget={"trials": 8}))
    by_commands(lab, "--db", "plain.db")
    assert sorted(lab.files()) == ["c.json", "plain.db"]
    assert lab.json("status", file="plain.db")["state"] == "finished"
    assert lab.column("SELECT count(*) FROM runs", "plain.db") == [1]

    engine, client = lab.serve(external_campaign(budget={"trials": 8}))
    for _ in range(3):
        asked = client("ask")
        client("tell", trial=asked["trial"], cost=bowl(asked["parameters"]))
    by_commands(lab)
    lab.finish(engine)
    assert lab.results() == lab.results("plain.db")


def test_asking_and_telling_twice(lab):
    lab.write(external_campaign())
    assert "no trial has been asked" in lab("tell", "c.json", 1, "--cost", 1, status=2).stderr
    assert lab.json("ask") == lab.json("ask") == {
        "trial": 1, "parameters": {"kp": 2, "kd": 4}, "gains": {}}
    for words, message in [([1], "give its cost"), ([2, "--cost", 1], "there is no trial 2"),
                           ([1, "--cost", "low"], "must be a number"),
                           ([1, "--cost", "1,234"], "could be 1234 or 1.234"),
                           ([1, "--cost", 1, "--metric", "KP=1"], '"kp" is a parameter'),
                           ([1, "--cost", 1, "--applied", "ki=1"], "unknown key")]:
        assert message in lab("tell", "c.json", *words, status=2).stderr
    told = lab.json("tell", 1, "--cost", -1.5)
    assert told["cost"] == -1.5 and lab.json("tell", 1, "--cost", "-1,5") == told
    for words in [["--cost", 2], ["--unstable"], ["--cost", -1.5, "--metric", "m=1"]]:
        assert "already told: cost -1.5" in lab("tell", "c.json", 1, *words, status=2).stderr
    assert lab.attempts() == [(1, "completed")]


def test_each_way_that_a_trial_can_end(lab):
    lab.write(external_campaign(constraints={"over": {"max": 0.1}}))
    first = lab.json("ask")
    assert lab.json("tell", 1, "--error", "cable")["reason"] == "cable"
    assert lab.json("ask") == first
    assert 'no metric "over"' in lab("tell", "c.json", 1, "--cost", 1, status=2).stderr
    for words in [["--cost", 3, "--metric", "over=0.05", "--applied", "kp=2.1"],
                  ["--cost", 1, "--metric", "over=0.5"], ["--unstable"], ["--cost", "nan"]]:
        lab("tell", "c.json", lab.json("ask")["trial"], *words)
    assert lab.sql("SELECT status, cost, feasible, over FROM trials") == [
        ("completed", 3, 1, 0.05), ("completed", 1, 0, 0.5), *[("unstable", None, 0, None)] * 2]
    assert lab.json("best")["applied"] == {"kp": 2.1}


def test_three_errors_in_a_row_halt_a_run(lab):
    engine, client = lab.serve(external_campaign())
    for _ in range(3):
        client("tell", trial=client("ask")["trial"], status="error", message="no power")
    assert "halted after 3 errors in a row: no power" in lab.finish(engine, 1).stderr


def test_told_signals_are_scored_and_stored_as_a_plants_are(lab):
    simulated = mass_campaign(budget={"trials": 4}, search={"acquisition": "random"})
    lab.run(simulated, "--db", "plant.db")
    told = {**simulated, "rig": {"driver": "external", "signals": ["y", "v", "u"]}}
    engine, client = lab.serve(told)
    assert client("ask")["episode"] == simulated["episode"]
    whole = lab.json("signals", 1, file="plant.db")
    for params, message in [({"cost": 1}, "from the signals"),
                            ({"signals": {**whole, "y": [0]}}, '"v" has 60 samples'),
                            ({"signals": {"y": [0]}}, 'no list "v"'),
                            ({"signals": {k: v[:9] for k, v in whole.items()}}, "came up short")]:
        with pytest.raises(Refused, match=message):
            client("tell", trial=1, **params)
    client("tell", trial=1, signals=whole)
    for trial in (2, 3, 4):
        text = lab("signals", "plant.db", client("ask")["trial"]).stdout
        if trial == 3:
            text = "Scope export\n\n" + text.upper().replace(",", ";").replace(".", ",")
        (lab.folder / "episode.csv").write_text(text)
        lab("tell", "c.json", trial, "--signals", "episode.csv")
    lab.finish(engine)
    assert lab.results() == lab.results("plant.db")
    assert set(lab.column("SELECT status FROM trials")) == {"completed", "unstable"}


def test_several_trials_are_outstanding_when_asked_for(lab):
    lab.write(external_campaign(budget={"trials": 4}))
    askers = [lab.start("ask", "c.json", "--worker", name, "--json") for name in "abc"]
    asked = {name: json.loads(lab.finish(one).stdout) for name, one in zip("abc", askers)}
    assert sorted(one["trial"] for one in asked.values()) == [1, 2, 3]

    engine, client = lab.serve(external_campaign(budget={"trials": 4}))
    assert client("ask", worker="b") == asked["b"]
    assert client("ask", worker="b", another=True)["trial"] == 4
    assert client("ask") == {"done": True, "outstanding": [1, 2, 3, 4]}
    client("exclude", trial=2, reason="its worker has gone")
    assert client("ask")["trial"] == 5
    for trial in (5, 3, 1, 4):
        client("tell", trial=trial, cost=trial)
    lab.finish(engine)
    assert lab.column("SELECT count(DISTINCT kp) FROM trials") == [5]


def test_outstanding_trials_do_not_crowd_one_point(lab):
    _, client = lab.serve(external_campaign(budget={"trials": 20}))
    for _ in range(6):
        asked = client("ask")
        client("tell", trial=asked["trial"], cost=bowl(asked["parameters"]))
    batch = [client("ask", another=True)["parameters"] for _ in range(4)]
    places = [(point["kp"] / 10, math.log10(point["kd"]) / 2) for point in batch]
    assert min(math.dist(*pair) for pair in itertools.combinations(places, 2)) > 0.01


def test_a_pause_a_stop_and_an_abort(lab):
    engine, client = lab.serve(external_campaign())
    first = client("ask")
    client("pause")
    with pytest.raises(Refused) as refusal:
        client("ask")
    assert refusal.value.code == -32002
    client("resume")
    client("stop")
    lab.finish(engine, 3)
    assert lab.json("ask") == first

    engine, client = lab.serve(external_campaign())
    lab("abort", "c.json", "--unstable")
    lab.finish(engine, 3)
    assert lab.attempts() == [(1, "unstable")]


def test_try_and_confirm_go_through_ask(lab):
    lab.write(external_campaign(budget={"trials": 1}))
    by_commands(lab)
    assert lab.json("try", "kp=4", "kd=2")["status"] == "pending"
    by_commands(lab)
    assert lab.json("confirm", "--repeats", 2) == {"first": 3, "last": 6}
    by_commands(lab)
    assert lab.json("confirm", "--show")["gain"] == {"mean": 8, "low": 8, "high": 8}


def test_a_pending_trial_guards_its_campaign_against_edits(lab):
    lab.write(external_campaign())
    lab("ask", "c.json")
    lab.write(external_campaign(parameters={"other": {"min": 0, "max": 1}}))
    assert "incomparable" in lab("ask", "c.json", status=2).stderr
    assert lab.json("tell", 1, "--cost", 1)["parameters"] == {"kp": 2, "kd": 4}


def test_only_an_external_rig_is_asked(lab):
    lab.write(mass_campaign())
    assert '"driver": "external"' in lab("ask", "c.json", status=2).stderr
    assert list(lab.files()) == ["c.json"]


def test_every_acknowledged_tell_survives_a_kill(lab):
    campaign = external_campaign(search={"acquisition": "random"}, budget={"trials": 100000})
    chance = random.Random(1)
    acknowledged = {}
    for _ in range(15):
        engine, client = lab.serve(campaign)
        killer = threading.Timer(chance.uniform(0, 0.05), engine.kill)
        with pytest.raises(OSError):
            while True:
                asked = client("ask")
                client("tell", trial=asked["trial"], cost=bowl(asked["parameters"]))
                acknowledged[asked["trial"]] = bowl(asked["parameters"])
                if killer.ident is None:
                    killer.start()
        lab.finish(engine, -signal.SIGKILL)
        assert acknowledged.items() <= dict(lab.sql("SELECT trial, cost FROM trials")).items()
    assert len(acknowledged) >= 15
    assert lab.column("SELECT max(attempt) - max(trial) FROM attempts") == [0]


def test_a_killed_run_is_not_taken_for_the_one_that_is_starting(lab):
    engine, _ = lab.serve(external_campaign())
    engine.kill()
    lab.finish(engine, -signal.SIGKILL)
    writer = sqlite3.connect(lab.folder / "c.db", isolation_level=None)
    writer.execute("BEGIN IMMEDIATE")  # which keeps the next run from recording itself
    engine = lab.start("run", "c.json")
    assert "Running 6 trials" in engine.stderr.readline()
    status = lab.json("status")
    assert status["state"] == "interrupted" and "socket" not in status
    writer.close()
    assert lab.connect()("status")["state"] == "running"


def test_a_minutes_reader_and_a_ten_second_writer_lose_us_nothing(lab):
    engine, client = lab.serve(
        external_campaign(search={"acquisition": "random"}, budget={"trials": 100000}))
    reader, writer = (sqlite3.connect(lab.folder / "c.db", isolation_level=None) for _ in "rw")
    reader.execute("BEGIN")
    assert reader.execute("SELECT count(*) FROM trials").fetchall() == [(0,)]
    until = time.monotonic() + 60

    trial = client("ask")["trial"]
    writer.execute("BEGIN IMMEDIATE")
    client.send("tell", trial=trial, cost=trial)
    time.sleep(10)
    assert lab.connect()("status")["outstanding"] == [trial]
    writer.close()
    assert client.result()["cost"] == trial
    while time.monotonic() < until:
        trial = client("ask")["trial"]
        client("tell", trial=trial, cost=trial)
        time.sleep(0.2)
    reader.close()
    engine.kill()
    assert trial > 10
    assert lab.column("SELECT cost FROM trials") == list(range(1, trial + 1))


def improved(lab):
    best = lab.json("best", file="external.json")
    return best["cost"]["mean"] < 0.5 * best["baseline"]["cost"]["mean"]


def test_the_python_example(lab):
    lab("init", "external")
    engine = lab.start("run", "external.json")
    wait_until(lambda: lab.json("status", file="external.json").get("socket"))
    assert "'kp'" in lab.shell(sys.executable, "-I", "-S", "external.py")
    lab.finish(engine)
    assert improved(lab)


def test_the_shell_example(lab):
    lab("init", "external")
    assert "lower than at the start" in lab.shell("sh", "external.sh") and improved(lab)


def test_a_law_is_described_later_and_the_twin_learns_from_signals_told_on_standard_input(lab):
    simulated = mass_campaign()
    lab.write(simulated, "plant.json")
    campaign = {**simulated, "rig": {"driver": "external", "signals": ["y", "v", "u"]}}
    lab.write({**campaign, "controller": None})
    assert "twin will not be used" in " ".join(lab("check", "c.json").stdout.split())
    for trial in (1, 2, 3):
        gains = lab.json("ask")["parameters"]
        lab("try", "plant.json", *(f"{name}={value}" for name, value in gains.items()))
        lab.shell("sh", "-c", f"gaintune signals plant.json {trial} --json | "
                              f"gaintune tell c.json {trial} --signals -")
    lab.write(campaign)
    assert "twin will be used" in " ".join(lab("check", "c.json").stdout.split())
    lab("ask", "c.json")
    assert lab.json("status")["twin"]["in_use"]
    lab.write({**campaign, "controller": {"law": ["u = kp*(r - y)"], "outputs": ["u"]}})
    assert "incomparable" in lab("check", "c.json", status=2).stderr
