"""pause, resume, stop, abort and confirm, and several workers."""
import collections
import os
import signal
import sqlite3

import numpy as np
import pytest
import scipy.stats

from harness import alive, mass_campaign, process_campaign, wait_until


def state(lab):
    return lab.json("status")["state"]


def test_a_pause_lets_the_episode_end_survives_a_kill_and_changes_no_trial(lab):
    lab.run(process_campaign(), "--db", "whole.db")
    (lab.folder / "rig.log").unlink()
    engine, client = lab.serve(process_campaign({"2": "hold"}))
    lab.wait_for_attempt(2)
    assert "the rig is still running" in lab("pause", "c.json").stdout
    assert state(lab) == "pausing"
    lab.release()
    wait_until(lambda: state(lab) == "paused")
    engine.kill()
    lab.finish(engine, -signal.SIGKILL)

    engine, client = lab.serve(process_campaign())
    assert client("best") and client("status")["state"] == "paused"
    assert lab.attempts() == [(1, "completed"), (2, "completed")]
    assert lab.json("resume") == {"resumed": True, "state": "running"}
    assert "The campaign is paused" in lab.finish(engine).stderr
    assert lab.results()[0] == lab.results("whole.db")[0]


def test_a_pause_is_set_and_ended_with_nothing_running(lab):
    lab.run(mass_campaign(), "--trials", 2)
    lab("pause", "c.json")
    assert lab.json("status")["paused"]
    assert lab.json("try", "kp=3")["status"] == "completed"
    assert "paused" in lab("confirm", "c.json", status=1).stderr
    lab("resume", "c.json")
    lab("run", "c.json")
    for command in ["resume", "stop", "abort"]:
        assert "not running" in lab(command, "c.json", status=1).stderr


def test_the_end_of_a_pause_is_no_go_ahead(lab):
    engine, client = lab.serve(process_campaign(safety={"confirm": "always"}))
    wait_until(lambda: client("status")["state"] == "waiting")
    client("pause")
    assert client("resume") == {"resumed": True, "state": "waiting"}
    assert lab.attempts() == []
    client("resume")
    lab.wait_for_attempt(1)


def test_stop_lets_the_episode_finish(lab):
    engine, _ = lab.serve(process_campaign({"2": "hold"}))
    lab.wait_for_attempt(2)
    lab("stop", "c.json")
    assert state(lab) == "stopping" and lab.rig_is_on()
    lab.release()
    lab.finish(engine, 3)
    assert lab.attempts() == [(1, "completed"), (2, "completed")] and state(lab) == "stopped"
    lab("run", "c.json")


def test_stop_does_not_wait_for_a_rest(lab):
    engine, client = lab.serve(process_campaign(safety={"rest": 1000}))
    wait_until(lambda: client("status")["trials"] == 1)
    client("stop")
    lab.finish(engine, 3)
    assert lab.attempts() == [(1, "completed")]


@pytest.mark.parametrize("words, status", [([], "interrupted"), (["--unstable"], "unstable")])
def test_abort_stops_the_rig_and_blames_the_gains_only_if_told_to(lab, words, status):
    engine, _ = lab.serve(process_campaign({"2": "hold"}, rig={"physical": True}))
    lab.wait_for_attempt(2)
    (lab.folder / "c.json").write_text("half edited")
    shown = lab("abort", "c.json", *words).stdout
    assert not lab.rig_is_on() and "stopped by the command `abort`" in shown
    lab.finish(engine, 3)
    assert lab.attempts() == [(1, "completed"), (2, status)]
    lab("run", "c.db")
    assert lab.attempts()[2] == (2 if status == "interrupted" else 3, "completed")


def test_abort_stops_the_rig_while_another_program_has_the_database_locked(lab):
    engine, client = lab.serve(process_campaign({"2": "hold"}))
    lab.wait_for_attempt(2)
    writer = sqlite3.connect(lab.folder / "c.db", isolation_level=None)
    writer.execute("BEGIN IMMEDIATE")
    lab.connect().send("exclude", trial=1)
    client("abort", unstable=True)
    wait_until(lambda: not lab.rig_is_on())
    writer.close()
    lab.finish(engine, 3)
    assert lab.attempts()[1] == (2, "unstable")


def test_abort_reaches_a_run_whose_socket_was_removed(lab):
    engine, client = lab.serve(process_campaign({"2": "hold"}))
    lab.wait_for_attempt(2)
    os.unlink(client("status")["socket"])
    assert "SIGTERM instead" in lab("abort", "c.json").stderr
    assert not lab.rig_is_on()
    lab.finish(engine, 3)


def test_confirm_takes_turns_outside_the_budget_and_gives_welchs_interval(lab):
    lab.run(mass_campaign(budget={"trials": 12}))
    best = lab.json("best")["parameters"]
    result = lab.json("confirm", "--repeats", 4)
    fresh = lab.sql("SELECT kp, cost FROM trials WHERE origin = 'confirm'")
    assert [kp for kp, _ in fresh] == [best["kp"], 2] * 4
    assert lab.json("status")["trials"] == 12

    ours, start = (np.array([cost for _, cost in fresh[side::2]]) for side in (0, 1))
    gain = result["gain"]
    assert gain["mean"] == pytest.approx(start.mean() - ours.mean())
    for edge in ["low", "high"]:
        test = scipy.stats.ttest_ind(start - gain[edge], ours, equal_var=False)
        assert test.pvalue == pytest.approx(0.05)
    assert result["verdict"] == "better" and lab.json("confirm", "--show") == result
    assert "The best is better than the start" in lab("confirm", "c.json", "--show").stdout
    lab("run", "c.json", "--trials", 13)
    assert lab.column("SELECT origin FROM trials WHERE trial = 21") == ["search"]


def reading(cost):
    return ['{"signals": {"y": [1]}}', f'{{"status": "completed", "cost": {cost}}}']


def test_confirm_exposes_a_lucky_reading(lab):
    costs = [5, 1, 5.2, 4.9, 4.7, 5.3, 5.1, 5.0]
    lab.run(process_campaign({str(n): reading(cost) for n, cost in enumerate(costs, 1)},
                             budget={"trials": 2}))
    assert "That could be noise" in lab("confirm", "c.json", "--repeats", 3).stdout


def test_confirm_in_a_running_campaign_ends_at_an_unstable_repeat(lab):
    engine, client = lab.serve(process_campaign(
        {"2": reading(0.1), "3": "hold", "6": ['{"status": "unstable"}']}, budget={"trials": 4}))
    lab.wait_for_attempt(3)
    confirming = lab.start("confirm", "c.json")
    assert "trials 4 to 13" in confirming.stderr.readline()
    lab.release()
    assert "unstable when repeated" in lab.finish(confirming).stdout
    lab.finish(engine)
    assert lab.column("SELECT origin FROM trials")[3:6] == ["confirm"] * 3
    assert lab.column("SELECT count(*) FROM trials") == [7]


def rigs_on(lab):
    switches = {e["pid"]: e["event"] for e in lab.events()}
    return [pid for pid, event in switches.items() if event == "on"]


def test_workers_run_at_once_and_a_kill_loses_no_result(lab):
    script = {str(attempt): "hold" for attempt in range(6, 9)}
    engine, _ = lab.serve(process_campaign(script, budget={"trials": 12}), "--workers", 3)
    for attempt in range(6, 9):
        lab.wait_for_attempt(attempt)
    assert len(rigs_on(lab)) == 3 and lab.json("status")["outstanding"] == [6, 7, 8]
    engine.kill()
    lab.finish(engine, -signal.SIGKILL)
    wait_until(lambda: not rigs_on(lab))
    assert lab.json("status")["trials"] == 5

    lab("run", "c.json", "--workers", 2)
    assert collections.Counter(status for _, status in lab.attempts()) == {
        "completed": 12, "interrupted": 3}


def test_abort_stops_every_worker(lab):
    engine, client = lab.serve(process_campaign({"*": "hold"}), "--workers", 8)
    pids = wait_until(lambda: len(rigs_on(lab)) == 4 and rigs_on(lab))  # the budget
    client("abort")
    lab.finish(engine, 3)
    assert not any(map(alive, pids))
    assert lab.attempts() == [(n, "interrupted") for n in range(1, 5)]


def test_a_worker_that_keeps_failing_halts_the_others_in_good_order(lab):
    ran = lab.run(process_campaign({"1": "hold", "*": "exit"}), "--workers", 2, status=1)
    assert "halted after 3 errors in a row" in ran.stderr
    assert lab.attempts() == [(1, "interrupted")] + [(2, "error")] * 3 and not rigs_on(lab)


def test_a_trial_costs_the_same_whichever_worker_runs_it(lab):
    campaign = mass_campaign(search={"acquisition": "random"}, budget={"trials": 20})
    lab.run(campaign, "--db", "one.db")
    lab.run(campaign, "--workers", 4)
    assert lab.results() == lab.results("one.db")


def test_a_physical_rig_is_never_shared(lab):
    ran = lab.run(process_campaign(rig={"physical": True}), "--workers", 2, status=2)
    assert "never shared" in ran.stderr and list(lab.files()) == ["c.json"]
