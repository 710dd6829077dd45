"""Whatever fails, the rig ends up stopped and the record says what happened."""
import os
import signal

import pytest

from harness import FAULTY_PLUGINS, alive, mass_campaign, process_campaign, wait_until, worker_of

RETRIED = [(1, "completed"), (2, "error"), (2, "completed"), (3, "completed"), (4, "completed")]


def holding(lab, **options):
    """A campaign in the middle of its second episode."""
    lab.write(process_campaign({"2": "hold"}))
    engine = lab.start("run", "c.json", **options)
    return engine, lab.wait_for_attempt(2)["pid"], worker_of(engine)


def second_attempt(lab):
    return lab.sql("SELECT status, reason, stop FROM attempts WHERE attempt = 2")[0]


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGTSTP", "SIGQUIT"])
def test_a_signal_to_the_whole_group_stops_the_rig(lab, name):
    engine, rig, worker = holding(lab, start_new_session=True)
    os.killpg(engine.pid, getattr(signal, name))
    assert "the same command resumes" in lab.finish(engine, 3).stderr
    assert not lab.rig_is_on() and not alive(rig) and not alive(worker)
    assert second_attempt(lab) == ("interrupted", "the run was stopped", "confirmed")
    assert sorted(lab.files()) == ["c.db", "c.json", "rig.log"]
    assert lab.json("status")["state"] == "stopped"


def test_under_nohup_a_run_outlives_its_terminal(lab):
    engine, _, _ = holding(lab, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    engine.send_signal(signal.SIGHUP)
    engine.stderr.close()
    (lab.folder / "release").touch()
    assert engine.wait(60) == 0
    assert lab.json("status")["trials"] == 4


def test_the_worker_stops_the_rig_when_the_engine_dies(lab):
    engine, rig, worker = holding(lab)
    engine.kill()
    wait_until(lambda: not alive(rig) and not alive(worker))
    assert not lab.rig_is_on()


def test_the_worker_stops_the_rig_when_the_engine_freezes(lab):
    engine, rig, worker = holding(lab)
    engine.send_signal(signal.SIGSTOP)
    wait_until(lambda: not lab.rig_is_on() and not alive(worker))
    engine.send_signal(signal.SIGCONT)
    lab.finish(engine)
    assert second_attempt(lab) == ("interrupted", "the engine stopped answering", "confirmed")
    assert lab.json("status")["trials"] == 4


def test_the_rig_hears_of_it_when_both_die(lab):
    engine, rig, worker = holding(lab)
    engine.send_signal(signal.SIGSTOP)
    os.kill(worker, signal.SIGKILL)
    engine.kill()
    wait_until(lambda: not alive(rig))
    assert not lab.rig_is_on()


@pytest.mark.parametrize("number, reason", [(signal.SIGKILL, "signal 9"), (signal.SIGSTOP, "hung")])
def test_a_worker_that_dies_or_freezes_is_replaced(lab, number, reason):
    engine, rig, worker = holding(lab)
    os.kill(worker, number)
    lab.finish(engine)
    assert lab.attempts() == RETRIED
    assert reason in second_attempt(lab)[1] and second_attempt(lab)[2] == "sent"
    assert [event["event"] for event in lab.events()][3:6] == ["on", "off", "started"]


def faulty_plant():
    return {
        "plugin_path": str(FAULTY_PLUGINS),
        "parameters": {"k": {"min": 0, "max": 1}},
        "rig": {"plant": "faulty_plant", "watchdog": 1},
        "episode": {"duration": 10, "dt": 1},
        "controller": {"law": ["u = k"]},
        "cost": "mean(y)",
        "budget": {"trials": 4},
    }


@pytest.mark.parametrize("fault, reason", [
    ("crash", 'plant "faulty_plant" died of signal 6'), ("hang", "hung for 1 s"),
    ("fail", "ordered to fail")])
def test_a_plant_that_fails_costs_one_attempt(lab, fault, reason):
    lab.run(faulty_plant(), "--db", "whole.db")
    lab("run", "c.json", "--trials", 1)
    (lab.folder / f"{fault}-once").touch()
    lab("run", "c.json")
    assert lab.attempts() == RETRIED
    assert reason in second_attempt(lab)[1]
    assert lab.results() == lab.results("whole.db")


def test_three_errors_in_a_row_halt_the_campaign_until_it_is_run_again(lab):
    (lab.folder / "fail-always").touch()
    assert "3 errors in a row: ordered to fail" in lab.run(faulty_plant(), status=1).stderr
    assert lab.attempts() == [(1, "error")] * 3
    assert "ordered to fail" in lab("status", "c.json").stdout
    (lab.folder / "fail-always").unlink()
    lab("run", "c.json")
    assert lab.json("status")["trials"] == 4


def test_a_hung_worker_ends_itself_when_there_is_no_engine(lab):
    (lab.folder / "hang-once").touch()
    lab.write(faulty_plant())
    engine = lab.start("run", "c.json", "--set", "rig.watchdog=2")
    wait_until(lambda: not (lab.folder / "hang-once").exists())
    worker = worker_of(engine)
    engine.kill()
    wait_until(lambda: not alive(worker))


def faulty_search():
    return mass_campaign(plugin_path=[str(FAULTY_PLUGINS)],
                         search={"acquisition": "faulty_rule", "initial": 3, "timeout": 2})


@pytest.mark.parametrize("fault, said", [("crash", "died of signal 6"), ("hang", "longer than 2")])
def test_an_acquisition_that_crashes_or_hangs_is_asked_again(lab, fault, said):
    lab.run(faulty_search(), "--db", "whole.db")
    (lab.folder / f"{fault}-once").touch()
    assert said in lab("run", "c.json").stderr
    assert lab.results() == lab.results("whole.db")


@pytest.mark.parametrize("fault", ["nan", "fail"])
def test_a_numerical_failure_repeats_the_best_trial_and_then_halts(lab, fault):
    (lab.folder / f"{fault}-always").touch()
    assert "the search failed 3 times in a row" in lab.run(faulty_search(), status=1).stderr
    best = lab.sql("SELECT kp, kd FROM trials WHERE trial <= 3 AND feasible ORDER BY cost")[0]
    assert lab.sql("SELECT kp, kd, origin FROM trials WHERE trial > 3") == [(*best, "fallback")] * 2
