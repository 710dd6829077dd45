"""However a campaign is broken off, it resumes into the trials of an unbroken run."""
import itertools
import random
import re
import resource
import signal
import sqlite3
import time

import pytest

from harness import BUILD, mass_campaign, process_campaign


def search(acquisition, trials, initial=2):
    return mass_campaign(search={"acquisition": acquisition, "initial": initial},
                         budget={"trials": trials})


def unbroken(lab, campaign):
    lab.run(campaign, "--db", "whole.db")
    return lab.results("whole.db")


def with_fault(lab, fault, at, database):
    """Gives the run, or None if it ended before that step."""
    mark = lab.folder / "struck"
    mark.unlink(missing_ok=True)
    ran = lab("run", "c.json", "--db", database, status=None, env={
        "LD_PRELOAD": str(BUILD / "tests/libfaults.so"),
        "FAULT": fault, "FAULT_AT": str(at), "FAULT_MARK": str(mark)})
    return ran if mark.exists() else None


def reported(ran):
    return {int(n) for n in re.findall(r"^trial +(\d+)/.* (?:cost|unstable) ", ran.stderr, re.M)}


def stored(lab, database):
    trials = lab.json("trials", "--db", database)
    return {t["trial"] for t in trials if t["status"] in ("completed", "unstable")}


def check_resumes(lab, database, whole):
    lab("run", "c.json", "--db", database)
    assert lab.results(database) == whole
    counted = "SELECT count(*) FROM attempts WHERE status != 'interrupted'"
    assert lab.column(counted, database) == [len(whole[0])]
    assert lab.column("PRAGMA integrity_check", database) == ["ok"]
    assert [path.name for path in lab.folder.glob(database + "*")] == [database]


@pytest.mark.parametrize("share", range(4))
def test_killed_at_every_step_in_turn(lab, share):
    whole = unbroken(lab, search("es", 3))
    for step in itertools.count(1 + share, 4):
        database = f"{step}.db"
        ran = with_fault(lab, "kill", step, database)
        if ran is None:
            break
        assert ran.returncode == -signal.SIGKILL
        assert reported(ran) <= stored(lab, database)
        check_resumes(lab, database, whole)
    assert step > 100


@pytest.mark.parametrize("acquisition", ["es", "ei"])
def test_killed_at_random_instants(lab, acquisition):
    whole = unbroken(lab, search(acquisition, 40, initial=4))
    assert {row[1] for row in whole[0]} == {"completed", "unstable"}
    chance = random.Random(1)
    for kills in itertools.count():
        process = lab.start("run", "c.json")
        time.sleep(chance.uniform(0, 0.04 + kills / 500))
        process.kill()
        ran = lab.finish(process, status=None)
        assert reported(ran) <= stored(lab, "c.db")
        if ran.returncode != -signal.SIGKILL:
            break
    assert ran.returncode == 0 and kills > 2
    check_resumes(lab, "c.db", whole)


def test_a_full_disk_at_any_step_keeps_what_was_stored(lab):
    whole = unbroken(lab, search("ei", 3))
    halted = 0
    for step in itertools.count(1, 3):
        database = f"{step}.db"
        ran = with_fault(lab, "full", step, database)
        if ran is None:
            break
        if ran.returncode != 0:
            halted += 1
            assert ran.returncode == 1 and re.search("disk is full|No space left", ran.stderr)
        assert reported(ran) <= stored(lab, database)
        lab("run", "c.json", "--db", database)
        assert lab.results(database)[0] == whole[0]
    assert halted > 10


def test_a_full_disk_stops_the_rig_and_keeps_the_result_without_its_signals(lab):
    flood = ['{"signals": {"y": [' + "0," * 40000 + "0]}}", '{"status": "completed", "cost": 7}']
    ran = lab.run(process_campaign({"2": flood}), status=1, preexec_fn=lambda: resource.setrlimit(
        resource.RLIMIT_FSIZE, (300000, 300000)))
    assert "c.db: disk I/O error (File too large)" in ran.stderr
    assert not lab.rig_is_on()
    assert lab.sql("SELECT cost, reason FROM attempts WHERE trial > 1") == [
        (7, "the signals could not be stored")]


@pytest.mark.parametrize("acquisition", ["es", "ei", "pi", "random"])
def test_a_budget_spent_trial_by_trial_gives_the_same_trials(lab, acquisition):
    whole = unbroken(lab, search(acquisition, 9))
    for trials in range(1, 10):
        lab("run", "c.json", "--trials", trials)
    assert lab.results() == whole


def test_the_opening_design_goes_on_where_it_stopped(lab):
    whole = unbroken(lab, {**search("ei", 41, initial=40), "seed": 137})
    lab("run", "c.json", "--trials", 30)
    lab("run", "c.json")
    assert lab.results() == whole
    assert lab.column("SELECT origin FROM trials") == ["start"] + ["design"] * 39 + ["search"]
    assert lab.column("SELECT count(DISTINCT kp) FROM trials") == [41]


def test_another_seed_gives_other_trials(lab):
    whole = unbroken(lab, search("ei", 3))
    lab("run", "c.json", "--seed", 2)
    assert all(ours != theirs for ours, theirs in zip(lab.results()[0], whole[0]))


def test_the_killed_trial_is_marked_and_run_again_but_not_by_a_viewer(lab):
    lab.write(process_campaign({"5": "hold"}, budget={"trials": 10}))
    engine = lab.start("run", "c.json")
    first = lab.wait_for_attempt(5)
    assert lab.json("status")["state"] == "running"
    assert "already being run" in lab("run", "c.json", status=2).stderr
    engine.kill()
    lab.finish(engine, -signal.SIGKILL)
    assert lab.json("status")["state"] == "interrupted"
    assert lab.json("trials")[-1]["status"] == "running"

    lab("run", "c.db")
    again = lab.wait_for_attempt(6)
    assert [again[key] for key in ("trial", "parameters", "seed")] == [
        5, first["parameters"], first["seed"]]
    assert lab.attempts()[4:6] == [(5, "interrupted"), (5, "completed")]
    assert lab.column("SELECT status FROM trials") == ["completed"] * 10


def test_gains_that_twice_bring_down_a_physical_rig_are_abandoned(lab):
    lab.write(process_campaign({"2": "exit", "3": "exit"}, rig={"physical": True}))
    lab("run", "c.json", "--trials", 3)
    assert lab.attempts() == [(1, "completed"), (2, "error"), (2, "abandoned"), (3, "completed")]


def test_a_reader_never_holds_up_a_run_and_a_writer_only_delays_it(lab):
    lab.write(process_campaign({"2": "hold"}))
    engine = lab.start("run", "c.json")
    lab.wait_for_attempt(2)
    reader = sqlite3.connect(lab.folder / "c.db", isolation_level=None)
    reader.execute("BEGIN")
    before = reader.execute("SELECT * FROM trials").fetchall()
    writer = sqlite3.connect(lab.folder / "c.db", isolation_level=None)
    writer.execute("BEGIN IMMEDIATE")
    (lab.folder / "release").touch()
    for line in engine.stderr:
        if "locked by another program; waiting to store a result" in line:
            break
    assert not any(event.get("attempt") == 3 for event in lab.events())
    writer.close()

    lab.finish(engine)
    assert reader.execute("SELECT * FROM trials").fetchall() == before
    reader.close()
    assert lab.attempts() == [(n, "completed") for n in range(1, 5)]
