import fcntl
import os
import pty
import signal
import socket
import sqlite3
import struct
import termios
import threading

import numpy as np
import pytest

from harness import PROGRAM, mass_campaign, wait_until, worker_of
from text_device import serial_campaign


def recorded(lab, name):
    query = f"SELECT data FROM signals WHERE attempt = 1 AND name = '{name}'"
    return np.frombuffer(lab.column(query)[0], "<f8")


def one_trial(lab, rig=None, status=0, **changes):
    return lab.run(serial_campaign(rig, **changes), "--trials", 1, status=status)


def test_the_smallest_form(lab, device):
    smallest = {"handshake": None, "read": [], "stop": ["STOP"], "errors": [], "reboot": [],
                "keepalive": {"send": ["PING"], "every": 0.05}}
    assert "stop sent, not confirmed" in one_trial(lab, smallest).stderr
    wait_until(lambda: device.heard[-2:] == ["STOP", "P 2"])
    assert [c for c in device.heard if c != "PING"] == [
        "", "STOP", "STOP", "P 2", "GO", "STOP", "P 2"]
    assert "PING" in device.heard
    assert recorded(lab, "t") == pytest.approx(np.arange(40) * 0.005)
    assert lab.sql("SELECT cost, stop FROM attempts") == [(pytest.approx(1.05), "sent")]


@pytest.mark.parametrize("line, rig", [
    ("other:9 pos:{y} ms:{ms}",
     {"signals": {"t": {"label": "ms", "scale": 1e-3}, "y": {"label": "pos"}}}),
    ("{wrapped}\t9\t{counts}\t9", {"fields": 4, "signals": {
        "t": {"field": 1, "scale": 1e-3, "wrap": 64},
        "y": {"field": 3, "scale": 0.01, "offset": -1}}}),
    ("y:9\r\n>y:{y}", {"prefix": ">", "signals": ["y"]}),
    ("debug y=4\r\n9;{y}", {"signals": ["_", "y"]}),
    (None, {"signals": ["y"], "poll": {"send": [{"send": "Y?", "expect": "{y}"}], "every": 0.02}}),
])
def test_forms_of_telemetry(lab, device, line, rig):
    def words():
        ms = round(device.t * 1000)
        return line and line.format(y=1.5, counts=250, ms=ms, wrapped=ms % 64)

    device.line, device.y = words, lambda: 1.5
    one_trial(lab, rig)
    assert set(recorded(lab, "y")) == {1.5}
    assert recorded(lab, "t")[0] == 0 and 0.1 < recorded(lab, "t")[-1] < 0.7


def test_setpoints_follow_the_references(lab, device):
    one_trial(lab, {"setpoint": ["R {r*kp:1}"]},
              episode={"duration": 0.3, "dt": 0.005, "references": {"r": "1 + (t > 0.1)"}})
    assert [c for c in device.heard if c[:1] in ("R", "G")] == ["R 2.0", "GO", "R 4.0"]


def test_the_applied_gain_is_stored_and_modelled(lab, device):
    device.take_gain = lambda text: float(round(float(text)))
    lab.run(serial_campaign({"resolution": 0.5}, budget={"trials": 7}))
    trials = lab.json("trials")
    assert all(t["applied"]["kp"] == round(t["parameters"]["kp"]) for t in trials)
    assert lab.json("best")["applied"] == {"kp": 3}
    assert "(applied as 3)" in lab("best", "c.json").stdout


def test_a_refused_gain_enables_nothing(lab, device):
    device.take_gain = lambda text: min(float(text), 4)
    lab.write(serial_campaign({"timeout": 0.3}))
    ran = lab("try", "c.json", "kp=8", status=1)
    assert "refused a gain: kp was set to 8 and reads back as 4" in ran.stdout
    assert "GO" not in device.heard and device.kp == 2


@pytest.mark.parametrize("rig, choice, message", [
    ({"set": ["P {kp/0}"]}, "a", '"kp/0" is not finite'),
    ({"set": ["P {kp/3}"], "max_line": 8}, "a", 'longer than "max_line"'),
    ({"set": ["M {mode}"]}, "a\nGO", "would break the command into two"),
])
def test_what_must_not_be_sent(lab, device, rig, choice, message):
    campaign = serial_campaign(rig)
    campaign["parameters"]["mode"] = {"choices": [choice, "b"], "start": choice}
    lab.write(campaign)
    assert message in lab("try", "c.json", status=1).stdout
    assert set(device.heard) == {"", "STOP", "ID"}


def test_a_clock_in_the_wrong_unit(lab, device):
    device.line = lambda: f"{round(device.t * 1000)},1"
    lab.write(serial_campaign())
    assert 'needs a "scale"' in lab("run", "c.json", status=1).stderr
    one_trial(lab, {"signals": {"t": {"field": 1, "scale": 1e-3}, "y": {"field": 2}}})
    assert lab.sql("SELECT status, origin FROM trials") == [("completed", "start")]


def test_lines_that_come_in_bursts_get_even_weights(lab, device):
    device.line = lambda: "\r\n".join("01" * 10) if round(device.t / 0.005) % 10 == 0 else None
    one_trial(lab, {"signals": ["y"]}, episode={"duration": 2}, cost="integral(y)/integral(1)")
    assert lab.column("SELECT cost FROM trials") == [pytest.approx(0.5, abs=0.05)]


def test_an_old_broadcast_of_nearly_the_same_gain_is_not_taken_for_the_new(lab, device):
    device.kp = 2.08
    device.take_gain = lambda text: threading.Timer(
        0.02, setattr, (device, "kp", float(text))).start() or device.kp
    device.line = lambda: f"{device.t:.4f},1\r\nP={device.kp}"
    one_trial(lab, {"read": [{"expect": "P={kp}"}]})
    assert lab.json("trials")[0]["applied"] == {"kp": 2}


def test_a_device_that_streams_only_while_enabled_from_a_zeroed_clock(lab, device):
    def line():
        device.t *= device.on
        return f"{device.t:.4f},1" if device.on else None

    device.line = line
    lab.write(serial_campaign(episode={"duration": 0.5}))
    assert "No signals came while it is stopped" in lab("check", "c.json", "--rig").stdout
    lab("run", "c.json")
    assert lab.attempts() == [(n, "completed") for n in (1, 2, 3)]


def host_campaign(dt, rig=None):
    return serial_campaign(
        {"set": [], "read": [], "signals": ["y"], "setpoint": ["U {u}"],
         "poll": [{"send": "Y?", "expect": "{y}"}], **(rig or {})},
        episode={"duration": 5 * dt, "dt": dt},
        controller={"runs_on": "host", "law": ["u = u + kp*y"], "outputs": ["u"]})


def test_the_law_on_the_host(lab, device):
    device.line, device.y = lambda: None, lambda: 0.5
    lab.run(host_campaign(0.3), "--trials", 1)
    assert [c for c in device.heard if c[:1] == "U"] == ["U 1", "U 2", "U 3", "U 4"]
    assert list(recorded(lab, "u")) == [1, 2, 3, 4, 5]
    ((rms, worst),) = lab.sql("SELECT jitter_rms, jitter_max FROM trials")
    assert 0 < rms <= worst < 0.3


def test_a_missed_deadline_is_an_error(lab, device):
    device.line = lambda: None
    lab.write(host_campaign(0.01, {"gap": 0.03}))
    assert "missed a deadline" in lab("try", "c.json", status=1).stdout
    assert not device.on


def test_over_tcp(lab):
    def serve():
        with server.accept()[0] as link:
            for line in link.makefile():
                heard.append(line.strip())
                link.sendall({"Y?": b"1.25\r\n", "STOP": b"stopped\r\n"}.get(heard[-1], b""))

    heard = []
    with socket.create_server(("127.0.0.1", 0)) as server:
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        rig = {"port": None, "tcp": f"127.0.0.1:{server.getsockname()[1]}", "handshake": None,
               "read": [], "signals": ["y"], "poll": [{"send": "Y?", "expect": "{y}"}]}
        one_trial(lab, rig)
        thread.join()
    assert lab.column("SELECT cost FROM trials") == [1.25] and heard[-2:] == ["STOP", "P 2"]
    assert "Connection refused" in lab("check", "c.json", "--rig", status=1).stderr


def test_any_baud_rate_and_framing_reach_the_port(lab, device):
    one_trial(lab, {"baud": 250000, "bits": 7, "parity": "odd", "stop_bits": 2})
    tcgets2 = 0x802C542A
    line = struct.unpack("4I20B2I", fcntl.ioctl(device.far_end, tcgets2, bytes(44)))
    # A pseudo-terminal forces 8 bits and no parity, but keeps the rest.
    assert line[-1] == 250000 and line[2] & termios.CSTOPB and line[2] & termios.PARODD


def test_errors_say_what_to_do(lab, device):
    def error_with(rig):
        lab.write(serial_campaign({"boot": 0.3, **rig}))
        return lab("check", "c.json", "--rig", status=1).stderr

    assert "there is no port" in error_with({"port": "gone"})
    assert "is not a serial port" in error_with({"port": "c.json"})
    device.mute = True
    assert "nothing has come from" in error_with({})
    device.obey, device.line, device.mute = lambda _: None, lambda: "\xf8\x80\xfe", False
    assert "is 115200 baud right?" in error_with({})


@pytest.mark.parametrize("rig, message", [
    ({"keepalive": None}, '"keepalive" is missing'),
    ({"stop": []}, "rig.stop: give the command"),
    ({"set": ["P {kq}"]}, 'rig.set[0]: in "kq": unknown name "kq"'),
    ({"stop": ["P {kp}"]}, "may come before any trial"),
    ({"read": [{"expect": "{kd}"}]}, 'no parameter or gain is named "kd"'),
    ({"signals": ["t", "z"]}, "limits.y: no such signal"),
    ({"tcp": "a:1"}, 'give either "port" or "tcp"'),
])
def test_bad_settings(lab, rig, message):
    lab.write(serial_campaign(rig))
    assert message in lab("run", "c.json", status=2).stderr


def test_check_shows_gains_and_signals_and_enables_nothing(lab, device):
    device.kp = 7.0
    lab.write(serial_campaign())
    shown = lab("check", "c.json", "--rig").stdout
    assert "The device's gains: kp=7" in shown and "y=1.8" in shown
    assert set(device.heard) == {"", "STOP", "ID", "P?"}
    assert sorted(lab.files()) == ["c.json", "port"]


def test_try_is_recorded_but_uses_no_budget(lab, device):
    lab.write(serial_campaign(budget={"trials": 2}))
    assert "must be from 0 to 10, not 11" in lab("try", "c.json", "kp=11", status=2).stderr
    assert lab.json("try", "kp=3")["cost"] == 1
    lab("run", "c.json")
    assert lab.sql("SELECT kp, origin FROM trials")[:2] == [(3, "manual"), (2, "start")]
    assert len(lab.attempts()) == 3 and lab.json("best")["baseline"]["trial"] == 2


def test_apply_wants_evidence_and_enables_nothing(lab, device):
    lab.run(serial_campaign())
    device.heard.clear()
    assert "--force" in lab("apply", "c.json", status=2).stderr
    assert device.heard == []
    applied = lab.json("apply", "--force")
    assert applied["applied"]["kp"] == device.kp
    assert device.kp == pytest.approx(applied["parameters"]["kp"], rel=1e-5)
    assert device.kp != 2 and "GO" not in device.heard
    assert lab.json("status")["rig"] == f"stopped, with the gains of trial {applied['trial']}"
    lab("run", "c.json")
    assert device.kp != 2


def test_apply_after_an_early_abort_shows_how_the_run_ended(lab, device):
    engine, client = lab.serve(serial_campaign(budget={"trials": 40}, safety={"rest": 100}))
    wait_until(lambda: client("status")["trials"] == 1)
    client("abort")
    lab.finish(engine, 3)
    shown = lab("apply", "c.json", status=2).stderr
    assert all(words in shown for words in ["`abort`", "1 of 40", "last run began", "--force"])


def test_abort_lets_go_of_a_held_rig_though_its_result_cannot_be_stored(lab, device):
    engine, client = lab.serve(serial_campaign(safety={"between": "hold"}, budget={"trials": 999}))
    wait_until(lambda: client("status")["trials"] > 0)
    writer = sqlite3.connect(lab.folder / "c.db", isolation_level=None)
    writer.execute("BEGIN IMMEDIATE")
    next(line for line in engine.stderr if "locked by another program" in line)
    device.heard.clear()
    client("abort")
    wait_until(lambda: "STOP" in device.heard)
    writer.close()
    lab.finish(engine, 3)


def test_hold_keeps_the_rig_running_under_the_start_gains_and_its_limits(lab, device):
    lab.write(serial_campaign(safety={"between": "hold", "confirm": "always"}))
    engine = lab.start("run", "c.json")

    def next_trial(done):
        wait_until(lambda: lab.json("status")["state"] == "waiting")
        assert lab.json("resume")["resumed"]
        wait_until(lambda: lab.json("status")["trials"] == done)

    next_trial(1)
    next_trial(2)
    assert (device.on, device.kp, device.heard.count("GO")) == (True, 2, 1)
    assert lab.column("SELECT DISTINCT stop FROM attempts") == ["held"]
    device.y = lambda: 9 if device.on else 0
    assert any("Between trials: y was 9" in line for line in engine.stderr)
    assert not device.on
    device.y = lambda: 1
    next_trial(3)
    lab.finish(engine)
    assert (device.on, device.kp) == (False, 2)


@pytest.mark.parametrize("victim", ["engine", "worker"])
def test_a_held_rig_is_stopped_when_a_process_dies(lab, device, victim):
    lab.write(serial_campaign(safety={"between": "hold", "rest": 60}))
    engine = lab.start("run", "c.json")
    wait_until(lambda: lab.json("status")["trials"] == 1)
    assert device.on
    os.kill(engine.pid if victim == "engine" else worker_of(engine), signal.SIGKILL)
    wait_until(lambda: not device.on)


def test_ready_and_rest_are_waited_for(lab, device):
    device.y = lambda: 9
    lab.write(serial_campaign(safety={"ready": "y < 4", "ready_timeout": 0.3, "rest": 0.5}))
    engine = lab.start("run", "c.json", "--trials", 2)
    for line in engine.stderr:
        if '"y < 4" did not come true within 0.3 s' in line:
            break
    assert "GO" not in device.heard
    device.y = lambda: 1
    lab.finish(engine)
    assert lab.column("SELECT (julianday(max(started)) - julianday(min(finished))) * 86400 "
                      "FROM attempts")[0] > 0.45


def test_after_an_unstable_trial_a_person_may_try_gains_and_then_press_enter(lab, device):
    device.y = lambda: 9 if device.kp == 2 else 1
    lab.write(serial_campaign(safety={"confirm": "after_unstable"}, budget={"trials": 2}))
    pid, terminal = pty.fork()
    if pid == 0:
        os.chdir(lab.folder)
        os.execv(PROGRAM, [PROGRAM, "run", "c.json"])
    try:
        wait_until(lambda: lab.json("status")["state"] == "waiting")
        assert lab.json("try", "kp=5")["status"] == "completed"
        shown = b""
        while shown.count(b"press Enter") < 2:
            shown += os.read(terminal, 9999)
        os.write(terminal, b"\n")
        wait_until(lambda: lab.json("status")["state"] == "finished")
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    assert lab.column("SELECT origin FROM trials") == ["start", "manual", "search"]


def test_budgets_of_unstable_trials_and_of_hours(lab, device):
    device.y = lambda: 9
    ran = lab.run(serial_campaign(budget={"trials": 9, "unstable": 2}))
    assert "the budget of 2 unstable trials is spent" in ran.stderr and len(lab.attempts()) == 2
    device.y = lambda: 1
    assert "hours is spent" in lab.run(serial_campaign(budget={"hours": 0.0003})).stderr
    assert lab.column("SELECT sum(seconds) FROM attempts")[0] >= 1.08 and len(lab.attempts()) < 9


@pytest.mark.parametrize("kind, options", [("serial", []), ("can", ["--can"])])
def test_an_emulated_device_costs_what_its_plant_does_and_has_a_watchdog(lab, kind, options):
    lab.run(mass_campaign(), "--trials", 1)
    emulator = lab.start("emulate", "c.json", "--speed", 10, *options)
    emulator.stdout.readline()
    trial = lab.json("try", file=f"c-{kind}.json")
    assert trial["cost"] == pytest.approx(lab.json("trials")[0]["cost"], rel=0.15)
    assert (trial["applied"], trial["stop"]) == ({"kp": 2, "kd": 4}, "confirmed")
    ran = lab("try", f"c-{kind}.json", "--db", "starved.db", "--set", "rig.keepalive=none",
              "--set", "episode.duration=100", status=1)
    assert "watchdog" in ran.stdout or "Status.State is 2" in ran.stdout
    emulator.terminate()
    lab.finish(emulator)
    assert not (lab.folder / f"c-{kind}.port").is_symlink()
