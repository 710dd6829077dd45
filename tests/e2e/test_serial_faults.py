"""On a device with no watchdog, each fault ends with the rig stopped, the right status and reason
stored, and the campaign able to go on."""
import os
import resource
import signal
import time

import pytest

from harness import FAULTY_PLUGINS, alive, wait_until, worker_of
from text_device import serial_campaign


def in_second_trial(lab, device, rig=None, **changes):
    device.freeze_at = 2
    lab.write(serial_campaign(rig, plugin_path=str(FAULTY_PLUGINS), **changes))
    engine = lab.start("run", "c.json", start_new_session=True)
    wait_until(device.frozen)
    return engine


def second_attempt(lab):
    query = "SELECT status, reason, stop FROM attempts WHERE attempt = 2 AND status != 'running'"
    return wait_until(lambda: lab.sql(query))[0]


def check_attempt(lab, status, reason, stop="confirmed"):
    found = second_attempt(lab)
    assert (found[0], found[2]) == (status, stop) and reason in found[1], found


def check_finishes(lab, device, engine):
    lab.finish(engine)
    assert lab.json("status")["trials"] == 3
    assert lab.json("status")["rig"] == "stopped, with the start gains"
    assert (device.on, device.kp) == (False, 2)


def check_waits_for_a_person(lab, device, engine):
    wait_until(lambda: lab.json("status")["state"] == "waiting")
    assert not device.on and device.heard.count("GO") == 2
    assert "Going ahead" in lab("resume", "c.json").stdout
    check_finishes(lab, device, engine)


@pytest.mark.parametrize("line, status, reason", [
    ("{t},7", "unstable", "y was 7, past its limit of 5"),
    ("{t},nan", "unstable", "y was not finite"),
    ("{t},ovf", "unstable", "y was not finite"),
    ("{t}", "error", 'the signal "y" has been silent for 0.5 s; the last line that matched'),
    ("", "error", 'the signal "y" has been silent'),
    ("\xf8\x80\x00\xfe", "error", "wrong baud rate"),
    ("ERR overcurrent", "error", "the device reported: ERR overcurrent"),
])
def test_what_the_device_sends(lab, device, line, status, reason):
    engine = in_second_trial(lab, device)
    healthy = device.line
    device.line = lambda: line.format(t=f"{device.t:.4f}") if device.frozen() else healthy()
    check_attempt(lab, status, reason)
    check_finishes(lab, device, engine)


def test_a_device_that_falls_wholly_silent_is_still_sent_the_stop(lab, device):
    engine = in_second_trial(lab, device, {"timeout": 0.3})
    device.mute = True
    check_attempt(lab, "error", "has been silent", stop="sent")
    assert not device.on
    device.mute = False
    check_finishes(lab, device, engine)


@pytest.mark.parametrize("banner, reason", [("booted", "rebooted: booted"), (None, "went back")])
def test_a_reboot(lab, device, banner, reason):
    engine = in_second_trial(lab, device)
    time.sleep(0.6)  # past the moment in which a device may zero its clock
    greetings = device.heard.count("ID")
    device.reboot(banner)
    check_attempt(lab, "error", reason)
    check_waits_for_a_person(lab, device, engine)
    assert device.heard.count("ID") > greetings


def test_an_unplugged_device_is_stopped_when_it_returns(lab, device):
    engine = in_second_trial(lab, device)
    device.unplug()
    check_attempt(lab, "error", "was lost", stop="unknown")
    assert device.on
    before = len(device.heard)
    device.plug()
    check_finishes(lab, device, engine)
    assert device.heard[before:before + 2] == ["", "STOP"]


def test_a_device_that_never_returns_is_said_to_be_running_and_stopped_next_time(lab, device):
    engine = in_second_trial(lab, device, safety={"reconnect": 0.5})
    device.unplug()
    assert "NO STOP COULD BE SENT" in lab.finish(engine, 1).stderr
    assert "may be running" in lab("status", "c.json").stdout
    device.plug()
    check_waits_for_a_person(lab, device, lab.start("run", "c.json"))


def test_the_engine_killed(lab, device):
    engine = in_second_trial(lab, device)
    worker = worker_of(engine)
    engine.kill()
    wait_until(lambda: not alive(worker))
    assert (device.on, device.kp) == (False, 2)

    # To stop it while it waits is no way round the wait.
    engine = lab.start("run", "c.json")
    wait_until(lambda: lab.json("status")["state"] == "waiting")
    engine.terminate()
    lab.finish(engine, 3)
    check_attempt(lab, "interrupted", "the program died")
    check_waits_for_a_person(lab, device, lab.start("run", "c.json"))


def test_both_killed_and_the_next_run_stops_it_first(lab, device):
    engine = in_second_trial(lab, device, safety={"auto_resume": True})
    engine.send_signal(signal.SIGSTOP)
    os.kill(worker_of(engine), signal.SIGKILL)
    engine.kill()
    lab.finish(engine, -signal.SIGKILL)
    assert device.on and "not known" in lab.json("status")["rig"]
    before = len(device.heard)
    check_finishes(lab, device, lab.start("run", "c.json"))
    assert device.heard[before:before + 2] == ["", "STOP"]


def test_the_engine_frozen(lab, device):
    engine = in_second_trial(lab, device)
    engine.send_signal(signal.SIGSTOP)
    wait_until(lambda: not device.on)
    engine.send_signal(signal.SIGCONT)
    check_attempt(lab, "interrupted", "the engine stopped answering")
    check_finishes(lab, device, engine)


@pytest.mark.parametrize("number, reason", [(signal.SIGKILL, "signal 9"), (signal.SIGSTOP, "hung")])
def test_the_worker_killed_or_frozen(lab, device, number, reason):
    engine = in_second_trial(lab, device)
    os.kill(worker_of(engine), number)
    check_attempt(lab, "error", reason)
    check_finishes(lab, device, engine)


@pytest.mark.parametrize("fault, reason", [("crash", "signal 6"), ("hang", "hung for 1.5 s")])
def test_the_driver_crashed_or_hung(lab, device, fault, reason):
    engine = in_second_trial(lab, device, {"driver": "faulty_driver"})
    (lab.folder / f"{fault}-once").touch()
    check_attempt(lab, "error", reason)
    check_finishes(lab, device, engine)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGTSTP"])
def test_a_signal(lab, device, name):
    engine = in_second_trial(lab, device)
    os.killpg(engine.pid, getattr(signal, name))
    lab.finish(engine, 3)
    assert (device.on, device.kp) == (False, 2)
    check_attempt(lab, "interrupted", "the run was stopped")
    check_finishes(lab, device, lab.start("run", "c.json"))


@pytest.mark.parametrize("between", ["stop", "hold"])
def test_a_full_disk(lab, device, between):
    device.freeze_at = 1
    lab.write(serial_campaign(safety={"auto_resume": True, "between": between}))
    engine = lab.start("run", "c.json")
    wait_until(device.frozen)
    resource.prlimit(engine.pid, resource.RLIMIT_FSIZE, (1, 1))
    device.freeze_at = None
    assert "File too large" in lab.finish(engine, 1).stderr
    assert (device.on, device.kp) == (False, 2)
    check_finishes(lab, device, lab.start("run", "c.json"))
    assert lab.attempts()[:2] == [(1, "interrupted"), (1, "completed")]


def test_a_second_campaign_cannot_open_the_device(lab, device):
    engine = in_second_trial(lab, device)
    lab.write(serial_campaign(), "other.json")
    for command in (["run", "other.json"], ["check", "other.json", "--rig"]):
        assert "is busy" in lab(*command, status=1).stderr
    assert device.frozen()
    device.freeze_at = None
    check_finishes(lab, device, engine)


def test_gains_that_twice_end_in_a_fault_are_abandoned(lab, device):
    healthy = device.line
    device.line = lambda: "ERR" if device.on and device.heard.count("GO") in (2, 3) else healthy()
    lab.run(serial_campaign())
    assert lab.attempts() == [(1, "completed"), (2, "error"), (2, "abandoned"), (3, "completed")]
